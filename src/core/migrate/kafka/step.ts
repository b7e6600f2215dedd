import { InputError } from '../../io/errors.ts';
import { memorySource } from '../../io/source.ts';
import { operatorLabel } from '../../model/operator-id.ts';
import { BatchBuilder, valueBytes } from '../../savepoint/batch-builder.ts';
import { byteArrayAt, isOperatorList } from '../../savepoint/connectors/elements.ts';
import { consumerOffset, consumerSplit } from '../../savepoint/connectors/kafka-consumer.ts';
import {
  enumeratorBytes,
  OFFSET_MARKERS,
  parseReaderSplit,
  readerSplitBytes,
} from '../../savepoint/connectors/kafka-formats.ts';
import {
  awaitsWithOffset,
  type KafkaPartition,
  kafkaTable,
  offsetOf,
  partitionName,
  readKafkaSource,
  type StoredKafkaSource,
} from '../../savepoint/connectors/kafka-source.ts';
import { EntryCodec } from '../../savepoint/entry-codec.ts';
import { type EntryBatch, entryCount } from '../../savepoint/part.ts';
import { rewriteStates } from '../../savepoint/rewrite.ts';
import type { Operator, Savepoint } from '../../savepoint/savepoint.ts';
import { findOperator } from '../../savepoint/select.ts';
import type { MigrationLog } from '../log.ts';
import type { Step } from '../step.ts';
import { KafkaEdits } from './edits.ts';

const OFFSET_BYTES = 8;

interface EditedSource {
  readonly source: StoredKafkaSource;
  readonly edits: KafkaEdits;
}

/** Elements that no rule names are copied as they are. */
function editReaders(batch: EntryBatch, codec: EntryCodec, { source, edits }: EditedSource): EntryBatch {
  const builder = new BatchBuilder(batch);
  const isConsumer = source.api === 'FlinkKafkaConsumer';
  for (let index = 0; index < entryCount(batch); index++) {
    const split = isConsumer ? consumerSplit(codec.value(batch, index)) : parseReaderSplit(byteArrayAt(batch, index));
    if (!split) throw new InputError("A Kafka source's state changed while it was read.");
    if (edits.removed.has(split.topic)) continue;
    const [stored, offset] = [valueBytes(batch, index), edits.offsetOf(split)];
    builder.endKey();
    if (offset === undefined) {
      builder.out.copy(stored);
    } else if (isConsumer) {
      builder.out.copy(stored, 0, stored.length - OFFSET_BYTES);
      builder.out.i64(consumerOffset(offset));
    } else {
      builder.out.sizedBytes(readerSplitBytes({ ...split, offset }));
    }
    builder.endValue();
  }
  return builder.build();
}

function editEnumerator(operator: Operator, { source: { enumerator }, edits }: EditedSource): Operator {
  if (!enumerator) return operator;
  const splits = enumerator.splits
    .filter(({ topic }) => !edits.removed.has(topic))
    .map((split) => ({
      ...split,
      offset: (awaitsWithOffset(split) ? edits.offsetOf(split) : undefined) ?? split.offset,
    }));
  const bytes = enumeratorBytes({ ...enumerator, splits });
  const name = operator.coordinator?.kind === 'inline' ? operator.coordinator.name : operator.id;
  return { ...operator, coordinator: { kind: 'inline', name, size: bytes.length, data: memorySource(name, bytes) } };
}

function noteEffects(
  log: MigrationLog,
  place: { operator: string; state: string },
  partitions: readonly KafkaPartition[],
  edits: KafkaEdits,
): void {
  for (const topic of edits.removed) {
    const message = `The offsets of the topic ${topic} are removed. A job that still subscribes to it takes its partitions for new ones.`;
    log.note({ ...place, code: 'topic-removed', kind: 'loss', message });
  }
  for (const stored of partitions) {
    const offset = edits.offsetOf(stored);
    if (offset === undefined) continue;
    const ends =
      typeof stored.stop === 'bigint' && offset >= stored.stop
        ? ` It stops at ${stored.stop}, so nothing more is read.`
        : '';
    // The marker stays until a record comes, and what it stands for is looked up anew at each restore.
    const fallback =
      offset === OFFSET_MARKERS.committed ? " If the group has none, the job's auto.offset.reset decides." : '';
    const message = `The next offset of ${partitionName(stored)} is ${offsetOf(offset)} in place of ${stored.offset ?? 'none'}.${ends}${fallback}`;
    log.note({ ...place, code: 'offset-changed', kind: 'change', message });
  }
}

/** Sets offsets and removes topics, in the readers and the enumerator together. */
export const editKafka: Step = async (savepoint, { plan }, log): Promise<Savepoint> => {
  const rules = (plan.kafka ?? []).map((rule) => ({ rule, operator: findOperator(savepoint, rule.operator) }));
  const edited = new Map<string, EditedSource>();
  for (const operator of new Set(rules.map((named) => named.operator))) {
    const source = await readKafkaSource(savepoint, operator);
    if (!source)
      throw new InputError(`The operator ${operatorLabel(operator)} is not a Kafka source whose state can be read.`);
    const { partitions } = kafkaTable(source);
    const edits = new KafkaEdits(
      partitions,
      source.api,
      rules.filter((named) => named.operator === operator).map(({ rule }) => rule),
    );
    noteEffects(log, { operator: operator.id, state: source.state }, partitions, edits);
    edited.set(operator.id, { source, edits });
  }
  if (edited.size === 0) return savepoint;
  const operators = savepoint.operators.map((operator) =>
    edited.has(operator.id) ? editEnumerator(operator, edited.get(operator.id)!) : operator,
  );
  return rewriteStates({ ...savepoint, operators }, ({ id }, { info, schema }) => {
    const found = edited.get(id);
    if (found?.source.state !== info.name || !isOperatorList(info)) return undefined;
    const codec = new EntryCodec(info.kind, schema, savepoint.decoding);
    return { stage: () => (batch) => editReaders(batch, codec, found) };
  });
};
