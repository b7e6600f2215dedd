import { stringify } from 'lossless-json';
import type { Overview } from '../../core/api/types.ts';
import type { Draft, Source } from '../../worker/session.ts';
import { call } from '../client/worker-client.ts';
import { openSource, setSerializerLayouts } from '../open/opening.ts';
import { givenNames } from '../open/picked-files.tsx';
import { useSavepoint } from '../store/savepoint.ts';
import { download } from '../widgets/outputs.tsx';
import {
  adoptDraft,
  discardDraft,
  isPristine,
  NO_CHANGES,
  planWithNeeds,
  startDraft,
  tell,
  useHistory,
} from './draft.ts';
import { planJson } from './typed-value.ts';

// Importing this gives each savepoint its own draft, kept in the browser.

const FORMAT = 1;

/** The browser cannot keep files, only their names. */
interface KeptDraft extends Pick<Draft, 'backend' | 'columns' | 'launch' | 'awaited'> {
  readonly format: number;
  /** As in a plan's file. */
  readonly plan: string;
}

const keyOf = ({ name, checkpointId, metadataSize, size }: Overview): string =>
  `savepoint-explorer:draft:${name}:${checkpointId}:${metadataSize}:${size}`;

export function savePlan(draft: Draft): void {
  download('plan.json', new Blob([`${planJson(planWithNeeds(draft), 2)}\n`], { type: 'application/json' }));
}

function keep(key: string, draft: Draft): void {
  const { backend, columns, launch, classes, newSavepoint, awaited = [] } = draft;
  const names = [...awaited, ...givenNames(classes), ...givenNames(newSavepoint)];
  const kept: KeptDraft = {
    format: FORMAT,
    plan: planJson(planWithNeeds(draft)),
    backend,
    columns,
    launch,
    awaited: names,
  };
  try {
    if (isPristine(draft)) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(kept));
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
    const text = `This browser will not keep the draft, so a reload loses it. ${error.message}`;
    tell({ tone: 'warning', text, action: { label: 'Save the plan', run: () => savePlan(draft) } });
  }
}

async function parseKept(text: string): Promise<Draft> {
  const { format, plan, backend, columns, launch, awaited } = JSON.parse(text) as KeptDraft;
  if (format !== FORMAT) throw new Error('Another version of Savepoint Explorer wrote it.');
  const file = { path: 'Its plan', file: new File([plan], 'plan.json') };
  return {
    plan: await call('readPlan', [file]),
    backend,
    columns,
    launch,
    awaited: awaited?.length ? awaited : undefined,
  };
}

function keptText(key: string): string | null {
  try {
    return localStorage.getItem(key);
  } catch (error) {
    // Storage is switched off, which `keep` says at the first edit.
    if (error instanceof DOMException) return null;
    throw error;
  }
}

async function restore(key: string, isStillOpen: () => boolean): Promise<void> {
  const text = keptText(key);
  if (text === null) return;
  try {
    const draft = await parseKept(text);
    if (!isStillOpen()) return;
    adoptDraft(draft);
    const action = { label: 'Discard it', run: discardDraft };
    tell({ tone: 'info', text: 'Your draft for this savepoint is back.', action });
  } catch (error) {
    const action = { label: 'Download it', run: () => download('draft.json', new Blob([text])) };
    const why = (error as Error).message;
    tell({ tone: 'warning', text: `A kept draft cannot be read, and your next edit replaces it. ${why}`, action });
  }
}

let openKey: string | undefined;

function follow(open: ReturnType<typeof useSavepoint.getState>['open']): void {
  openKey = undefined;
  startDraft(NO_CHANGES);
  tell(undefined);
  if (!open) return;
  openKey = keyOf(open.overview);
  void restore(openKey, () => useSavepoint.getState().open?.id === open.id);
}

follow(useSavepoint.getState().open);
useSavepoint.subscribe(({ open }, before) => open?.id !== before.open?.id && follow(open));
useHistory.subscribe(({ draft }, before) => {
  if (openKey === undefined || draft === before.draft) return;
  keep(openKey, draft);
  const [layouts, earlier] = [draft, before.draft].map(({ plan }) => stringify(plan.serializers));
  if (layouts !== earlier) setSerializerLayouts(draft.plan.serializers);
  if (draft.launch !== before.draft.launch || draft.plan.flink !== before.draft.plan.flink)
    setLaunchOfJar(draft.launch, draft.plan.flink);
});

/** Whether a job's jar is open in the place of a savepoint. */
export const isJar = ({ files }: Source): boolean => files.length === 1 && /\.jar$/i.test(files[0]!.path);

/** As on the command line, such a jar is read with the new job's main class, arguments, settings and version. */
function setLaunchOfJar(launch: Source['launch'], flink: Source['flink']): void {
  const source = useSavepoint.getState().open?.source;
  if (source && isJar(source)) void openSource({ ...source, launch, flink }, { again: true });
}
