import { editPlan } from '../../core/editor/edit-plan.ts';
import { InputError } from '../../core/io/errors.ts';
import type { Progress } from '../../core/io/progress.ts';
import { dryRun } from '../../core/migrate/export.ts';
import type { Migration } from '../../core/migrate/planning.ts';
import { type Preview, previewEntry } from '../../core/migrate/preview.ts';
import { isRaw, rawReason, toJson, type Value, type ValuePath } from '../../core/model/value.ts';
import type { CountedEffect } from '../../core/plan/finding.ts';
import type { PlanPatch } from '../../core/plan/merge.ts';
import { type Correction, EMPTY_PLAN, type Plan } from '../../core/plan/schema.ts';
import { parseJson, parsePlan, planText } from '../../core/plan/text.ts';
import { show, type Shown } from '../../core/query/display.ts';
import { entryDetail, type EntryDetail } from '../../core/query/entry-detail.ts';
import type { LocatedEntry } from '../../core/query/filter/selection.ts';
import { valueSize } from '../../core/query/large-value.ts';
import { findState, type StateRef } from '../../core/query/overview.ts';
import { Pager } from '../../core/query/paging.ts';
import { filterBatch } from '../../core/savepoint/batch-builder.ts';
import { EntryFields } from '../../core/savepoint/conditions/entry-fields.ts';
import { nameOfPath } from '../../core/savepoint/conditions/field-path.ts';
import { type Connectors, readConnectors } from '../../core/savepoint/connectors/connectors.ts';
import type { Entry } from '../../core/savepoint/entry-codec.ts';
import { type EntryBatch, entryCount } from '../../core/savepoint/part.ts';
import { readView } from '../../core/savepoint/savepoint.ts';
import { findOperator } from '../../core/savepoint/select.ts';
import { type EntryRef, locateEntry, pagerOf } from '../pagers.ts';
import { currentSavepoint } from '../session.ts';
import { openSource, type Source } from './open.ts';
import { drafted, type Drafted, scanCache } from './what-if-job.ts';
import type { Draft } from './what-if.ts';

const SAMPLES = { searched: 300, shown: 5, decoded: 20 };
const SHOWN_LENGTH = 300;
const MOST_FIELDS = 200;
/** A value is rewritten and decoded in one go, and the verdict would wait behind a larger one. */
const MOST_BYTES = 1024 * 1024;

const isLarge = (entry: LocatedEntry): boolean => valueSize(entry) > MOST_BYTES;

const isOperatorList = ({ view }: LocatedEntry): boolean => ['operator-list', 'union'].includes(view.info.kind);

/** The elements of an operator list before this one, in its subtask. */
async function earlierElements(entry: LocatedEntry): Promise<EntryBatch[]> {
  if (!isOperatorList(entry)) return [];
  const batches: EntryBatch[] = [];
  for await (const batch of readView(entry.view)) {
    if (JSON.stringify(batch.position) === JSON.stringify(entry.batch.position)) break;
    batches.push(batch);
  }
  return [...batches, filterBatch(entry.batch, (index) => index < entry.index)];
}

async function preview(migration: Migration, { operator }: StateRef, entry: LocatedEntry): Promise<Preview> {
  return previewEntry(migration, operator, entry.view, entry.batch, entry.index, await earlierElements(entry));
}

/** The entry as an export would write it. Null where the draft leaves its state alone. */
export async function migratedEntry(
  progress: Progress,
  draft: Draft,
  ref: EntryRef,
  items: number,
): Promise<{ detail?: EntryDetail; note?: string } | null> {
  const migration = await (await drafted(draft)).migration();
  if (migration instanceof InputError || (await pagerOf(ref).count(progress, ref.row + 1)).rows <= ref.row) return null;
  const isTouched = migration.log.countedEffects.some(
    ({ operator, state, kind }) => operator === ref.state.operator && state === ref.state.name && kind !== 'doubt',
  );
  const entry = await locateEntry(progress, ref);
  if (isLarge(entry)) return isTouched ? { note: 'The value is too large to preview.' } : null;
  const result = await preview(migration, ref.state, entry);
  if (result.outcome === 'removed') return { note: 'An export leaves this entry out.' };
  if (result.outcome === 'refused') return { note: `An export stops here. ${result.message}` };
  if (!isTouched) return null;
  return { detail: entryDetail({ ...result, index: 0 }, migration.newDecoding, items) };
}

export interface SampleEntry {
  readonly key: string;
  readonly stored: Shown;
  /** Null for an entry that is left out, and a text for one that stops the export. */
  readonly exported?: Shown | string | null;
}

function sampleOf({ value, ...key }: Entry, { view }: LocatedEntry): SampleEntry {
  const parts = Object.values(key).map((part) => show(part, SHOWN_LENGTH).text);
  return { key: parts.join(' · ') || `subtask ${view.subtask}`, stored: show(value, SHOWN_LENGTH) };
}

const decoded = ({ codec, batch, index }: LocatedEntry): Entry => codec.decode(batch, index);

async function withStep(draft: Draft, patch: PlanPatch): Promise<Drafted> {
  const plan = await editPlan(currentSavepoint(), draft.plan, { kind: 'merge', patch }, scanCache().holdsNull);
  return drafted({ ...draft, plan });
}

