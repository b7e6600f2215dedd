import { defineComposite } from '../shared/composite.ts';
import { asSet, counted, countedPairs, flagged } from '../shared/layouts.ts';

const LIST_CLASS = 'org.apache.flink.api.common.typeutils.base.ListSerializerSnapshot';
const ARRAY_LIST_CLASS = 'org.apache.flink.runtime.state.ArrayListSerializerSnapshot';

export const LIST = defineComposite({
  className: LIST_CLASS,
  accepts: [ARRAY_LIST_CLASS],
  outerVersion: 1,
  labels: ['element'],
  parts: 'items',
  describe: ([item]) => ({ type: `List<${item!.type}>` }),
  serializer: ([item]) => counted(item!),
});

export const ARRAY_LIST = defineComposite({
  className: ARRAY_LIST_CLASS,
  accepts: [LIST_CLASS],
  outerVersion: 1,
  labels: ['element'],
  parts: 'items',
  describe: ([item]) => ({ type: `ArrayList<${item!.type}>` }),
  serializer: ([item]) => counted(item!),
});

export const SET = defineComposite({
  className: 'org.apache.flink.api.common.typeutils.base.SetSerializerSnapshot',
  outerVersion: 1,
  labels: ['element'],
  parts: 'items',
  describe: ([item]) => ({ type: `Set<${item!.type}>` }),
  serializer: ([item]) => asSet(counted(flagged(item!))),
});

export const MAP = defineComposite({
  className: 'org.apache.flink.api.common.typeutils.base.MapSerializerSnapshot',
  outerVersion: 1,
  labels: ['key', 'value'],
  describe: ([key, value]) => ({ type: `Map<${key!.type}, ${value!.type}>` }),
  serializer: ([key, value]) => countedPairs(key!, flagged(value!)),
});
