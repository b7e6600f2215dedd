import { create } from 'zustand';
import type { MetadataChoice, Overview, StateOverview } from '../../core/api/types.ts';
import type { Source } from '../../worker/session.ts';
import type { ProgressUpdate } from '../../worker/jobs.ts';
import type { PickedFile } from '../../worker/files.ts';
import { hashKey } from '../client/query-client.ts';
import { call, isCancelled, onWorkerDeath } from '../client/worker-client.ts';
import { useSavepoint } from '../store/savepoint.ts';
import { navigate, type Selection } from '../store/selection.ts';

export type Opening =
  | { readonly step: 'idle' }
  | { readonly step: 'reading'; readonly progress?: ProgressUpdate; readonly cancel: () => void }
  | { readonly step: 'choosing'; readonly source: Source; readonly choices: readonly MetadataChoice[] }
  | { readonly step: 'failed'; readonly error: Error };

export const useOpening = create<Opening>(() => ({ step: 'idle' }));

/** Why the worker last stopped, until the person dismisses it. */
export const useWorkerDeath = create<{ readonly reason?: string; readonly reopened?: boolean }>(() => ({}));

export const setOpening = (opening: Opening): void => useOpening.setState(opening, true);

let lastEpoch = 0;
let running: AbortController | undefined;

interface OpenOptions {
  /** It is the savepoint that is open, so the selection and the draft stay. */
  readonly again?: boolean;
  readonly select?: Selection | undefined;
}

/** Says whether a savepoint was opened. `pending` may still be listing a folder or fetching a sample. */
export async function openSource(
  pending: Source | Promise<Source>,
  { again, select }: OpenOptions = {},
): Promise<boolean> {
  running?.abort();
  const own = (running = new AbortController());
  const show = (opening: Opening): void => {
    if (!own.signal.aborted) setOpening(opening);
  };
  const cancel = (): void => {
    show({ step: 'idle' });
    own.abort();
  };
  show({ step: 'reading', cancel });
  try {
    const source = await pending;
    const { choices, overview } = await call('open', [source], {
      signal: own.signal,
      onUpdate: ({ progress }) => show({ step: 'reading', progress, cancel }),
    });
    show(overview ? { step: 'idle' } : { step: 'choosing', source, choices });
    if (!overview) return false;
    const epoch = ++lastEpoch;
    const id = (again && useSavepoint.getState().open?.id) || epoch;
    if (id === epoch) navigate(select ?? busiestState(overview), { replace: true });
    useSavepoint.setState({
      open: { id, epoch, source: { ...source, metadata: overview.metadataPath }, choices, overview },
    });
    return true;
  } catch (error) {
    show(isCancelled(error) ? { step: 'idle' } : { step: 'failed', error: error as Error });
    return false;
  }
}

export function openFiles(files: readonly PickedFile[]): void {
  if (files.length > 0) void openSource({ files });
}

/** Opens the same savepoint again with more files, or with the classes that wrote it. A later file replaces one of its path. */
export function addFiles(member: 'files' | 'classes', added: readonly PickedFile[]): void {
  const source = useSavepoint.getState().open?.source;
  if (!source || added.length === 0) return;
  const byPath = new Map([...(source[member] ?? []), ...added].map((file) => [file.path, file]));
  void openSource({ ...source, [member]: [...byPath.values()] }, { again: true });
}

/** Opens the same savepoint again if a plan's layouts of custom serializers differ from those in use. */
export function setSerializerLayouts(serializers: Source['serializers'] = []): void {
  const source = useSavepoint.getState().open?.source;
  if (source && hashKey(source.serializers ?? []) !== hashKey(serializers))
    void openSource({ ...source, serializers }, { again: true });
}

export function closeSavepoint(): void {
  useSavepoint.setState({ open: undefined });
  navigate({}, { replace: true });
  void call('close', []);
}

export async function reopen(): Promise<void> {
  const source = useSavepoint.getState().open?.source;
  if (source && (await openSource(source, { again: true }))) useWorkerDeath.setState({ reopened: true });
}

// Reopening runs the same calls again, so a worker that keeps dying is left for the person to restart.
const RESTART_PAUSE_MS = 30_000;
let lastDeath = Number.NEGATIVE_INFINITY;

onWorkerDeath((reason) => {
  if (!useSavepoint.getState().open) return;
  useWorkerDeath.setState({ reason, reopened: false });
  if (performance.now() - lastDeath > RESTART_PAUSE_MS) void reopen();
  lastDeath = performance.now();
});

const interest = ({ kind, family }: StateOverview): number =>
  (kind === 'timer' ? -4 : 0) + (family === 'built-in' ? 0 : 2) + (kind === 'value' ? 1 : 0);

/** What to show first: a state of the largest operator, or the overview if there are problems to read. */
function busiestState({ operators, problems, hasData }: Overview): Selection {
  if (!hasData) return { view: 'job' };
  const [operator] = operators.filter(({ states }) => states.length > 0).sort((left, right) => right.size - left.size);
  const state = operator?.states.toSorted((left, right) => interest(right) - interest(left))[0];
  return state && problems.length === 0 ? { operator: state.operator, state: state.name, kind: state.kind } : {};
}

/** For files that could not be listed or fetched. */
export const showOpeningFailure = (error: Error): void => setOpening({ step: 'failed', error });
