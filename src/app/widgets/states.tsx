import { LoaderCircle, type LucideIcon } from 'lucide-react';
import { Component, type ComponentType, type ReactNode, startTransition, useEffect, useState } from 'react';
import type { ProgressUpdate } from '../../worker/jobs.ts';
import type { JobState } from '../client/hooks.ts';
import { CallError } from '../client/worker-client.ts';
import { Button } from './button.tsx';
import { Notice } from './notice.tsx';

// What a view shows while it has no result, or only a part of one.

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  readonly icon?: LucideIcon;
  readonly title: string;
  readonly children?: ReactNode;
}): ReactNode {
  return (
    <div className="empty">
      {Icon && <Icon aria-hidden />}
      <strong>{title}</strong>
      {children && <div>{children}</div>}
    </div>
  );
}

/** Fades in late, so that a quick answer shows no flicker. */
export function Loading({ label = 'Loading' }: { readonly label?: string }): ReactNode {
  return (
    <div className="empty loading" role="status">
      <LoaderCircle className="spin" aria-hidden />
      {label}…
    </div>
  );
}

export function Failed({
  error,
  title,
  actions,
}: {
  readonly error: Error;
  readonly title?: string;
  readonly actions?: ReactNode;
}): ReactNode {
  const failure = error instanceof CallError ? error.failure : { cause: 'bug', stack: error.stack };
  return (
    <div className="failed">
      <Notice tone="bad" title={title} actions={actions}>
        {error.message}
        {failure.cause === 'bug' && (
          <details>
            <summary>This looks like a fault of Savepoint Explorer</summary>
            <pre>{failure.stack}</pre>
          </details>
        )}
      </Notice>
    </div>
  );
}

interface AnswerProps<Data> {
  readonly of: { readonly data: Data | undefined; readonly error: Error | null };
  readonly children: (data: Data) => ReactNode;
}

/** The result of `useCall`, or that it is loading or has failed. */
export function Answer<Data>({ of: { data, error }, children }: AnswerProps<Data>): ReactNode {
  if (error) return <Failed error={error} />;
  return data === undefined ? <Loading /> : children(data);
}

interface ProgressProps {
  readonly progress: ProgressUpdate | undefined;
  /** Until the job names its phase. */
  readonly label?: string;
  readonly onCancel: () => void;
}

export function ProgressBar({ progress, label = 'Working', onCancel }: ProgressProps): ReactNode {
  const share = progress?.total ? Math.min(1, progress.done / progress.total) : undefined;
  const text = progress?.label || label;
  return (
    <div className="progress">
      <span className="truncate">{text}</span>
      <progress aria-label={text} value={share} />
      <span className="percent">{share !== undefined && `${Math.floor(100 * share)}%`}</span>
      <Button onClick={onCancel}>Cancel</Button>
    </div>
  );
}

/** Keeps a view that throws from blanking the page. Give it a `key` to reset it. */
export class Boundary extends Component<{ readonly children: ReactNode }, { readonly error?: Error }> {
  override state: { readonly error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <Failed error={error} actions={<Button onClick={() => this.setState({ error: undefined })}>Try again</Button>} />
    );
  }
}

/**
 * A component whose code is loaded when it is first shown. React's own `lazy` would keep the fallback for 300 ms. The
 * first render is a transition, so it does not block the page. A failure to load is thrown to the nearest `Boundary`.
 */
export function onDemand<Props extends object>(
  load: () => Promise<{ readonly default: ComponentType<Props> }>,
  fallback?: ReactNode,
): ComponentType<Props> {
  return function OnDemand(props: Props): ReactNode {
    const [{ Loaded, error }, setOutcome] = useState<{ Loaded?: ComponentType<Props>; error?: Error }>({});
    useEffect(() => {
      load().then(
        (module) => startTransition(() => setOutcome({ Loaded: module.default })),
        (thrown: Error) => setOutcome({ error: thrown }),
      );
    }, []);
    if (error) throw error;
    return Loaded ? <Loaded {...props} /> : fallback;
  };
}

interface ScanStatusProps {
  readonly scan: JobState<unknown, unknown> & { readonly restart: () => void };
  /** What to say once it has ended. */
  readonly children: ReactNode;
}

/** The bar below a view that fills in as a scan runs. */
export function ScanStatus({ scan, children }: ScanStatusProps): ReactNode {
  if (scan.error) return null;
  const isDone = scan.data !== undefined;
  return (
    <div className="status-bar">
      <span role="status">
        {isDone ? children : scan.isRunning ? 'Found so far' : 'Cancelled. This is only a part.'}
      </span>
      {scan.isRunning && <ProgressBar progress={scan.progress} label="Reading" onCancel={scan.cancel} />}
      {!scan.isRunning && !isDone && <Button onClick={scan.restart}>Start again</Button>}
    </div>
  );
}
