import { defineComposite } from '../shared/composite.ts';
import { counted, flagged, record } from '../shared/layouts.ts';
import { LONG } from '../basic/primitives.ts';
import { addedPart } from '../basic/shapes.ts';

const SINK = 'org.apache.flink.streaming.api.functions.sink';

/** The outer data tells whether the open transaction may be absent. Flink 2.0 moved the class to `legacy`. */
export const TWO_PHASE_COMMIT_FAMILIES = [SINK, `${SINK}.legacy`].map((inPackage) =>
  defineComposite<boolean>({
    className: `${inPackage}.TwoPhaseCommitSinkFunction$StateSerializerSnapshot`,
    outerVersion: 4,
    outer: addedPart(3, 4),
    labels: ['transaction', 'context'],
    describe: ([transaction, context]) => ({
      type: `TwoPhaseCommitState<${transaction!.type}, ${context!.type}>`,
      columns: [
        { label: 'pending', path: ['pending'], type: transaction!.type },
        { label: 'pendingCommit', path: ['pendingCommit'], type: `List<${transaction!.type}>` },
        { label: 'context', path: ['context'], type: context!.type },
      ],
    }),
    serializer([transaction, context], mayBeAbsent) {
      const holder = record([
        ['transaction', transaction!],
        ['startTime', LONG.serializer],
      ]);
      return record([
        ['pending', mayBeAbsent ? flagged(holder, false) : holder],
        ['pendingCommit', counted(holder)],
        ['context', flagged(context!, false)],
      ]);
    },
  }),
);
