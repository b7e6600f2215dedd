import { editPlan, type PlanEdit } from '../../core/editor/edit-plan.ts';
import { type FieldTableOfClass, fieldTables } from '../../core/editor/field-tables.ts';
import { draftSources, snapshotsIn } from '../../core/editor/sources.ts';
import { type PlanStep, planSteps } from '../../core/editor/steps.ts';
import { type Earlier, type Pruned, withoutTakenBack } from '../../core/editor/taken-back.ts';
import { avroTypesOf, renamedType } from '../../core/families/avro/names.ts';
import { AvroSnapshot } from '../../core/families/avro/snapshot.ts';
import { TTL, withoutTtl } from '../../core/families/basic/ttl.ts';
import type { DraftFile } from '../../core/families/evolution/source-files.ts';
import type { Progress } from '../../core/io/progress.ts';
import { readText } from '../../core/io/source.ts';
import { type Diagnostic, parseSources } from '../../core/java/library.ts';
import { type SqlColumn, sqlColumns } from '../../core/migrate/sql/column-changes.ts';
import { classesNamed } from '../../core/model/snapshot.ts';
import { isKeyed } from '../../core/model/state-schema.ts';
import { renamedClass } from '../../core/plan/rules.ts';
import type { Plan } from '../../core/plan/schema.ts';
import { parsePlan } from '../../core/plan/text.ts';
import { findState, type StateRef } from '../../core/query/overview.ts';
import { fileSource } from '../files.ts';
import type { PickedFile } from '../picked-file.ts';
import { currentSavepoint } from '../session.ts';
import { drafted, jobInput, scanCache } from './what-if-job.ts';
import type { Draft } from './what-if.ts';

export type DraftEdit = PlanEdit | { readonly kind: 'add-files'; readonly files: readonly PickedFile[] };

export async function changePlan(_progress: Progress, plan: Plan, edit: DraftEdit): Promise<Plan> {
  const read = async (file: PickedFile): Promise<{ name: string; text: string }> => ({
    name: file.path,
    text: await readText(fileSource(file)),
  });
  const own: PlanEdit =
    edit.kind === 'add-files' ? { kind: 'add-sources', sources: await Promise.all(edit.files.map(read)) } : edit;
  return editPlan(currentSavepoint(), plan, own, scanCache().holdsNull);
}

/** The draft's plan without the steps whose edits were taken back. Null while that cannot be told. */
export async function prunePlan(_progress: Progress, draft: Draft, earlier: Earlier): Promise<Pruned | null> {
  if (draft.awaited) return null;
  return (await withoutTakenBack(currentSavepoint(), await jobInput(draft), earlier)) ?? null;
}

export async function readPlan(_progress: Progress, file: PickedFile): Promise<Plan> {
  return parsePlan(await readText(fileSource(file)), file.path);
}

export function listSteps(_progress: Progress, plan: Plan): PlanStep[] {
  return planSteps(currentSavepoint(), plan);
}

/** `_knowsNulls` only tells the answer after `survey` from the one before it. */
export async function listFieldTables(
  _progress: Progress,
  draft: Draft,
  ref: StateRef | undefined,
  _knowsNulls: boolean,
): Promise<FieldTableOfClass[]> {
  const { holdsNull } = scanCache();
  const { savepoint, targetJob } = await drafted(draft);
  const sources = await draftSources(savepoint, draft.plan, holdsNull);
  // An edit follows, and the first would wait for the Java parser to load. If that fails, the edit says so.
  parseSources([{ name: 'Empty.java', text: 'class Empty { int field; }' }]).catch(() => {});
  return fieldTables(savepoint, ref && findState(savepoint, ref).state, targetJob, sources, holdsNull);
}

/** For a state, its own files, the outermost class first, and then the others that were edited. */
export async function listSources(
  _progress: Progress,
  plan: Plan,
  ref: StateRef | undefined,
  _knowsNulls: boolean,
): Promise<{ files: readonly DraftFile[]; diagnostics: readonly Diagnostic[] }> {
  const savepoint = currentSavepoint();
  const { files, diagnostics } = await draftSources(savepoint, plan, scanCache().holdsNull);
  if (!ref) return { files: files.toSorted((left, right) => left.name.localeCompare(right.name)), diagnostics };
  const names = snapshotsIn(savepoint, findState(savepoint, ref).state).flatMap((snapshot) =>
    snapshot instanceof AvroSnapshot
      ? [...avroTypesOf(snapshot, plan).values()].map((type) => renamedType(plan, type))
      : classesNamed(snapshot).map((name) => renamedClass(plan, name)),
  );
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

export function stateTraits(_progress: Progress, ref: StateRef): StateTraits {
  const savepoint = currentSavepoint();
  const { state } = findState(savepoint, ref);
  const { value } = state.views[0]!.schema;
  const custom = snapshotsIn(savepoint, state).filter((snapshot) => snapshot.describe().family === 'custom');
  return {
    hasTtl: value && isKeyed(state.kind) ? TTL.is(value) : undefined,
    valueType: value && withoutTtl(value).describe().type,
    columns: sqlColumns(state),
    custom: [...new Set(custom.map(({ className }) => className))],
  };
}
