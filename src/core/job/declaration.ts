import { type DeclaredOperator, type JobDeclaration, known, unknown } from '../model/job-declaration.ts';
import { type TypeSerializerSnapshot, walkSnapshots } from '../model/snapshot.ts';
import { SCHEMA_SLOTS } from '../model/state-schema.ts';
import { type Operator, readersOf, type Savepoint } from '../savepoint/savepoint.ts';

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
export function declarationOf({ operators, problems }: Savepoint): JobDeclaration {
  return {
    operators: operators.map(declaredOperator),
    gaps: problems.map(({ message }) => ({ reason: `In the new job's savepoint: ${message}` })),
  };
}

/** Every snapshot that a job is known to declare, nested ones too. */
export function declaredSnapshots({ operators }: JobDeclaration): TypeSerializerSnapshot[] {
  return operators
    .flatMap(({ states }) => states)
    .flatMap(({ schema }) => (schema.known ? SCHEMA_SLOTS.flatMap((slot) => schema.value[slot] ?? []) : []))
    .flatMap((root) => [...walkSnapshots(root)]);
}
