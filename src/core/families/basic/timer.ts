import { defineComposite } from '../shared/composite.ts';
import { TYPES } from '../../model/data-type.ts';
import { record } from '../shared/layouts.ts';
import { fixedSize } from '../shared/simple.ts';
import { typed } from '../../model/snapshot.ts';
import { asInteger } from '../../model/value.ts';

const SIGN_BIT = -(2n ** 63n);

/** A timer's time has its sign bit flipped, so that its bytes sort as the times do. */
export const TIMER_TIMESTAMP = typed(
  TYPES.epochMillis,
  fixedSize(
    8,
    (input) => input.i64() ^ SIGN_BIT,
    (out, value) => out.i64(asInteger(value, 64) ^ SIGN_BIT),
  ),
);

export const TIMER = defineComposite({
  className: 'org.apache.flink.streaming.api.operators.TimerSerializerSnapshot',
  outerVersion: 2,
  labels: ['key', 'namespace'],
  describe: ([key, namespace]) => ({ type: `Timer<${key!.type}, ${namespace!.type}>` }),
  serializer: ([key, namespace]) =>
    record([
      ['timestamp', TIMER_TIMESTAMP],
      ['key', key!],
      ['namespace', namespace!],
    ]),
});
