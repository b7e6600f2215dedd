import { TYPES } from '../../model/data-type.ts';
import { defineSimple, fixedSize } from '../shared/simple.ts';
import { asInteger } from '../../model/value.ts';

const SIGN_BIT = -(2n ** 63n);

/** The times by which `ON CONFLICT` buffers rows. With its sign bit flipped, a long's bytes sort as it does. */
export const SORTED_LONG = defineSimple({
  className: 'org.apache.flink.table.runtime.operators.sink.SortedLongSerializer$SortedLongSerializerSnapshot',
  type: 'SortedLong',
  dataType: TYPES.long,
  serializer: fixedSize(
    8,
    (input) => input.i64() ^ SIGN_BIT,
    (out, value) => out.i64(asInteger(value, 64) ^ SIGN_BIT),
  ),
});
