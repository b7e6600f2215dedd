import { defineComposite } from '../shared/composite.ts';
import { countedPairs, flagged } from '../shared/layouts.ts';
import { defineWrapper } from '../operators/wrappers.ts';
import { oneByte } from '../basic/primitives.ts';
import { defineSimple } from '../shared/simple.ts';
import type { SnapshotFamily } from '../../model/snapshot.ts';

const DATA_VIEW = 'org.apache.flink.table.dataview';

/** The views that aggregate functions keep in their accumulators. */
export const DATA_VIEW_FAMILIES: readonly SnapshotFamily[] = [
  defineWrapper(`${DATA_VIEW}.ListViewSerializerSnapshot`, 'ListView'),
  defineWrapper(`${DATA_VIEW}.MapViewSerializerSnapshot`, 'MapView'),
  defineComposite({
    className: `${DATA_VIEW}.NullAwareMapSerializerSnapshot`,
    outerVersion: 1,
    labels: ['key', 'value'],
    describe: ([key, value]) => ({ type: `Map<${key!.type}, ${value!.type}>` }),
    serializer: ([key, value]) => countedPairs(flagged(key!), flagged(value!)),
  }),
  // It stands in the accumulator for a view whose contents are a state of their own.
  defineSimple({
    className: `${DATA_VIEW}.NullSerializer$NullSerializerSnapshot`,
    type: 'Null',
    serializer: oneByte(null),
  }),
];
