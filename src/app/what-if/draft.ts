import { create } from 'zustand';
import type { PlanPatch } from '../../core/evolution/plan/merge.ts';
import type { Draft } from '../../worker/calls/what-if.ts';
import type { DraftEdit } from '../../worker/calls/what-if-edits.ts';
import { call } from '../client/worker-client.ts';

export const NO_CHANGES: Draft = { plan: { version: 1 } };

interface History {
  readonly draft: Draft;
  readonly past: readonly Draft[];
  readonly future: readonly Draft[];
  /** What the last change was part of, and when it was made. */
  readonly run?: { readonly id: string; readonly time: number } | undefined;
}

const MOST_UNDONE = 200;
const RUN_PAUSE_MS = 1500;

export const useHistory = create<History>(() => ({ draft: NO_CHANGES, past: [], future: [] }));

export const useDraft = (): Draft => useHistory(({ draft }) => draft);
export const currentDraft = (): Draft => useHistory.getState().draft;

export function startDraft(draft: Draft): void {
  useHistory.setState({ draft, past: [], future: [] }, true);
}

/** Changes with one `runId` that follow each other closely, as typing does, are undone together. */
export function changeDraft(change: Partial<Draft>, runId?: string): void {
  useHistory.setState(({ draft, past, run }) => {
    const time = performance.now();
    const continues = run !== undefined && run.id === runId && time - run.time < RUN_PAUSE_MS;
    return {
      draft: { ...draft, ...change },
      past: continues ? past : [...past, draft].slice(-MOST_UNDONE),
      future: [],
      run: runId === undefined ? undefined : { id: runId, time },
    };
  });
}

export function undo(): void {
  const { draft, past, future } = useHistory.getState();
  if (past.length > 0)
    useHistory.setState({ draft: past.at(-1)!, past: past.slice(0, -1), future: [draft, ...future] }, true);
}

export function redo(): void {
  const { draft, past, future } = useHistory.getState();
  if (future.length > 0)
    useHistory.setState({ draft: future[0]!, past: [...past, draft], future: future.slice(1) }, true);
}

export function discardDraft(): void {
  const cleared = { classes: undefined, newSavepoint: undefined, columns: undefined, awaited: undefined };
  changeDraft({ ...NO_CHANGES, ...cleared, backend: undefined });
}

/** Rejects with the reason if the edit is refused. One that another has overtaken is made again on top of that. */
export async function editDraft(edit: DraftEdit, also: Partial<Draft> = {}): Promise<void> {
  const { plan: before } = currentDraft();
  const plan = await call('changePlan', [before, edit]);
  if (currentDraft().plan === before) return changeDraft({ plan, ...also });
  // A step's place may have shifted, so the edit could remove another.
  if (edit.kind !== 'remove') await editDraft(edit, also);
}

/** Without `text`, the file goes back to what is generated from the savepoint. */
export function setSource(name: string, text: string | undefined): void {
  const { sources: before = [], ...plan } = currentDraft().plan;
  const sources = before.filter((source) => source.name !== name);
  const at = before.findIndex((source) => source.name === name);
  if (text !== undefined) sources.splice(at < 0 ? sources.length : at, 0, { name, text });
  changeDraft({ plan: sources.length > 0 ? { ...plan, sources } : plan }, text === undefined ? undefined : name);
}

/** Whether the plan asks an export for anything that Flink would not do by itself. */
export function hasSteps({ plan: { packages, classes, operators, states, kafka, sql } }: Draft): boolean {
  const acts = states?.filter((rule) =>
    Object.keys(rule).some((name) => !['operator', 'state', 'type', 'ttl'].includes(name)),
  );
  return [packages, classes, operators, acts, kafka, sql].some((rules) => rules?.length);
}

export function isPristine(draft: Draft): boolean {
  const { plan, classes, newSavepoint, columns, awaited } = draft;
  const parts = [plan.sources, plan.states, plan.serializers, classes, newSavepoint, columns, awaited];
  return plan.flink === undefined && !hasSteps(draft) && !parts.some((part) => part?.length);
}

export interface Message {
  readonly tone: 'info' | 'warning' | 'bad';
  readonly text: string;
  readonly action?: { readonly label: string; readonly run: () => void };
}

/** What the person is told in a corner of the page, until they dismiss it. */
export const useMessage = create<{ readonly message?: Message }>(() => ({}));

export const tell = (message: Message | undefined): void => useMessage.setState(message ? { message } : {}, true);

export const tellError = ({ message }: Error): void => tell({ tone: 'bad', text: message });

export function addStep(patch: PlanPatch): void {
  editDraft({ kind: 'merge', patch }).catch(tellError);
}
