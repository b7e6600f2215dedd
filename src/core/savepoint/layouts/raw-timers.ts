import { SourceCursor } from '../../io/cursor.ts';
import type { ByteReader } from '../../io/reader.ts';
import { type ByteSource, readRange } from '../../io/source.ts';
import { sameSnapshot, TOO_OLD } from '../../families/shared/envelope.ts';
import { TIMER } from '../../families/basic/timer.ts';
import { Undecodable } from '../../model/undecodable.ts';
import type { KeyGroupsHandle } from '../metadata/keyed-handle.ts';
import { type EntryBatch, type EntryQuery, type ReaderContext, type StateReader, wantedKeyGroups } from '../part.ts';
import { BACKEND_TYPE, ROLE, schemaOf, type StateInfo } from '../state-info.ts';
import { groupEnds } from './canonical.ts';
import { type EntryReader, timerReader } from './unframed-entries.ts';
import { UnframedGroupReader } from './unframed-group.ts';

// Mirrors InternalTimerServiceSerializationProxy. Every key group declares each timer service anew, and follows it
// with the service's event-time and processing-time timers.
const MAGIC = 0xf1cd859f | 0;
const VERSION = 2;
const QUEUE_PREFIXES = ['_timer_state/event_', '_timer_state/processing_'];

interface Span {
  readonly start: number;
  readonly end: number;
}

/** Unlike managed state, this has no header, so 0 is an offset like any other and -1 marks an absent group. */
function spansOf({ offsets }: KeyGroupsHandle, source: ByteSource): (Span | undefined)[] {
  const ends = groupEnds(offsets, source);
  const second = offsets.reduce((least, offset) => (offset > 0 ? Math.min(least, offset) : least), source.size);
  return offsets.map((start, index) => (start < 0 ? undefined : { start, end: start === 0 ? second : ends[index]! }));
}

function readServiceCount(input: ByteReader): number {
  input.expectI32(MAGIC, 'the mark of timers');
  const version = input.i32();
  if (version !== VERSION)
    throw input.error('unsupported', version === 1 ? TOO_OLD : `version ${version} of timers is not known`);
  return input.count();
}

/** The two states that a managed snapshot has for the service declared here. */
function readService(input: ByteReader, { registry }: ReaderContext): StateInfo[] {
  const name = input.utf();
  const timer = TIMER.create([registry.read(input), registry.read(input)]);
  return QUEUE_PREFIXES.map((prefix) => ({
    name: prefix + name,
    kind: 'timer',
    backendType: BACKEND_TYPE.timerQueue,
    options: new Map(),
    serializers: new Map([[ROLE.value, timer]]),
  }));
}

function readerOf(info: StateInfo, { decoding }: ReaderContext): EntryReader {
  return timerReader(info, schemaOf(info, undefined), decoding, true);
}

/** All groups declare the same services, but one can only be reached past the timers of those before it. */
async function readDeclarations(
  source: ByteSource,
  { start, end }: Span,
  context: ReaderContext,
): Promise<StateInfo[]> {
  const cursor = new SourceCursor(source);
  cursor.seek(start, end);
  const states: StateInfo[] = [];
  for (let left = await cursor.parse(readServiceCount); left > 0; left--) {
    const queues = await cursor.parse((input) => readService(input, context));
    states.push(...queues);
    for (const queue of left > 1 ? queues : []) {
      const skipping = new UnframedGroupReader(states, cursor, { states: new Set() });
      const entries = skipping.entries(cursor, 0, readerOf(queue, context));
      let step = await entries.next();
      while (!step.done) step = await entries.next();
      if (!step.value)
        throw new Undecodable(`The keys of ${queue.name} cannot be decoded, and hide the timers after them.`);
    }
  }
  return states;
}

/** Gives no part for raw keyed state that is an operator's own bytes, or that declares no timers. */
export async function rawTimersPart(
  handle: KeyGroupsHandle,
  source: ByteSource,
  context: ReaderContext,
): Promise<StateReader | undefined> {
  const { keyGroups } = handle;
  const spans = spansOf(handle, source);
  const sizeOf = ({ start, end }: Span): number => end - start;
  const [smallest] = spans.filter((span) => span !== undefined).sort((left, right) => sizeOf(left) - sizeOf(right));
  if (!smallest || sizeOf(smallest) < 4 || (await readRange(source, smallest.start, 4)).i32() !== MAGIC)
    return undefined;
  const states = await readDeclarations(source, smallest, context);
  if (states.length === 0) return undefined;

  function declaredState(input: ByteReader): number {
    const start = input.pos;
    const [{ name, serializers }] = readService(input, context) as [StateInfo];
    const state = states.findIndex((known) => known.name === name);
    if (state >= 0 && sameSnapshot(states[state]!.serializers.get(ROLE.value)!, serializers.get(ROLE.value)!))
      return state;
    throw input.error('bad-value', `the key groups differ in how they declare ${name}`, start);
  }

  async function* read(query: EntryQuery = {}): AsyncGenerator<EntryBatch> {
    const cursor = new SourceCursor(source);
    const group = new UnframedGroupReader(states, cursor, query);
    const readers = states.map((info) => readerOf(info, context));

    async function* services(): AsyncGenerator<EntryBatch> {
      for (let left = await cursor.parse(readServiceCount); left > 0; left--) {
        const eventTime = await cursor.parse(declaredState);
        for (const state of [eventTime, eventTime + 1]) {
          if (!group.unseen.delete(state)) throw cursor.input.error('bad-value', `${states[state]!.name} comes twice`);
          if (!(yield* group.entries(cursor, state, readers[state]!))) return yield* group.lostAfter(state);
        }
      }
      if (cursor.remaining > 0) throw cursor.input.error('bad-length', 'bytes are left over after the timers');
    }

    const [first, end] = wantedKeyGroups(keyGroups, query);
    for (let keyGroup = group.firstKeyGroup ?? first; keyGroup < end; keyGroup++) {
      const span = spans[keyGroup - keyGroups.first];
      if (!span) continue;
      cursor.seek(span.start, span.end);
      group.begin(keyGroup);
      yield* services();
      yield* group.finish(span.end);
    }
  }

  const { key } = schemaOf(states[0]!, undefined);
  return { snappy: false, key, states, layout: 'raw-timers', size: source.size, keyGroups, read };
}
