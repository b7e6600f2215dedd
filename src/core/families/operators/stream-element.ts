import { defineComposite } from '../shared/composite.ts';
import { columnsUnder, wrapping } from '../shared/layouts.ts';
import { BOOLEAN, EPOCH_MILLIS, INT, LONG } from '../basic/primitives.ts';
import { taggedUnion } from '../basic/shapes.ts';

const [long, int] = [LONG.serializer, INT.serializer];

/** What evicting windows and asynchronous operators buffer: a record, or an event that travels between records. */
export const STREAM_ELEMENT = defineComposite({
  className: 'org.apache.flink.streaming.runtime.streamrecord.StreamElementSerializer$StreamElementSerializerSnapshot',
  outerVersion: 2,
  labels: ['value'],
  describe: ([item]) => ({
    type: `StreamElement<${item!.type}>`,
    columns: [
      ...columnsUnder(['value'], 'value', item!),
      { label: 'timestamp', path: ['timestamp'], type: 'long' },
      { label: 'watermark', path: ['watermark'], type: 'long' },
    ],
  }),
  serializer: ([item]) =>
    wrapping(
      'value',
      taggedUnion('stream element', 0, [
        [
          ['timestamp', EPOCH_MILLIS],
          ['value', item!],
        ],
        [['value', item!]],
        [['watermark', EPOCH_MILLIS]],
        [
          ['markedTime', long],
          ['operatorLow', long],
          ['operatorHigh', long],
          ['subtask', int],
        ],
        [['watermarkStatus', int]],
        [['backlog', BOOLEAN.serializer]],
        [
          ['subpartition', int],
          ['watermark', EPOCH_MILLIS],
        ],
      ]),
    ),
});