/** The first entries from `from` on that a step changes. Throws for a step that cannot be taken. */
export async function previewStep(
  progress: Progress,
  draft: Draft,
  patch: PlanPatch,
  from: EntryRef | undefined,
): Promise<{ changed: SampleEntry[]; searched: number; skipped: number }> {
  const migration = await (await withStep(draft, patch)).migration();
  if (migration instanceof InputError) throw migration;
  const changed: SampleEntry[] = [];
  let searched = 0;
  let skipped = 0;
  for (const entry of from ? await pagerOf(from).read(progress, from.row, from.row + SAMPLES.searched) : []) {
    if (isLarge(entry)) {
      skipped++;
      continue;
    }
    const [stored, result] = [decoded(entry), await preview(migration, from!.state, entry)];
    searched++;
    await progress.advance(0);
    if (result.outcome === 'written' && toJson(result.entry.value) === toJson(stored.value)) continue;
    const exported =
      result.outcome === 'written'
        ? show(result.entry.value, SHOWN_LENGTH)
        : result.outcome === 'refused'
          ? result.message
          : null;
    if (changed.push({ ...sampleOf(stored, entry), exported }) === SAMPLES.shown) break;
  }
  return { changed, searched, skipped };
}

/** What a repair alone changes and loses, counted over every entry. */
export async function countStep(progress: Progress, patch: PlanPatch): Promise<readonly CountedEffect[]> {
  const { savepoint, targetJob } = await withStep({ plan: EMPTY_PLAN }, patch);
  return dryRun(savepoint, targetJob, progress);
}

function* leaves(value: Value, path: ValuePath): Generator<{ path: ValuePath; text: string }> {
  if (isRaw(value)) return;
  if (typeof value !== 'object' || value === null) return yield { path, text: toJson(value) };
  for (const [name, member] of Object.entries(value)) if (name !== '@class') yield* leaves(member, [...path, name]);
}

/** How a plan names an entry, and its first fields as JSON. The whole value has an empty name. */
export async function correctable(
  progress: Progress,
  ref: EntryRef,
): Promise<{ name: Omit<Correction, 'value'>; label: string; fields: { field: string; text: string }[] }> {
  const located = await locateEntry(progress, ref);
  if (isLarge(located)) throw new InputError('The value is too large to correct here. A plan file can: see its "set".');
  const entry = decoded(located);
  const { value, ...key } = entry;
  const element = (await earlierElements(located)).reduce((count, batch) => count + entryCount(batch), 0);
  const { info, schema } = located.view;
  const own = new EntryFields(info.kind, schema, currentSavepoint().decoding);
  const type = info.kind === 'list' ? own.wholeList.type : own.types.value;
  const fields = [];
  for (const { path, text } of leaves(value, []))
    if (fields.push({ field: nameOfPath(type, path), text }) === MOST_FIELDS) break;
  if (fields[0]?.field !== '' && !isRaw(value)) fields.push({ field: '', text: toJson(value) });
  if (fields.length === 0)
    throw new InputError(`The entry cannot be decoded, so it cannot be corrected. ${rawReason(value)}`);
  const name = isOperatorList(located) ? { subtask: located.view.subtask, element } : key;
  return { name, label: sampleOf(entry, located).key, fields };
}

export function connectors(progress: Progress, operator: string): Promise<Connectors> {
  const savepoint = currentSavepoint();
  return readConnectors(savepoint, [findOperator(savepoint, operator)], progress);
}

export interface LayoutTrial {
  readonly layouts: NonNullable<Plan['serializers']>;
  readonly entries: readonly SampleEntry[];
  readonly problems: readonly string[];
}

/** Opens the savepoint a second time with a layout that is being typed, and decodes the first entries by it. */
export async function tryLayout(
  progress: Progress,
  source: Source,
  text: string,
  operatorId: string,
  ref: StateRef | undefined,
): Promise<LayoutTrial> {
  const plan = { ...EMPTY_PLAN, serializers: [parseJson(text, 'The layout') as unknown] } as Plan;
  const layouts = parsePlan(planText(plan), 'The layout').serializers!;
  const others = source.serializers?.filter((other) => other.class !== layouts[0]!.class) ?? [];
  const savepoint = (await openSource(progress, { ...source, serializers: [...others, ...layouts] })).savepoint!;
  const problems = savepoint.problems.filter(({ operator }) => operator === operatorId).map(({ message }) => message);
  const operator = findOperator(savepoint, operatorId);
  const isThere = ref && operator.states.some(({ name }) => name === ref.name);
  const states = isThere ? [findState(savepoint, ref).state] : ref ? [] : operator.states;
  const entries: SampleEntry[] = [];
  for (const state of states) {
    const pager = new Pager(savepoint, { operator, state });
    for (const entry of await pager.read(progress, 0, Math.ceil(SAMPLES.decoded / states.length)))
      entries.push(sampleOf(decoded(entry), entry));
    problems.push(...pager.counted.problems.map(({ message }) => message));
  }
  return { layouts, entries, problems: [...new Set(problems)] };
}
