import {
  type DeclaredOperator,
  type DeclaredState,
  type JobDeclaration,
  known,
  unknown,
} from '../model/job-declaration.ts';
import { type TypeSerializerSnapshot, walkSnapshots } from '../model/snapshot.ts';
import { isKeyed, SCHEMA_SLOTS } from '../model/state-schema.ts';
import { type Operator, readersOf, type Savepoint } from '../savepoint/savepoint.ts';
import { declaredById } from './matching.ts';

/** Mirrors KeyGroupRangeAssignment.computeDefaultMaxParallelism. */
export function defaultMaxParallelism(parallelism: number): number {
  return Math.min(32_768, Math.max(128, 2 ** Math.ceil(Math.log2(parallelism + Math.floor(parallelism / 2)))));
}

function declaredOperator({
  id,
  uid,
  name,
  parallelism,
  maxParallelism,
  subtasks,
  states,
}: Operator): DeclaredOperator {
  const key = subtasks.flatMap(readersOf).find((reader) => reader.key)?.key;
  return {
    id: known(id),
    uid: uid ?? undefined,
    name: name ?? undefined,
    parallelism: known(parallelism),
    maxParallelism:
      maxParallelism === defaultMaxParallelism(parallelism)
        ? unknown({ reason: "It is Flink's default, so the job may not set it.", needs: 'classes' })
        : known(maxParallelism),
    storedMaxParallelism: maxParallelism,
    key: key ? { type: known(key), selectors: [] } : null,
    states: states.map(({ name: state, kind, views }) => ({ name: state, kind, schema: known(views[0]!.schema) })),
    gaps: [],
  };
}

/** What a savepoint shows of the job that wrote it. */
export function declarationOf({ operators, problems, description }: Savepoint): JobDeclaration {
  if (description) return description;
  return {
    operators: operators.map(declaredOperator),
    gaps: problems.map(({ message }) => ({ reason: `in its savepoint, ${message}` })),
  };
}

/** Every snapshot that a job is known to declare, nested ones too. */
export function declaredSnapshots({ operators }: JobDeclaration): TypeSerializerSnapshot[] {
  return operators
    .flatMap(({ states }) => states)
    .flatMap(({ schema }) => (schema.known ? SCHEMA_SLOTS.flatMap((slot) => schema.value[slot] ?? []) : []))
    .flatMap((root) => [...walkSnapshots(root)]);
}

/** A savepoint of the job has the last word on ids and types. Its code adds what no savepoint shows. */
export function withCode(shown: JobDeclaration, read: JobDeclaration | undefined): JobDeclaration {
  if (!read) return shown;
  const operators = shown.operators.map((operator): DeclaredOperator => {
    const coded = operator.id.known ? declaredById(read).get(operator.id.value) : undefined;
    if (!coded) return operator;
    const isSame = (left: DeclaredState, right: DeclaredState): boolean =>
      left.name === right.name && isKeyed(left.kind) === isKeyed(right.kind);
    const states = operator.states.map((state) => ({ ...coded.states.find((one) => isSame(one, state)), ...state }));
    // A state that is declared for a record is missing from the savepoint of a job that met no such record.
    const unmet = coded.states.filter((state) => state.isLazy && !states.some((one) => isSame(one, state)));
    return {
      ...coded,
      ...operator,
      uid: operator.uid ?? coded.uid,
      name: operator.name ?? coded.name,
      inputs: undefined,
      parallelism: coded.parallelism.known ? coded.parallelism : operator.parallelism,
      maxParallelism: coded.maxParallelism.known ? coded.maxParallelism : operator.maxParallelism,
      key: operator.key ? { ...operator.key, selectors: coded.key?.selectors ?? [] } : coded.key,
      states: [...states, ...unmet],
    };
  });
  return { ...shown, mainClass: read.mainClass, failure: read.failure, operators };
}

/** Mirrors StateAssignmentOperation: an operator restores by its `setUidHash` if state is stored under that. */
export function withRestoringIds(declaration: JobDeclaration, storedIds: ReadonlySet<string>): JobDeclaration {
  const operators = declaration.operators.map((operator) => {
    const uidHash = operator.uidHash?.toLowerCase();
    return uidHash !== undefined && storedIds.has(uidHash) ? { ...operator, id: known(uidHash) } : operator;
  });
  return { ...declaration, operators };
}
