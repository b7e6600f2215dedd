import { ARRAY_LIST, LIST } from '../../families/basic/collections.ts';
import type { ByteReader } from '../../io/reader.ts';
import type { ByteWriter } from '../../io/writer.ts';
import { type DecodeContext, restoreSerializer, walkSnapshots } from '../../model/snapshot.ts';
import type { StateSchema } from '../../model/state-schema.ts';
import { Undecodable } from '../../model/undecodable.ts';
import { hasKeyLengths, LIST_DELIMITER, writeKeyLength } from '../entry-layout.ts';
import { ROLE, type StateInfo } from '../state-info.ts';
import type { EntryAssembler } from './entry-assembler.ts';

// Heap snapshots and raw timers store no lengths, so only the serializers find where an entry ends.

/** Steps over one stored entry, and adds the raw entries that it stands for to `batch`, if there is one. */
export type EntryReader = (input: ByteReader, batch: EntryAssembler | undefined) => void;

const TIMESTAMP_BYTES = 8;
const SIGN_BIT = 0x80;

function unreadable({ name }: StateInfo): EntryReader {
  return () => {
    throw new Undecodable(`The serializer of the state ${name} is not known.`);
  };
}

/** `timeLast` is the order of raw keyed state, where the time's sign bit is not flipped either. */
export function timerReader(
  info: StateInfo,
  schema: StateSchema,
  decoding: DecodeContext,
  timeLast: boolean,
): EntryReader {
  if (!schema.key || !schema.namespace) return unreadable(info);
  const key = restoreSerializer(schema.key, decoding);
  const namespace = restoreSerializer(schema.namespace, decoding);
  return (input, batch) => {
    let time = timeLast ? 0 : input.skip(TIMESTAMP_BYTES);
    const keyStart = input.pos;
    key.skip(input);
    namespace.skip(input);
    const keyEnd = input.pos;
    if (timeLast) time = input.skip(TIMESTAMP_BYTES);
    if (!batch) return;
    const { out } = batch;
    const start = out.length;
    out.copy(input.bytes, time, time + TIMESTAMP_BYTES);
    if (timeLast) out.bytes[start]! ^= SIGN_BIT;
    out.copy(input.bytes, keyStart, keyEnd);
    batch.add(start, out.length);
  };
}

/** Whether the schema has the types of a list's elements or a map's entries, and not just of the whole. */
export function hasItemTypes(info: StateInfo, { mapKey, value }: StateSchema): boolean {
  if (info.kind === 'map') return mapKey !== undefined;
  if (info.kind !== 'list') return true;
  return [...walkSnapshots(info.serializers.get(ROLE.value)!)].some(
    (outer) => (LIST.is(outer) || ARRAY_LIST.is(outer)) && outer.children[0]!.snapshot === value,
  );
}

/** Mirrors CopyOnWriteStateMapSnapshot: namespace, key, then the state, lists and maps in their own serializers' form. */
export function heapEntryReader(info: StateInfo, schema: StateSchema, decoding: DecodeContext): EntryReader {
  if (info.kind === 'timer') return timerReader(info, schema, decoding, false);
  if (!schema.key || !schema.namespace || !schema.value || !hasItemTypes(info, schema)) return unreadable(info);
  const key = restoreSerializer(schema.key, decoding);
  const namespace = restoreSerializer(schema.namespace, decoding);
  const value = restoreSerializer(schema.value, decoding);
  const mapKey = schema.mapKey && restoreSerializer(schema.mapKey, decoding);
  const withLengths = hasKeyLengths(key, namespace);
  let [namespaceStart, keyStart, keyEnd] = [0, 0, 0];

  function skipKey(input: ByteReader): void {
    namespaceStart = input.pos;
    namespace.skip(input);
    keyStart = input.pos;
    key.skip(input);
    keyEnd = input.pos;
  }

  function writeKey(out: ByteWriter, { bytes }: ByteReader): number {
    const start = out.length;
    out.copy(bytes, keyStart, keyEnd);
    if (withLengths) writeKeyLength(out, keyEnd - keyStart);
    out.copy(bytes, namespaceStart, keyStart);
    if (withLengths) writeKeyLength(out, keyStart - namespaceStart);
    return start;
  }

  const readSingle: EntryReader = (input, batch) => {
    skipKey(input);
    value.skip(input);
    if (!batch) return;
    const start = writeKey(batch.out, input);
    const valueStart = batch.out.length;
    batch.out.copy(input.bytes, keyEnd, input.pos);
    batch.add(start, valueStart);
  };

  // An empty list is no entry, as in Flink's own canonical savepoints.
  const readList: EntryReader = (input, batch) => {
    skipKey(input);
    const count = input.count(value.length === 0 ? 0 : 1);
    if (count === 0) return;
    const start = batch ? writeKey(batch.out, input) : 0;
    const valueStart = batch?.out.length ?? 0;
    for (let index = 0; index < count; index++) {
      const elementStart = input.pos;
      value.skip(input);
      if (index > 0) batch?.out.u8(LIST_DELIMITER);
      batch?.out.copy(input.bytes, elementStart, input.pos);
    }
    batch?.add(start, valueStart);
  };

  const readMap: EntryReader = (input, batch) => {
    skipKey(input);
    for (let left = input.count(); left > 0; left--) {
      const mapKeyStart = input.pos;
      mapKey!.skip(input);
      const flag = input.pos;
      if (!input.boolean()) value.skip(input);
      if (!batch) continue;
      const start = writeKey(batch.out, input);
      batch.out.copy(input.bytes, mapKeyStart, input.pos);
      batch.add(start, batch.out.length - (input.pos - flag));
    }
  };

  return info.kind === 'list' ? readList : info.kind === 'map' ? readMap : readSingle;
}
