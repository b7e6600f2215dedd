import { defineComposite } from '../shared/composite.ts';
import { columnsUnder, counted, flagged, record, wrapping } from '../shared/layouts.ts';
import { EPOCH_MILLIS, INT } from '../basic/primitives.ts';
import { defineSimple } from '../shared/simple.ts';
import { STRING } from '../basic/string.ts';
import type { SnapshotFamily, TypeSerializer } from '../../model/snapshot.ts';
import { addedPart, variableRecord } from '../basic/shapes.ts';

const NFA = 'org.apache.flink.cep.nfa';
const BUFFER = `${NFA}.sharedbuffer`;

const lockable = (element: TypeSerializer): TypeSerializer =>
  wrapping(
    'element',
    variableRecord([
      ['refCounter', INT.serializer],
      ['element', element],
    ]),
  );

export const EVENT_ID = defineSimple({
  className: `${BUFFER}.EventId$EventIdSerializer$EventIdSerializerSnapshot`,
  type: 'EventId',
  serializer: record([
    ['id', INT.serializer],
    ['timestamp', EPOCH_MILLIS],
  ]),
});

export const DEWEY_NUMBER = defineSimple({
  className: `${NFA}.DeweyNumber$DeweyNumberSerializer$DeweyNumberSerializerSnapshot`,
  type: 'DeweyNumber',
  serializer: counted(INT.serializer),
});

export const NODE_ID = defineComposite({
  className: `${BUFFER}.NodeId$NodeIdSerializer$NodeIdSerializerSnapshot`,
  outerVersion: 1,
  labels: ['eventId'],
  describe: () => ({ type: 'NodeId' }),
  serializer: ([eventId]) =>
    flagged(
      record([
        ['eventId', eventId!],
        ['pageName', STRING.serializer],
      ]),
      false,
    ),
});

export const LOCKABLE = defineComposite({
  className: `${BUFFER}.LockableTypeSerializerSnapshot`,
  outerVersion: 1,
  labels: ['element'],
  describe: ([item]) => ({
    type: `Lockable<${item!.type}>`,
    columns: [
      ...columnsUnder(['element'], 'element', item!),
      { label: 'refCounter', path: ['refCounter'], type: 'int' },
    ],
  }),
  serializer: ([item]) => lockable(item!),
});

export const EDGE = defineComposite({
  className: `${BUFFER}.SharedBufferEdge$SharedBufferEdgeSerializer$SharedBufferEdgeSerializerSnapshot`,
  outerVersion: 1,
  labels: ['target', 'deweyNumber'],
  describe: () => ({ type: 'SharedBufferEdge' }),
  serializer: ([target, deweyNumber]) =>
    variableRecord([
      ['target', target!],
      ['deweyNumber', deweyNumber!],
    ]),
});

/** Before Flink 1.13, edges had no reference counts. */
export const OLD_NODE = defineComposite({
  className: `${BUFFER}.SharedBufferNode$SharedBufferNodeSerializer$SharedBufferNodeSerializerSnapshot`,
  outerVersion: 1,
  labels: ['edges'],
  describe: () => ({ type: 'SharedBufferNode' }),
  serializer: ([edges]) => variableRecord([['edges', edges!]]),
});

export const NODE = defineComposite({
  className: `${BUFFER}.SharedBufferNodeSerializerSnapshotV2`,
  outerVersion: 1,
  labels: ['edge'],
  parts: 'items',
  describe: () => ({ type: 'SharedBufferNode' }),
  serializer: ([edge]) => variableRecord([['edges', counted(lockable(edge!))]]),
});

/** The outer data tells whether a match has the time of its previous event, as it does from Flink 1.16. */
export const NFA_STATE = defineComposite<boolean>({
  className: `${NFA}.NFAStateSerializerSnapshot`,
  outerVersion: 2,
  outer: addedPart(2, 2),
  labels: ['version', 'previousBufferEntry', 'startEventId'],
  describe: () => ({
    type: 'NFAState',
    columns: ['partialMatches', 'completedMatches'].map((label) => ({
      label,
      path: [label],
      type: 'List<ComputationState>',
    })),
  }),
  serializer([version, nodeId, eventId], hasPreviousTimestamp) {
    const matches = counted(
      record([
        ['currentStateName', STRING.serializer],
        ['previousBufferEntry', nodeId!],
        ['version', version!],
        ['startTimestamp', EPOCH_MILLIS],
        ...(hasPreviousTimestamp ? [['previousTimestamp', EPOCH_MILLIS] as const] : []),
        ['startEventId', flagged(eventId!, false)],
      ]),
    );
    return record([
      ['partialMatches', matches],
      ['completedMatches', matches],
    ]);
  },
});

export const CEP_FAMILIES: readonly SnapshotFamily[] = [
  EVENT_ID,
  DEWEY_NUMBER,
  NODE_ID,
  LOCKABLE,
  EDGE,
  OLD_NODE,
  NODE,
  NFA_STATE,
];
