import { ByteReader } from '../../../io/reader.ts';
import { fromCharCodes } from '../../../io/text.ts';
import { bytesOf } from '../../../io/writer.ts';
import { type DecodeContext, restoreSerializer, type TypeSerializer } from '../../../model/snapshot.ts';
import type { StateKind, StateSchema } from '../../../model/state-schema.ts';
import { keyBytes, valueBytes } from '../../batch-builder.ts';
import { hasKeyLengths, LIST_DELIMITER, withKeyLength, writeKeyLength } from '../../entry-layout.ts';
import { BOUNDS_PER_ENTRY, type EntryBatch, entryCount } from '../../part.ts';
import { type Change, OPERATION } from './log.ts';

// Mirrors the StateChangeApplier of each kind of state, on raw entries.

/** What one key and namespace hold. */
interface Slot {
  readonly key: Uint8Array;
  /** A value, or the pieces of a list. */
  pieces: Uint8Array[];
  /** A map's entries, by their keys' bytes. */
  readonly entries: Map<string, readonly [mapKey: Uint8Array, value: Uint8Array]>;
}

const EMPTY = new Uint8Array(0);

function takeOne(input: ByteReader, serializer: TypeSerializer): Uint8Array {
  const start = input.pos;
  serializer.skip(input);
  return input.bytes.subarray(start, input.pos);
}

function joined(pieces: readonly Uint8Array[], delimiter?: number): Uint8Array {
  if (pieces.length === 1) return pieces[0]!;
  return bytesOf((out) =>
    pieces.forEach((piece, index) => {
      if (index > 0 && delimiter !== undefined) out.u8(delimiter);
      out.copy(piece);
    }),
  );
}

/** One state in one key group, while its changes are applied. */
export class Replay {
  private readonly slots = new Map<string, Slot>();
  private readonly key: TypeSerializer;
  private readonly namespace: TypeSerializer;
  private readonly mapKey: TypeSerializer | undefined;
  private readonly value: TypeSerializer | undefined;

  constructor(
    private readonly kind: StateKind,
    { key, namespace, mapKey, value }: StateSchema,
    decoding: DecodeContext,
  ) {
    this.key = restoreSerializer(key!, decoding);
    this.namespace = restoreSerializer(namespace!, decoding);
    this.mapKey = mapKey && restoreSerializer(mapKey, decoding);
    this.value = value && restoreSerializer(value, decoding);
  }

  private slot(key: Uint8Array): Slot {
    const id = fromCharCodes(key);
    if (!this.slots.has(id)) this.slots.set(id, { key, pieces: [], entries: new Map() });
    return this.slots.get(id)!;
  }

  private scope(key: Uint8Array, namespace: Uint8Array): Slot {
    return this.slot(
      bytesOf((out) => {
        for (const part of [key, namespace]) {
          out.copy(part);
          if (hasKeyLengths(this.key, this.namespace)) writeKeyLength(out, part.length);
        }
      }),
    );
  }

  /** Takes in materialized entries. */
  load(batch: EntryBatch): void {
    const pair = [this.key, this.namespace] as const;
    const scope = hasKeyLengths(...pair) ? pair.map(withKeyLength) : pair;
    const { input, bounds } = batch;
    for (let index = 0; index < entryCount(batch); index++) {
      const [key, value] = [keyBytes(batch, index), valueBytes(batch, index)];
      if (this.kind !== 'map') {
        this.slot(key).pieces = [value];
        continue;
      }
      input.pos = bounds[index * BOUNDS_PER_ENTRY]!;
      input.end = input.pos + key.length;
      for (const part of scope) part.skip(input);
      const mapKey = input.take(input.remaining);
      this.slot(key.subarray(0, key.length - mapKey.length)).entries.set(fromCharCodes(mapKey), [mapKey, value]);
    }
  }

  apply({ operation, window, start, end }: Change): void {
    const input = new ByteReader(window.bytes, window.origin, start, end);
    const isKnown = this.kind === 'timer' ? this.applyToTimers(operation, input) : this.applyToScope(operation, input);
    if (!isKnown)
      throw input.error('unsupported', `operation ${operation} on a ${this.kind} state is not known`, start);
    input.expectEnd('a change');
  }

  private applyToTimers(operation: number, input: ByteReader): boolean {
    const adds = operation === OPERATION.addElement;
    if (!adds && operation !== OPERATION.removeElement) return false;
    for (let left = adds ? input.count() : 1; left > 0; left--) {
      const start = input.skip(8);
      this.key.skip(input);
      this.namespace.skip(input);
      this.slot(input.bytes.subarray(start, input.pos)).pieces = adds ? [EMPTY] : [];
    }
    return true;
  }

  private applyToScope(operation: number, input: ByteReader): boolean {
    const key = takeOne(input, this.key);
    const slot = this.scope(key, takeOne(input, this.namespace));
    if (operation === OPERATION.clear) {
      slot.pieces = [];
      slot.entries.clear();
      return true;
    }
    if (this.kind === 'list') return this.applyToList(operation, input, key, slot);
    if (this.kind === 'map') return this.applyToMap(operation, input, slot);
    slot.pieces = [input.take(input.remaining)];
    return operation === OPERATION.set || operation === OPERATION.setInternal;
  }

  private applyToList(operation: number, input: ByteReader, key: Uint8Array, slot: Slot): boolean {
    const elements = (): Uint8Array[] => input.list(() => takeOne(input, this.value!));
    switch (operation) {
      case OPERATION.set:
      case OPERATION.setInternal:
        slot.pieces = elements();
        return true;
      case OPERATION.add:
        for (const element of elements()) slot.pieces.push(element);
        return true;
      case OPERATION.addElement:
        slot.pieces.push(input.take(input.remaining));
        return true;
      case OPERATION.mergeNamespaces: {
        const target = this.scope(key, takeOne(input, this.namespace));
        const moved = input.list(() => this.scope(key, takeOne(input, this.namespace)).pieces.splice(0));
        target.pieces = [target.pieces, ...moved].flat();
        return true;
      }
      default:
        return false;
    }
  }

  private applyToMap(operation: number, input: ByteReader, { entries }: Slot): boolean {
    const put = (mapKey: Uint8Array, value: Uint8Array): unknown => entries.set(fromCharCodes(mapKey), [mapKey, value]);
    switch (operation) {
      case OPERATION.add:
        input.list(() => {
          const [mapKey, flag] = [takeOne(input, this.mapKey!), input.pos];
          if (!input.boolean()) this.value!.skip(input);
          return put(mapKey, input.bytes.subarray(flag, input.pos));
        });
        return true;
      case OPERATION.addElement:
      case OPERATION.putElement:
        put(takeOne(input, this.mapKey!), joined([Uint8Array.of(0), input.take(input.remaining)]));
        return true;
      case OPERATION.removeElement:
        entries.delete(fromCharCodes(takeOne(input, this.mapKey!)));
        return true;
      default:
        return false;
    }
  }

  *rawEntries(): Generator<readonly [key: Uint8Array, value: Uint8Array]> {
    for (const { key, pieces, entries } of this.slots.values()) {
      if (pieces.length > 0) yield [key, joined(pieces, LIST_DELIMITER)];
      for (const [mapKey, value] of entries.values()) yield [joined([key, mapKey]), value];
    }
  }
}
