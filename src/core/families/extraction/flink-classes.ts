import { type FlinkVersion, isAtLeast } from '../../model/flink-version.ts';

// The classes that a savepoint can name and that not every version of Flink has, by the start of their names.

const REMOVED_IN_FLINK_2 = [
  'api.common.typeutils.base.GenericArraySerializerConfigSnapshot',
  'api.java.typeutils.runtime.EitherSerializerSnapshot',
  'api.scala.typeutils.',
  'cep.nfa.NFA$MigratedNFASerializerSnapshot',
  'cep.nfa.SharedBuffer$',
  'cep.nfa.sharedbuffer.SharedBufferNode$',
  'formats.avro.typeutils.AvroSerializer$AvroSchemaSerializerConfigSnapshot',
  'streaming.api.functions.sink.TwoPhaseCommitSinkFunction$',
  'streaming.connectors.kafka.FlinkKafkaProducer$',
  'table.types.logical.TypeInformationRawType',
];

/** By the first minor version that has them. */
const ADDED_IN_FLINK_2: readonly (readonly string[])[] = [
  [
    'api.common.typeutils.base.SetSerializer',
    'runtime.state.ttl.TtlAwareSerializer',
    'runtime.state.v2.ttl.',
    'streaming.api.functions.sink.legacy.',
    'table.api.typeutils.',
    'table.runtime.operators.window.GlobalWindow',
  ],
  [
    'api.common.typeutils.base.VariantSerializer',
    'table.types.logical.DescriptorType',
    'table.types.logical.VariantType',
    'types.variant.',
  ],
  ['table.runtime.sequencedmultisetstate.'],
  [
    'api.common.typeutils.base.BitmapSerializer',
    'table.runtime.operators.sink.SortedLongSerializer',
    'table.types.logical.BitmapType',
    'types.bitmap.',
  ],
];

/** Whether this is a class of some version of Flink, but not of that one. */
export function flinkLacks(className: string, flink: FlinkVersion): boolean {
  const matches = (prefix: string): boolean => className.startsWith(`org.apache.flink.${prefix}`);
  if (flink.major === 2 && REMOVED_IN_FLINK_2.some(matches)) return true;
  return ADDED_IN_FLINK_2.some((prefixes, minor) => !isAtLeast(flink, 2, minor) && prefixes.some(matches));
}
