import { PojoSnapshot } from '../serializers/pojo.ts';
import { pojoSerializer } from '../serializers/pojo-values.ts';
import { type Knowledge, plainContext } from '../serializers/type-serializer.ts';
import type { ValuePath } from '../serializers/value.ts';
import { EntryCodec } from './entry-codec.ts';
import type { StateKind, StateSchema } from './state-info.ts';

/**
 * A codec whose values are sure to hold only what lies at these paths of `schema.value`. A POJO's other fields are
 * stepped over, so the value must still end at its bound.
 */
export function projectedCodec(
  kind: StateKind,
  schema: StateSchema,
  knowledge: Knowledge,
  valuePaths: readonly ValuePath[],
): EntryCodec {
  const { value } = schema;
  if (!(value instanceof PojoSnapshot) || valuePaths.some((path) => path.length === 0))
    return new EntryCodec(kind, schema, knowledge);
  const context = plainContext(knowledge);
  const projected = pojoSerializer(value, context, new Set(valuePaths.map(([name]) => String(name))));
  // The parts of a key have labels, and may share the value's snapshot.
  return new EntryCodec(kind, schema, {
    ...context,
    nested: (snapshot, label) => (snapshot === value && !label ? projected : context.nested(snapshot, label)),
  });
}
