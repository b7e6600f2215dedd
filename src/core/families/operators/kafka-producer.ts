import { counted, flagged, record } from '../shared/layouts.ts';
import { INT, LONG, SHORT } from '../basic/primitives.ts';
import { defineSimple, type SimpleSnapshot } from '../shared/simple.ts';
import { type Members, UTF } from '../basic/shapes.ts';

function nestedInProducer(name: string, type: string, members: Members): SimpleSnapshot {
  return defineSimple({
    className: `org.apache.flink.streaming.connectors.kafka.FlinkKafkaProducer$${name}Serializer$${name}SerializerSnapshot`,
    type,
    serializer: record(members),
  });
}

const KAFKA_TRANSACTION = nestedInProducer('TransactionState', 'KafkaTransactionState', [
  ['transactionalId', flagged(UTF, false)],
  ['producerId', LONG.serializer],
  ['epoch', SHORT.serializer],
]);

/** The serializers of FlinkKafkaProducer, the sink before KafkaSink. */
export const KAFKA_PRODUCER_FAMILIES: readonly SimpleSnapshot[] = [
  KAFKA_TRANSACTION,
  nestedInProducer('ContextState', 'KafkaTransactionContext', [['transactionalIds', counted(UTF)]]),
  nestedInProducer('NextTransactionalIdHint', 'NextTransactionalIdHint', [
    ['nextFreeTransactionalId', LONG.serializer],
    ['lastParallelism', INT.serializer],
  ]),
];
