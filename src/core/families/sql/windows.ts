import { defineComposite } from '../shared/composite.ts';
import { record } from '../shared/layouts.ts';
import { variableRecord } from '../basic/shapes.ts';
import { LONG } from '../basic/primitives.ts';
import { defineSimple } from '../shared/simple.ts';
import type { SnapshotFamily } from '../../model/snapshot.ts';
import { GLOBAL_WINDOW, timeWindow } from '../basic/windows.ts';
import { TYPE_UTILS } from './row-data.ts';

const WINDOWS = 'org.apache.flink.table.runtime.operators.window';

export const SQL_WINDOW_FAMILIES: readonly SnapshotFamily[] = [
  timeWindow(WINDOWS),
  defineSimple({
    className: `${WINDOWS}.CountWindow$Serializer$CountWindowSerializerSnapshot`,
    type: 'CountWindow',
    serializer: record([['id', LONG.serializer]]),
  }),
  defineSimple({
    className: `${WINDOWS}.GlobalWindow$Serializer$GlobalWindowSerializerSnapshot`,
    type: 'GlobalWindow',
    serializer: GLOBAL_WINDOW.serializer,
  }),
  defineComposite({
    className: `${TYPE_UTILS}.WindowKeySerializer$WindowKeySerializerSnapshot`,
    outerVersion: 1,
    labels: ['key'],
    describe: ([key]) => ({ type: `WindowKey<${key!.type}>`, family: 'sql' }),
    serializer: ([key]) =>
      variableRecord([
        ['window', LONG.serializer],
        ['key', key!],
      ]),
  }),
];
