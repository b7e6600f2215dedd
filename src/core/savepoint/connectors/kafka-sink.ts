import { CompositeSnapshot } from '../../families/shared/composite.ts';
import type { ByteReader } from '../../io/reader.ts';
import { asArray, isObject, rawReason, type Value, valueAt } from '../../model/value.ts';
import type { Operator, Savepoint, State } from '../savepoint.ts';
import { byteElements, decodedElements, holdsBytes, isOperatorList, listNamed } from './elements.ts';
import { allOrNone, demand, exactly, framed, readVersion, readVersionedList } from './versioned.ts';

export const WRITER_STATE = 'writer_raw_states';
export const COMMITTER_STATE = 'streaming_committer_raw_states';

/** Without its package, which Flink 2.0 changed. */
const TWO_PHASE_COMMIT_SNAPSHOT = '.TwoPhaseCommitSinkFunction$StateSerializerSnapshot';
const TRANSACTION_SNAPSHOT =
  'org.apache.flink.streaming.connectors.kafka.FlinkKafkaProducer$TransactionStateSerializer$TransactionStateSerializerSnapshot';

const COMMITTABLES_MAGIC = 0xb91f252c;
const COMMITTABLE_VERSION = 1;
/** By the ordinal of `CommitRequestState`. */
const REQUEST_STATES = ['pending', 'retrying', 'failed', 'committed'] as const;

export interface KafkaWriter {
  readonly subtask: number;
  readonly transactionalIdPrefix: string;
  /** Stored from version 4.0 of the connector. */
  readonly precommitted: readonly { readonly transactionalId: string; readonly checkpointId: bigint }[];
}

export interface KafkaTransaction {
  readonly subtask: number;
  /** Null for a producer that does not use transactions. */
  readonly transactionalId: string | null;
  readonly producerId: bigint;
  readonly epoch: number;
  /** A restore commits those that are `pending` or `retrying`, and aborts one that is `open`. */
  readonly status: 'open' | (typeof REQUEST_STATES)[number];
  readonly checkpointId: bigint | null;
}

export interface KafkaSink {
  readonly api: 'KafkaSink' | 'FlinkKafkaProducer';
  /** The states that this was read from. */
  readonly states: readonly string[];
  readonly writers: readonly KafkaWriter[];
  readonly transactions: readonly KafkaTransaction[];
}

type Found<T> = Omit<T, 'subtask'>;

/** Mirrors KafkaWriterStateSerializer. */
function readWriter(outer: ByteReader): Found<KafkaWriter>[] {
  const version = readVersion(outer, 1, 2);
  return framed(outer, (input) => {
    const transactionalIdPrefix = input.utf();
    demand(input, transactionalIdPrefix !== '');
    if (version === 1) return [{ transactionalIdPrefix, precommitted: [] }];
    const [_ownedSubtask, _ownedCount, _ownership] = [input.i32(), input.i32(), readVersion(input, 0, 1)];
    return [
      {
        transactionalIdPrefix,
        precommitted: input.list(() => ({ transactionalId: input.utf(), checkpointId: input.i64() })),
      },
    ];
  });
}

/** Mirrors KafkaCommittableSerializer. */
function readCommittable(input: ByteReader, version: number): Found<KafkaTransaction> {
  demand(input, version === COMMITTABLE_VERSION);
  return {
    epoch: input.i16(),
    producerId: input.i64(),
    transactionalId: input.utf(),
    status: 'pending',
    checkpointId: null,
  };
}

function readRequest(input: ByteReader): Found<KafkaTransaction> {
  const version = input.i32();
  const committable = framed(input, (own) => readCommittable(own, version));
  const _retries = input.i32();
  return { ...committable, status: REQUEST_STATES[readVersion(input, 0, REQUEST_STATES.length - 1)]! };
}

function readSubtask(input: ByteReader, version: number): Found<KafkaTransaction>[] {
  if (version > 0) input.skip(4);
  const requests = readVersionedList(input, 0, readRequest);
  // The counts of expected, drained (before version 2) and failed requests.
  input.skip(version < 2 ? 12 : 8);
  return requests;
}

function readCheckpoint(input: ByteReader, version: number): Found<KafkaTransaction>[] {
  const checkpointId = input.i64();
  if (version > 0) input.skip(4);
  return readVersionedList(input, 2, readSubtask)
    .flat()
    .map((request) => ({ ...request, checkpointId }));
}

/** Mirrors CommittableCollectorSerializer: requests by checkpoint and by subtask, or in version 1 a plain list. */
function readCommitter(outer: ByteReader): Found<KafkaTransaction>[] {
  const version = readVersion(outer, 1, 2);
  return framed(outer, (input) => {
    input.expectI32(COMMITTABLES_MAGIC, 'the mark of committables');
    return version === 1
      ? readVersionedList(input, COMMITTABLE_VERSION, readCommittable)
      : readVersionedList(input, 1, readCheckpoint).flat();
  });
}

/** Empty unless every element parses exactly. */
async function parsed<T>(
  state: State | undefined,
  parse: (input: ByteReader) => T[],
): Promise<(T & { subtask: number })[]> {
  const elements = state && holdsBytes(state) ? await byteElements(state) : [];
  return (
    allOrNone(elements, ({ subtask, value }) =>
      exactly(value, parse)?.map((found) => ({ subtask, ...found })),
    )?.flat() ?? []
  );
}

function isProducerState(state: State): boolean {
  return (
    isOperatorList(state) &&
    state.views.every(
      ({ schema: { value } }) =>
        value instanceof CompositeSnapshot &&
        value.className.endsWith(TWO_PHASE_COMMIT_SNAPSHOT) &&
        value.nested[0]!.className === TRANSACTION_SNAPSHOT,
    )
  );
}

async function readProducer(state: State, { decoding }: Savepoint): Promise<KafkaSink | undefined> {
  const elements = await decodedElements(state, decoding);
  if (elements.some(({ value }) => rawReason(value) !== undefined)) return undefined;
  const transactions = elements.flatMap(({ subtask, value }) => {
    const one = (holder: Value | undefined, status: KafkaTransaction['status']): KafkaTransaction[] =>
      isObject(holder)
        ? [{ ...(holder.transaction as unknown as KafkaTransaction), subtask, status, checkpointId: null }]
        : [];
    return [
      ...asArray(valueAt(value, ['pendingCommit'])).flatMap((holder) => one(holder, 'pending')),
      ...one(valueAt(value, ['pending']), 'open'),
    ];
  });
  return { api: 'FlinkKafkaProducer', states: [state.name], writers: [], transactions };
}

/** A sink's writer and its committer are two operators, so each gives its own half. */
export async function readKafkaSink(savepoint: Savepoint, operator: Operator): Promise<KafkaSink | undefined> {
  const producer = operator.states.find(isProducerState);
  if (producer) return readProducer(producer, savepoint);
  const writers = await parsed(listNamed(operator, WRITER_STATE), readWriter);
  const transactions = await parsed(listNamed(operator, COMMITTER_STATE), readCommitter);
  const states = [...(writers.length > 0 ? [WRITER_STATE] : []), ...(transactions.length > 0 ? [COMMITTER_STATE] : [])];
  return states.length > 0 ? { api: 'KafkaSink', states, writers, transactions } : undefined;
}
