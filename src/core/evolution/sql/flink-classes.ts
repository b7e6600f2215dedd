import { fieldOf, ofKind } from '../../java/serialization/model.ts';
import { EXTERNAL } from '../../serializers/sql/external.ts';
import type { SqlType } from '../../serializers/sql/sql-type.ts';
import type { TypeSerializerSnapshot } from '../../serializers/type-serializer.ts';
import { type FlinkVersion, isAtLeast } from '../flink-version.ts';
import { isTyped } from './retype.ts';

/** The snapshot classes that Flink 2.0 removed or moved, by the start of their names. */
const ONLY_IN_FLINK_1 = [
  'api.scala.typeutils.',
  'streaming.api.functions.sink.TwoPhaseCommitSinkFunction$',
  'streaming.connectors.kafka.FlinkKafkaProducer$',
  'cep.nfa.sharedbuffer.SharedBufferNode$',
];

/** With the first minor version of Flink 2 that has them. */
const ADDED_IN_FLINK_2: readonly (readonly [string, number])[] = [
  ['table.api.typeutils.', 0],
  ['streaming.api.functions.sink.legacy.', 0],
  ['api.common.typeutils.base.VariantSerializer$', 1],
  ['table.runtime.sequencedmultisetstate.', 2],
];

/** Whether this is one of the operators' snapshot classes, and that version of Flink lacks it. */
export function flinkLacks(className: string, flink: FlinkVersion): boolean {
  const matches = (prefix: string): boolean => className.startsWith(`org.apache.flink.${prefix}`);
  if (flink.major === 2 && ONLY_IN_FLINK_1.some(matches)) return true;
  return ADDED_IN_FLINK_2.some(([prefix, minor]) => matches(prefix) && !isAtLeast(flink, 2, minor));
}

function classesOfType({ source, fields }: SqlType): string[] {
  const own = ['clazz', 'implementationClass'].flatMap(
    (name) => ofKind(fieldOf(source, name), 'class')?.descriptor.name ?? [],
  );
  return [...own, ...fields.flatMap(({ type }) => classesOfType(type))];
}

/** The classes of a snapshot's RAW and structured types, which Flink loads on reading it. */
export function classesOfSqlTypes(snapshot: TypeSerializerSnapshot): string[] {
  const types = isTyped(snapshot) ? snapshot.types : EXTERNAL.is(snapshot) ? [snapshot.outer.type] : [];
  return types.flatMap(classesOfType);
}
