import { snapshotId, type StateStats } from '../../families/evolution/evidence.ts';
import { primitiveOf } from '../../families/evolution/stored-types.ts';
import type { ClassLibrary } from '../../java/model.ts';
import { defaultTarget, type FlinkVersion } from '../../model/flink-version.ts';
import { type Gap, type JobDeclaration, known, unknown } from '../../model/job-declaration.ts';
import type { DescribedOperator, JobDescription, SeenInClass } from '../../model/job-description.ts';
import { SCHEMA_SLOTS, type StateSchema } from '../../model/state-schema.ts';
import { isAsynchronous } from '../../savepoint/layouts/rocksdb/async-api.ts';
import { hasState } from '../../savepoint/metadata/model.ts';
import type { Operator, Savepoint } from '../../savepoint/savepoint.ts';
import { declarationOf, withCode } from '../declaration.ts';
import { storedIndex } from '../stored-index.ts';
import { heldClasses, shapesIn } from './held-classes.ts';
import { isHashedByCode, madeUpKeyHashes } from './made-up-keys.ts';

type Undescribed = Omit<JobDescription, 'flink' | 'classes'>;

/** A job that throws has written no savepoint, so nothing is known of what one holds. */
function failureGaps({ failure }: Pick<JobDeclaration, 'failure'>): Gap[] {
  return failure ? [{ reason: `it throws ${failure.exception}: ${failure.message}`, at: failure.at }] : [];
}

/** Adds to a declaration what only its classes show. */
export async function describeJob(
  declaration: Undescribed,
  classes: ClassLibrary | undefined,
  flink: FlinkVersion,
): Promise<JobDescription> {
  const operators: DescribedOperator[] = [];
  for (const operator of declaration.operators) {
    const { key, states, gaps } = operator;
    const coded = states.length > 0 && key?.type.known && isHashedByCode(key.type.value) ? key.type.value : undefined;
    operators.push({
      ...operator,
      failure: undefined,
      gaps: gaps.length > 0 ? gaps : failureGaps(operator),
      keyHashes: coded && classes && (await madeUpKeyHashes(coded, classes, flink.major)),
    });
  }
  return {
    flink,
    mainClass: declaration.mainClass,
    operators,
    gaps: declaration.gaps.length > 0 ? declaration.gaps : failureGaps(declaration),
    classes: classes && heldClasses(declaration, shapesIn(classes, declaration)),
  };
}

function withStored(savepoint: Savepoint, stored: Operator, declared: DescribedOperator): DescribedOperator {
  const idOf = (schema: StateSchema): string =>
    SCHEMA_SLOTS.map((slot) => schema[slot] && snapshotId(schema[slot])).join();
  const states = declared.states.map((state) => {
    const own = stored.states.find(({ name, kind }) => name === state.name && kind === state.kind);
    if (!own) return state;
    const groups = storedIndex(savepoint).schemaGroups(own);
    const byId = new Map(groups.map(({ schema }) => [idOf(schema), schema]));
    const [first, ...otherSchemas] = [...byId.keys()].sort().map((id) => byId.get(id)!);
    return { ...state, schema: known(first!), otherSchemas, isAsynchronous: isAsynchronous(groups[0]!.info) };
  });
  const isRaw = stored.subtasks.some(
    ({ rawOperator, rawKeyed, readers }) => rawOperator || (rawKeyed && !readers.rawKeyed),
  );
  // A problem's own words name files and offsets, which differ from one savepoint to the next.
  const isDamaged =
    savepoint.problems.some(({ operator }) => (operator ?? stored.id) === stored.id) && hasState(stored);
  return {
    ...declared,
    parallelism: known(stored.parallelism),
    states,
    alsoHolds: [...(stored.coordinator ? ['coordinator' as const] : []), ...(isRaw ? ['raw-state' as const] : [])],
    gaps: isDamaged ? [{ reason: 'a part of its savepoint could not be read' }] : [],
  };
}

