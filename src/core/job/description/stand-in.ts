import { FamilyRegistry } from '../../families/evolution/family.ts';
import type { ByteSource } from '../../io/source.ts';
import { newestMetadata } from '../../model/flink-version.ts';
import type { DescribedOperator, DescribedState, JobDescription } from '../../model/job-description.ts';
import { isKeyed, OPERATOR_STATE_KINDS } from '../../model/state-schema.ts';
import { FileResolver } from '../../savepoint/file-resolver.ts';
import type { StateReader } from '../../savepoint/part.ts';
import type { Operator, Savepoint, State } from '../../savepoint/savepoint.ts';
import { BACKEND_TYPE, type StateInfo } from '../../savepoint/state-info.ts';
import { defaultMaxParallelism } from '../declaration.ts';
import { mayHoldState } from './describe.ts';

/** The max parallelism in a savepoint of the operator. Flink derives one that is not set from the parallelism. */
export function storedMaxParallelismOf(operator: DescribedOperator): number | undefined {
  const { storedMaxParallelism, maxParallelism, parallelism } = operator;
  if (storedMaxParallelism !== undefined || !maxParallelism.known) return storedMaxParallelism;
  return maxParallelism.value ?? (parallelism.known ? defaultMaxParallelism(parallelism.value) : undefined);
}

function infoOf({ name, kind, isAsynchronous }: DescribedState): StateInfo {
  const keyed = kind === 'timer' ? 'timerQueue' : isAsynchronous ? 'asyncKeyValue' : 'keyValue';
  const backendType = BACKEND_TYPE[isKeyed(kind) ? keyed : kind === OPERATOR_STATE_KINDS[2] ? 'broadcast' : 'operator'];
  return { name, kind, backendType, options: new Map(), serializers: new Map() };
}

function operatorOf(id: string, described: DescribedOperator): Operator {
  const { uid = null, name = null, key, alsoHolds = [] } = described;
  const typed = described.states.flatMap((state) =>
    state.schema.known ? [{ info: infoOf(state), schemas: [state.schema.value, ...(state.otherSchemas ?? [])] }] : [],
  );
  const reader: StateReader = {
    layout: 'canonical',
    size: 0,
    snappy: false,
    key: key?.type.known ? key.type.value : undefined,
    states: typed.map(({ info }) => info),
    read: async function* () {},
  };
  const states = typed.map(({ info, schemas }, index): State => {
    const views = schemas.map((schema, subtask) => ({ subtask, reader, index, info, schema }));
    return { name: info.name, kind: info.kind, views };
  });
  const handle = { states: [], stream: { kind: 'empty', size: 0 } } as const;
  const subtask = {
    index: 0,
    finished: false,
    managedOperator: handle,
    rawOperator: alsoHolds.includes('raw-state') ? handle : undefined,
    inputChannels: [],
    outputChannels: [],
    readers: {},
  };
  // An operator that is not wholly known may hold nothing, and then its going does no harm.
  const isStateful = mayHoldState({ ...described, gaps: [] });
  const parallelism = described.parallelism.known ? described.parallelism.value : 1;
  return {
    id,
    uid,
    name,
    parallelism,
    maxParallelism: storedMaxParallelismOf(described) ?? defaultMaxParallelism(parallelism),
    coordinator: alsoHolds.includes('coordinator') ? handle.stream : undefined,
    finished: false,
    subtasks: isStateful ? [subtask] : [],
    states,
  };
}

/** The savepoint that the job would write, without entries. What the description lacks is left out; see `unknownParts`. */
export function standIn(description: JobDescription, file: ByteSource, registry: FamilyRegistry): Savepoint {
  const { flink } = description;
  const operators = description.operators.flatMap((one) => (one.id.known ? [operatorOf(one.id.value, one)] : []));
  return {
    description,
    metadata: {
      version: newestMetadata(flink),
      checkpointId: 0n,
      masterStates: [],
      operators,
      trailer: new Uint8Array(0),
    },
    operators,
    problems: [],
    files: new FileResolver([file], file),
    registry,
    decoding: { flinkMajor: flink.major },
  };
}
