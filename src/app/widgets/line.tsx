import type { ReactNode } from 'react';
import { type Tone, ToneIcon } from './notice.tsx';
import './line.css';

interface LineProps {
  readonly tone: Tone;
  readonly place?: ReactNode;
  readonly amount?: string | undefined;
  readonly details?: readonly string[] | undefined;
  readonly actions?: ReactNode;
  readonly children: ReactNode;
}

const TONE_WORDS = { info: 'Note', good: 'Fine', warning: 'Warning', bad: 'Fails', unknown: 'Not judged' };

/** One finding, with what can be done about it. */
export function Line({ tone, place, amount, details, actions, children }: LineProps): ReactNode {
  return (
    <div className="line">
      <ToneIcon tone={tone} label={TONE_WORDS[tone]} />
      <div className="line-text">
        {place && <code className="line-place">{place}</code>}
        {children}
        {amount && (
          <>
            {' '}
            <span className="muted line-amount">· {amount}</span>
          </>
        )}
        {details?.map((detail) => (
          <div key={detail} className="muted line-detail">
            {detail}
          </div>
        ))}
      </div>
      {actions}
    </div>
  );
}
