import { defineComposite } from '../shared/composite.ts';
import { columnsUnder, wrapping } from '../shared/layouts.ts';
import { BOOLEAN } from '../basic/primitives.ts';
import { taggedUnion, variableRecord } from '../basic/shapes.ts';

/** An element of either input of a windowed join or coGroup. */
export const CO_GROUP_UNION = defineComposite({
  className: 'org.apache.flink.streaming.api.datastream.CoGroupedStreams$UnionSerializerSnapshot',
  outerVersion: 2,
  labels: ['one', 'two'],
  describe: ([one, two]) => ({
    type: `TaggedUnion<${one!.type}, ${two!.type}>`,
    columns: [
      { label: 'one', path: ['one'], type: one!.type },
      { label: 'two', path: ['two'], type: two!.type },
    ],
  }),
  serializer: ([one, two]) => taggedUnion('joined element', 1, [[['one', one!]], [['two', two!]]]),
});

export const INTERVAL_JOIN_ENTRY = defineComposite({
  className: 'org.apache.flink.streaming.api.operators.co.IntervalJoinOperator$BufferEntrySerializerSnapshot',
  outerVersion: 2,
  labels: ['element'],
  describe: ([item]) => ({
    type: `BufferEntry<${item!.type}>`,
    columns: [
      ...columnsUnder(['element'], 'element', item!),
      { label: 'hasBeenJoined', path: ['hasBeenJoined'], type: 'boolean' },
    ],
  }),
  serializer: ([item]) =>
    wrapping(
      'element',
      variableRecord([
        ['hasBeenJoined', BOOLEAN.serializer],
        ['element', item!],
      ]),
    ),
});
