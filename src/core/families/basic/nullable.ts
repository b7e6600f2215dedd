import { defineComposite } from '../shared/composite.ts';
import { flagged } from '../shared/layouts.ts';

/** The outer data is the number of bytes that pad a null. */
export const NULLABLE = defineComposite<number>({
  className: 'org.apache.flink.api.java.typeutils.runtime.NullableSerializer$NullableSerializerSnapshot',
  outerVersion: 2,
  outer: { read: (input) => input.checkCount(input.i32(), 0), write: (out, padding) => out.i32(padding) },
  labels: ['value'],
  parts: 'wrapper',
  describe: ([item], padding) => ({ ...item!, family: 'built-in', facts: [['null padding', `${padding} bytes`]] }),
  serializer: ([item], padding) => flagged(item!, true, padding),
});
