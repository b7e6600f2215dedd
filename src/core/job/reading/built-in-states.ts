import { type Fact, known } from '../../model/job-declaration.ts';
import { BYTE_ARRAY } from '../../families/basic/arrays.ts';
import { LIST } from '../../families/basic/collections.ts';
import {
  DEWEY_NUMBER,
  EDGE,
  EVENT_ID,
  LOCKABLE,
  NFA_STATE,
  NODE,
  NODE_ID,
  OLD_NODE,
} from '../../families/operators/cep.ts';
import { INTERVAL_JOIN_ENTRY } from '../../families/operators/joins.ts';
import { STREAM_ELEMENT } from '../../families/operators/stream-element.ts';
import { INT, LONG } from '../../families/basic/primitives.ts';
import { STRING } from '../../families/basic/string.ts';
import { TUPLE } from '../../families/basic/tuple.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import { whenKnown } from './flink-objects.ts';
import type { BuiltInState } from './transformation.ts';

// The states that Flink's own operators declare, under the names in their source.

type Serializer = Fact<Snapshot>;

export const TUPLE_2 = 'org.apache.flink.api.java.tuple.Tuple2';

const wrapped = (inner: Serializer, wrap: (snapshot: Snapshot) => Snapshot): Serializer =>
  whenKnown([inner], ([snapshot]) => wrap(snapshot!));

export const streamElements = (records: Serializer): Serializer =>
  wrapped(records, (each) => STREAM_ELEMENT.create([each]));

/** Mirrors InternalTimeServiceManagerImpl: a timer service has a queue for each kind of time. */
export function timers(service: string, namespace?: Serializer): BuiltInState[] {
  return ['processing', 'event'].map((time) => ({ name: `_timer_state/${time}_${service}`, kind: 'timer', namespace }));
}

export const userTimers = (): BuiltInState[] => timers('user-timers');

/** What a connector writes with a `SimpleVersionedSerializer`. */
export const rawList = (name: string, isLazy?: boolean): BuiltInState => ({
  name,
  kind: 'operator-list',
  value: known(BYTE_ARRAY),
  isLazy,
});

export const COMMITTER_STATE = 'streaming_committer_raw_states';

export const mergingWindows = (window: Serializer): BuiltInState => ({
  name: 'merging-window-set',
  kind: 'list',
  value: wrapped(window, (each) => TUPLE.create([each, each], TUPLE_2)),
});

export function intervalJoinStates(left: Serializer, right: Serializer): BuiltInState[] {
  const buffer = (name: string, records: Serializer): BuiltInState => ({
    name,
    kind: 'map',
    mapKey: known(LONG),
    value: wrapped(records, (each) => LIST.create([INTERVAL_JOIN_ENTRY.create([each])])),
  });
  return [buffer('LEFT_BUFFER', left), buffer('RIGHT_BUFFER', right), ...timers('CLEANUP_TIMER', known(STRING))];
}

/** Those of CepOperator and of its SharedBuffer. */
export function patternStates(events: Serializer, flinkMajor: number): BuiltInState[] {
  const nodeId = NODE_ID.create([EVENT_ID]);
  const edge = EDGE.create([nodeId, DEWEY_NUMBER]);
  const oldNodes = LOCKABLE.create([OLD_NODE.create([LIST.create([edge])])]);
  const map = (name: string, mapKey: Snapshot, value: Serializer): BuiltInState => ({
    name,
    kind: 'map',
    mapKey: known(mapKey),
    value,
  });
  return [
    { name: 'nfaStateName', kind: 'value', value: known(NFA_STATE.create([DEWEY_NUMBER, nodeId, EVENT_ID], true)) },
    map(
      'sharedBuffer-events',
      EVENT_ID,
      wrapped(events, (each) => LOCKABLE.create([each])),
    ),
    map('sharedBuffer-entries-with-lockable-edges', nodeId, known(LOCKABLE.create([NODE.create([edge])]))),
    // On a restore, Flink 1 takes over what older versions stored.
    ...(flinkMajor === 1 ? [{ ...map('sharedBuffer-entries', nodeId, known(oldNodes)), isLazy: true }] : []),
    map('sharedBuffer-events-count', LONG, known(INT)),
    map(
      'eventQueuesStateName',
      LONG,
      wrapped(events, (each) => LIST.create([each])),
    ),
    ...timers('watermark-callbacks'),
  ];
}
