import { TIMER_TIMESTAMP } from '../families/basic/timer.ts';
import { VOID_NAMESPACE } from '../families/basic/windows.ts';
import { record } from '../families/shared/layouts.ts';
import { FormatError } from '../io/errors.ts';
import type { ByteReader } from '../io/reader.ts';
import type { ByteWriter } from '../io/writer.ts';
import type { Entry, EntryKey } from '../model/entry.ts';
import { type DecodeContext, plainContext, type RestoreContext, type TypeSerializer } from '../model/snapshot.ts';
import { isKeyed, type StateKind, type StateSchema } from '../model/state-schema.ts';
import { salvage, Undecodable } from '../model/undecodable.ts';
import { isRaw, rawValue, type Value, type ValueObject } from '../model/value.ts';
import { hasKeyLengths, valueLayout, withKeyLength } from './entry-layout.ts';
import { BOUNDS_PER_ENTRY, type EntryBatch } from './part.ts';

/** Reads a value that must fill the bytes from `start` to `end`. What cannot be decoded comes back raw, with the reason. */
export function readBounded(serializer: TypeSerializer, input: ByteReader, start: number, end: number): Value {
  input.pos = start;
  input.end = end;
  try {
    const value = serializer.read(input);
    input.expectEnd('the value');
    return value;
  } catch (error) {
    input.end = end;
    if (error instanceof Undecodable) return salvage(error, serializer, input, start);
    if (error instanceof FormatError) return rawValue(input.bytes.subarray(start, end), error.message);
    throw error;
  }
}

/** The named parts of a raw key, in their order. */
export function keyParts(kind: StateKind, schema: StateSchema, context: RestoreContext): [string, TypeSerializer][] {
  const parts: [string, TypeSerializer][] =
    kind === 'timer' ? [['value', context.part(TIMER_TIMESTAMP, 'long', 'timestamp')]] : [];
  if (schema.key && schema.namespace) {
    const pair = [context.nested(schema.key, 'key'), context.nested(schema.namespace, 'namespace')] as const;
    const [key, namespace] = kind !== 'timer' && hasKeyLengths(...pair) ? pair.map(withKeyLength) : pair;
    parts.push(['key', key!], ['namespace', namespace!]);
  }
  if (schema.mapKey) parts.push(['mapKey', context.nested(schema.mapKey, 'mapKey')]);
  return parts;
}

/** Decodes and encodes the raw entries of one state. */
export class EntryCodec {
  /** Of a whole raw key, as an object with the members of `keyParts`. */
  readonly keySerializer: TypeSerializer;
  /** Of a whole raw value. Timers have none. */
  readonly valueSerializer: TypeSerializer | undefined;
  private readonly hidesNamespace: boolean;

  /** Give a tracer's context in place of plain knowledge to learn where each part lies. */
  constructor(
    readonly kind: StateKind,
    readonly schema: StateSchema,
    decoding: DecodeContext | RestoreContext,
  ) {
    const context = 'nested' in decoding ? decoding : plainContext(decoding);
    this.keySerializer = record(keyParts(kind, schema, context));
    this.valueSerializer =
      schema.value && valueLayout(kind, context.nested(schema.value, kind === 'list' ? undefined : ''));
    this.hidesNamespace = schema.namespace?.className === VOID_NAMESPACE.className;
  }

  /** For a timer, this has its `value` too. */
  key({ input, bounds, unsplit, needsClass }: EntryBatch, index: number): EntryKey & Partial<Entry> {
    const at = index * BOUNDS_PER_ENTRY;
    const parts =
      unsplit === undefined
        ? (readBounded(this.keySerializer, input, bounds[at]!, bounds[at + 1]!) as ValueObject)
        : rawValue(new Uint8Array(0), unsplit, needsClass);
    if (isRaw(parts)) return isKeyed(this.kind) ? { key: parts } : this.kind === 'broadcast' ? { mapKey: parts } : {};
    if (!this.hidesNamespace) return parts;
    const { value, key, mapKey } = parts as Record<keyof Entry, Value>;
    if (this.kind === 'timer') return { value, key };
    return this.schema.mapKey ? { key, mapKey } : { key };
  }

  value({ input, bounds, unsplit, needsClass }: EntryBatch, index: number): Value | undefined {
    const at = index * BOUNDS_PER_ENTRY;
    if (unsplit !== undefined)
      return rawValue(input.bytes.subarray(bounds[at + 2], bounds[at + 3]), unsplit, needsClass);
    return this.valueSerializer && readBounded(this.valueSerializer, input, bounds[at + 2]!, bounds[at + 3]!);
  }

  decode(batch: EntryBatch, index: number): Entry {
    const entry: EntryKey & { value?: Value } = this.key(batch, index);
    const value = this.value(batch, index);
    entry.value = value === undefined ? (entry.value ?? entry.key ?? null) : value;
    return entry as Entry;
  }

  /** Writes the raw key of an entry. Throws `ValueError`. */
  writeKey(out: ByteWriter, entry: EntryKey & Partial<Entry>): void {
    this.keySerializer.write(out, entry as ValueObject);
  }
}
