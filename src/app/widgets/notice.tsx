import { CircleCheck, CircleHelp, CircleX, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

export type Tone = 'info' | 'good' | 'warning' | 'bad' | 'unknown';

const ICONS = { info: Info, good: CircleCheck, warning: TriangleAlert, bad: CircleX, unknown: CircleHelp };

/** Each tone has its own shape, so colour never carries the meaning alone. Without a label it is decoration. */
export function ToneIcon({ tone, label }: { readonly tone: Tone; readonly label?: string }): ReactNode {
  const Icon = ICONS[tone];
  return (
    <span className={`tone-icon tone-${tone}`} {...(label ? { role: 'img', 'aria-label': label, title: label } : {})}>
      <Icon aria-hidden />
    </span>
  );
}

interface NoticeProps {
  readonly tone?: Tone;
  readonly title?: ReactNode;
  /** The buttons that fix it. */
  readonly actions?: ReactNode;
  /** Runs from edge to edge of a pane. */
  readonly banner?: boolean;
  readonly children?: ReactNode;
}

export function Notice({ tone = 'info', title, actions, banner, children }: NoticeProps): ReactNode {
  return (
    <div className={`notice tone-${tone} ${banner ? 'banner' : ''}`} role={tone === 'bad' ? 'alert' : undefined}>
      <ToneIcon tone={tone} />
      <div className="notice-text">
        {title && <strong>{title} </strong>}
        {children}
      </div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export function Badge({
  tone,
  children,
}: {
  readonly tone?: Tone | undefined;
  readonly children: ReactNode;
}): ReactNode {
  return <span className={`badge ${tone ? `tone-${tone}` : ''}`}>{children}</span>;
}
