import type { PlanEdit } from '../editor/edit-plan.ts';
import { type FieldTableOfClass, fieldTables } from '../editor/field-tables.ts';
import { draftSources, snapshotsIn } from '../editor/sources.ts';
import { type PlanStep, planSteps } from '../plan/steps.ts';
import { type Earlier, type Pruned, withoutTakenBack } from '../editor/taken-back.ts';
import { TTL, withoutTtl } from '../families/basic/ttl.ts';
import { columnRules, type SqlColumn } from '../families/evolution/columns.ts';
import { type DraftFile, schemaLanguages } from '../families/evolution/source-files.ts';
import { type ByteSource, readText } from '../io/source.ts';
import { type Diagnostic, parseSources } from '../java/library.ts';
import { classesNamed } from '../model/snapshot.ts';
import { isKeyed } from '../model/state-schema.ts';
import { renamedClass } from '../plan/rules.ts';
import type { Plan } from '../plan/schema.ts';
import { findState, type StateRef } from '../savepoint/select.ts';
import { type Draft, drafted, givenJob, scanCache } from './draft.ts';
import { targetJobInput } from './target-job.ts';
import type { Call } from './types.ts';

export type DraftEdit<File = ByteSource> = PlanEdit | { readonly kind: 'add-files'; readonly files: readonly File[] };

export async function changePlan({ savepoint }: Call, plan: Plan, edit: DraftEdit): Promise<Plan> {
  const read = async (file: ByteSource): Promise<{ name: string; text: string }> => ({
    name: file.name,
    text: await readText(file),
  });
  const own: PlanEdit =
    edit.kind === 'add-files' ? { kind: 'add-sources', sources: await Promise.all(edit.files.map(read)) } : edit;
  // It brings the Java parser, which nothing needs until the first edit.
  const { editPlan } = await import('../editor/edit-plan.ts');
  return editPlan(savepoint, plan, own, scanCache(savepoint).holdsNull);
}

/** The draft's plan without the steps whose edits were taken back. Null while that cannot be told. */
export async function prunePlan({ savepoint }: Call, draft: Draft, earlier: Earlier): Promise<Pruned | null> {
  if (draft.awaited) return null;
  return (await withoutTakenBack(savepoint, targetJobInput(await givenJob(savepoint, draft)), earlier)) ?? null;
}

export function listSteps({ savepoint }: Call, plan: Plan): PlanStep[] {
  return planSteps(savepoint, plan);
}

/** `_knowsNulls` only tells the answer after `scanEntries` from the one before it. */
export async function listFieldTables(
  { savepoint }: Call,
  draft: Draft,
  ref: StateRef | undefined,
  _knowsNulls: boolean,
): Promise<FieldTableOfClass[]> {
  const { holdsNull } = scanCache(savepoint);
  const { job } = await drafted(savepoint, draft);
  const sources = await draftSources(savepoint, draft.plan, holdsNull);
  // An edit follows, and the first would wait for the Java parser to load. If that fails, the edit says so.
  parseSources([{ name: 'Empty.java', text: 'class Empty { int field; }' }]).catch(() => {});
  return fieldTables(savepoint, ref && findState(savepoint, ref).state, job, sources, holdsNull);
}

/** For a state, its own files, the outermost class first, and then the others that were edited. */
export async function listSources(
  { savepoint }: Call,
  plan: Plan,
  ref: StateRef | undefined,
  _knowsNulls: boolean,
): Promise<{ files: readonly DraftFile[]; diagnostics: readonly Diagnostic[] }> {
  const { files, diagnostics } = await draftSources(savepoint, plan, scanCache(savepoint).holdsNull);
  if (!ref) return { files: files.toSorted((left, right) => left.name.localeCompare(right.name)), diagnostics };
  const languages = schemaLanguages(await savepoint.registry.evolutions());
  const names = snapshotsIn(savepoint, findState(savepoint, ref).state).flatMap((snapshot) => {
    const inSchemas = languages.flatMap((language) => language.newNames(snapshot, plan));
    return inSchemas.length > 0 ? inSchemas : classesNamed(snapshot).map((name) => renamedClass(plan, name));
  });
  const own = names.flatMap((name) => files.filter(({ declares }) => declares.includes(name)));
  const edited = files.filter(({ name }) => plan.sources?.some((source) => source.name === name));
  return { files: [...new Set([...own, ...edited])], diagnostics };
}

export interface StateTraits {
  /** Absent where the state can have no TTL. */
  readonly hasTtl: boolean | undefined;
  /** Of one value or element. Absent for timers. */
  readonly valueType: string | undefined;
  readonly columns: readonly SqlColumn[];
  /** The snapshot classes of its custom serializers. */
  readonly custom: readonly string[];
}

export async function stateTraits({ savepoint }: Call, ref: StateRef): Promise<StateTraits> {
  const { state } = findState(savepoint, ref);
  const { value } = state.views[0]!.schema;
  const custom = snapshotsIn(savepoint, state).filter((snapshot) => snapshot.describe().family === 'custom');
  return {
    hasTtl: value && isKeyed(state.kind) ? TTL.is(value) : undefined,
    valueType: value && withoutTtl(value).describe().type,
    columns: columnRules(await savepoint.registry.evolutions()).list(state.views[0]!.schema),
    custom: [...new Set(custom.map(({ className }) => className))],
  };
}
