import type { ByteReader } from '../io/reader.ts';
import { MAP } from '../families/basic/collections.ts';
import {
  type DecodeContext,
  type RestoreContext,
  type TypeSerializer,
  type TypeSerializerSnapshot as Snapshot,
  walkSnapshots,
} from '../model/snapshot.ts';
import { isObject, toJson, type Value } from '../model/value.ts';
import { classLoss } from '../families/evolution/loss.ts';
import type { CompareContext, Place } from '../families/evolution/compare-context.ts';

export const KEYS_MERGE =
  'Map keys that differ only in the removed fields become equal, and all but one of their entries are lost.';

/** Reads values without the fields that are `lost`. */
export function withoutLost(lost: ReadonlyMap<Snapshot, readonly string[]>, decoding: DecodeContext): RestoreContext {
  const context: RestoreContext = {
    ...decoding,
    part: (serializer) => serializer,
    nested(snapshot): TypeSerializer {
      const serializer = snapshot.restoreSerializer(context);
      const fields = lost.get(snapshot);
      if (!fields) return serializer;
      const read = (input: ByteReader): Value => {
        const value = serializer.read(input);
        return isObject(value)
          ? Object.fromEntries(Object.entries(value).filter(([field]) => !fields.includes(field)))
          : value;
      };
      return { ...serializer, read };
    },
  };
  return context;
}

/** For a Map within a value, once its keys were compared. Flink reads it into a HashMap of the new keys. */
export function noteMergedKeys(context: CompareContext, old: Snapshot, { path, discarded }: Place): void {
  if (!MAP.is(old) || discarded) return;
  const inKey = new Set(walkSnapshots(old.nested[0]!));
  const lost = new Map([...context.lost].filter(([holder]) => inKey.has(holder)));
  const [first] = lost.keys();
  if (!first) return;
  const offenders = context.entriesWhere(old, [JSON.stringify([...lost.values()])], () => {
    const serializer = withoutLost(lost, context.decoding).nested(old);
    return (input) => {
      const pairs = serializer.read(input) as readonly (readonly [Value, Value])[];
      return new Set(pairs.map(([key]) => toJson(key))).size < pairs.length;
    };
  });
  const loss = classLoss('map-keys-merge', first.userClass!);
  if (offenders?.count !== 0)
    context.add({ code: 'map-keys-merge', severity: 'warning', path, message: KEYS_MERGE, offenders, loss });
}