/** `code` is what the classes that wrote it declare, where they were given. */
export function describeSavepoint(
  savepoint: Savepoint,
  code: JobDeclaration | undefined,
  flink = defaultTarget(savepoint.metadata),
): Promise<JobDescription> {
  const { mainClass, operators } = withCode(declarationOf(savepoint), code);
  const described = operators.map((declared, at) => withStored(savepoint, savepoint.operators[at]!, declared));
  return describeJob({ mainClass, operators: described, gaps: [] }, savepoint.decoding.classes, flink);
}

/** Nothing if some entry could not be read to its end. */
export function seenIn(stats: readonly StateStats[]): JobDescription['seen'] {
  if (stats.some(({ damage, undecoded }) => damage !== undefined || undecoded.count > 0)) return undefined;
  const seen = new Map<string, SeenInClass>();
  const joined = (left: readonly string[] = [], right: readonly string[]): string[] =>
    [...new Set([...left, ...right])].sort();
  for (const [{ userClass, children, subclasses: listed }, usage] of stats.flatMap(({ usages }) => [...usages])) {
    const nulls = children
      .filter(({ label, snapshot }) => usage.nulls.has(label) && primitiveOf(snapshot))
      .map(({ label }) => label);
    const subclasses = [...usage.subclasses.keys()].filter((name) => !listed?.some((one) => one.name === name));
    if (userClass === undefined || nulls.length + subclasses.length === 0) continue;
    const before = seen.get(userClass);
    seen.set(userClass, { nulls: joined(before?.nulls, nulls), subclasses: joined(before?.subclasses, subclasses) });
  }
  return seen;
}

/** Whether a savepoint of the job may hold anything for the operator. */
export const mayHoldState = ({ states, gaps, alsoHolds = [] }: DescribedOperator): boolean =>
  states.length + gaps.length + alsoHolds.length > 0;

export interface UnknownPart {
  readonly operator?: DescribedOperator;
  /** Such as `The type of the state total`. */
  readonly subject: string;
  readonly gap: Gap;
  /** Without it, not even a job that is unchanged can be said to restore. */
  readonly isEssential: boolean;
}

/** What a description lacks. The cluster's default parallelism is not the job's to tell. */
export function unknownParts({ gaps, operators }: JobDescription): UnknownPart[] {
  const ofOperator = (operator: DescribedOperator): UnknownPart[] => {
    const { id, parallelism, maxParallelism, storedMaxParallelism, key, keyHashes, states } = operator;
    const lacking = (
      subject: string,
      fact: { known: true } | ({ known: false } & Gap) | undefined,
      isEssential: boolean,
    ): UnknownPart[] =>
      fact?.known === false && (isEssential || fact.needs !== 'settings')
        ? [{ operator, subject, gap: fact, isEssential }]
        : [];
    const holds = mayHoldState(operator);
    // A query's plan picks the columns of its keys, and no selector of the job's.
    const isSql = key?.type.known && key.type.value.describe().family === 'sql';
    return [
      ...lacking('Its id', id, holds),
      ...lacking('Its parallelism', parallelism, false),
      ...lacking('Its max parallelism', storedMaxParallelism === undefined ? maxParallelism : undefined, true),
      ...lacking('The type of its key', key?.type, holds),
      ...lacking('The hash of its key', keyHashes, false),
      ...(holds && !isSql ? (key?.selectors ?? []) : []).flatMap((one) =>
        lacking('What its key selector reads', one, false),
      ),
      ...states.flatMap(({ name, schema }) => lacking(`The type of the state ${name}`, schema, true)),
      ...operator.gaps.flatMap((gap) => lacking('Which states it has', unknown(gap), true)),
    ];
  };
  return [
    ...gaps.map((gap) => ({ subject: 'Which operators it has', gap, isEssential: true })),
    ...operators.flatMap(ofOperator),
  ];
}
