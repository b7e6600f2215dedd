import { ARRAY_LIST, LIST, MAP, SET } from '../../families/basic/collections.ts';
import { NULLABLE } from '../../families/basic/nullable.ts';
import { BOOLEAN, BYTE, DOUBLE, FLOAT, INT, LONG, SHORT } from '../../families/basic/primitives.ts';
import { STRING } from '../../families/basic/string.ts';
import { TTL } from '../../families/basic/ttl.ts';
import { TUPLE } from '../../families/basic/tuple.ts';
import { TIME_WINDOW, VOID_NAMESPACE } from '../../families/basic/windows.ts';
import { FormatError, ValueError } from '../../io/errors.ts';
import { type DecodeContext, type TypeSerializerSnapshot, walkSnapshots } from '../../model/snapshot.ts';
import { Undecodable } from '../../model/undecodable.ts';
import { isArray, isRaw, rawReason, type Value, type ValueObject } from '../../model/value.ts';
import { BOUNDS_PER_ENTRY, type EntryBatch } from '../../savepoint/part.ts';
import type { State } from '../../savepoint/savepoint.ts';
import type { EntryTest, LocatedEntry } from './filter.ts';

/** Their values are numbers, booleans, or strings whose ASCII letters are stored as themselves. */
const LITERAL = new Set(
  [STRING, BOOLEAN, BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, TIME_WINDOW, VOID_NAMESPACE]
    .map(({ className }) => className)
    .concat([LIST, ARRAY_LIST, SET, MAP, TUPLE, NULLABLE, TTL].map(({ className }) => className)),
);
const SCALAR_WORDS = ['true', 'false', 'NaN', '-Infinity'];
const ASCII = /^[ -~]+$/;
const IN_A_NUMBER = /^[\d.e+-]*$/i;

/** Whether every match in these values stands in their bytes letter for letter. Names of classes and constants do not. */
function isLiteral(snapshot: TypeSerializerSnapshot, pattern: RegExp): boolean {
  return snapshot.ownWords?.every((word) => !pattern.test(word)) ?? LITERAL.has(snapshot.className);
}

/** Horspool's search for an ASCII text in any case. No JavaScript engine has one for bytes. */
function byteSearch(text: string): (bytes: Uint8Array, start: number, end: number) => boolean {
  const [lower, upper] = [text.toLowerCase(), text.toUpperCase()].map((one) => new TextEncoder().encode(one)) as [
    Uint8Array,
    Uint8Array,
  ];
  const last = text.length - 1;
  const shifts = new Int32Array(256).fill(text.length);
  for (let at = 0; at < last; at++) shifts[lower[at]!] = shifts[upper[at]!] = last - at;
  return (bytes, start, end) => {
    for (let tail = start + last; tail < end; tail += shifts[bytes[tail]!]!) {
      let at = last;
      for (let byte = tail; at >= 0 && (bytes[byte] === lower[at] || bytes[byte] === upper[at]); byte--) at--;
      if (at < 0) return true;
    }
    return false;
  };
}

function inBytes(text: string): (batch: EntryBatch, index: number) => boolean {
  const search = byteSearch(text);
  return ({ input: { bytes }, bounds }, index) => {
    const at = index * BOUNDS_PER_ENTRY;
    return search(bytes, bounds[at + 2]!, bounds[at + 3]!) || search(bytes, bounds[at]!, bounds[at + 1]!);
  };
}

function isDecodable({ codec, batch: { input, bounds, unsplit }, index }: LocatedEntry): boolean {
  if (unsplit !== undefined) return false;
  input.pos = bounds[index * BOUNDS_PER_ENTRY + 2]!;
  input.end = bounds[index * BOUNDS_PER_ENTRY + 3]!;
  try {
    codec.valueSerializer?.skip(input);
    return true;
  } catch (error) {
    if (error instanceof Undecodable || error instanceof FormatError) return false;
    throw error;
  }
}

/** Whether a text is in any key or value, in any case. Where the bytes can tell, only entries that hold it are decoded. */
export function textPredicate(text: string, { views }: State, decoding: DecodeContext): EntryTest {
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i');
  const mayBeInNumber = IN_A_NUMBER.test(text);
  function mentions(value: Value): boolean {
    if (typeof value === 'string') return value.length >= text.length && pattern.test(value);
    // Printing a number takes longer than decoding it.
    if (typeof value !== 'object') return (mayBeInNumber || typeof value === 'boolean') && pattern.test(String(value));
    if (value === null || isRaw(value)) return false;
    if (isArray(value)) return value.some(mentions);
    for (const name in value) if (mentions(value[name]!)) return true;
    return false;
  }
  const decoded: EntryTest = ({ codec, batch, index }) => {
    const entry = codec.decode(batch, index) as unknown as ValueObject;
    if (mentions(entry)) return true;
    const reason = rawReason(entry);
    if (reason !== undefined) throw new ValueError(`the text may be in bytes that are not decoded. ${reason}`);
    return false;
  };

  const roots = new Set(views.flatMap(({ schema }) => Object.values(schema).filter((root) => root !== undefined)));
  const bytesTell =
    ASCII.test(text) &&
    !mayBeInNumber &&
    !SCALAR_WORDS.some((word) => pattern.test(word)) &&
    // With the old classes, a value may be of a subclass that no snapshot shows.
    !decoding.snapshotOfClass &&
    [...roots].every((root) => [...walkSnapshots(root)].every((snapshot) => isLiteral(snapshot, pattern)));
  if (!bytesTell) return decoded;
  const mayHold = inBytes(text);
  // A subclass that no snapshot names may hold the text in any form.
  const mayHide = [...roots].some((root) =>
    [...walkSnapshots(root)].some(({ subclasses }) => subclasses !== undefined),
  );
  return (entry) => (mayHold(entry.batch, entry.index) || (mayHide && !isDecodable(entry))) && decoded(entry);
}
