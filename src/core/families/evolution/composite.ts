import { ValueError } from '../../io/errors.ts';
import { ByteReader } from '../../io/reader.ts';
import { toBase64 } from '../../io/text.ts';
import { restoreSerializer, type TypeSerializer, type TypeSerializerSnapshot } from '../../model/snapshot.ts';
import { MAP } from '../basic/collections.ts';
import { NULLABLE } from '../basic/nullable.ts';
import { TTL } from '../basic/ttl.ts';
import { CompositeSnapshot } from '../shared/composite.ts';
import { flagged } from '../shared/layouts.ts';
import { copying, splice } from './splice.ts';
import { becomesClass, changesBytes, type MigrationRule, type Transcode, type TranscodeContext } from './transcode.ts';

export function compileOrCopy(
  old: TypeSerializerSnapshot,
  next: TypeSerializerSnapshot,
  context: TranscodeContext,
): Transcode {
  return context.compile(old, next) ?? copying(restoreSerializer(old, context.oldDecoding));
}

/** Decodes with the stored snapshot and encodes with the new one. Only for types that mean the same by a value. */
export function reencode(
  old: TypeSerializerSnapshot,
  next: TypeSerializerSnapshot,
  context: TranscodeContext,
): Transcode {
  const [reader, writer] = [restoreSerializer(old, context.oldDecoding), restoreSerializer(next, context.newDecoding)];
  return (input, out) => writer.write(out, reader.read(input));
}

/** The outer data is the same, or names a class that may differ without a change to the bytes. */
function sameLayout(old: CompositeSnapshot, next: CompositeSnapshot, context: TranscodeContext): boolean {
  if (next.resolveOuter(old) === 'as-is') return true;
  return old.userClass !== undefined && becomesClass(old.userClass, next.userClass, context);
}

/** Any composite whose nested snapshots change. */
export const COMPOSITE_RULE: MigrationRule = {
  applies: (old, next, context) =>
    next instanceof CompositeSnapshot &&
    next.matches(old) &&
    (sameLayout(old, next, context) || next.resolveOuter(old) === 'after-migration'),
  compile(stored, newSnapshot, context) {
    const [old, next] = [stored as CompositeSnapshot, newSnapshot as CompositeSnapshot];
    const { definition } = old;
    const parts = old.nested.map((snapshot, index) => {
      const isItself = definition.parts === 'wrapper' || (TTL.is(stored) && index === 1);
      const within = context.within(
        isItself
          ? { isLast: context.isLast, declared: TTL.is(stored) ? context.declared : undefined }
          : definition.parts === 'items'
            ? {}
            : { field: old.children[index]!.label },
      );
      return {
        stored: restoreSerializer(snapshot, context.oldDecoding),
        transcode: within.compile(snapshot, next.nested[index]!),
      };
    });
    if (sameLayout(old, next, context) && !definition.reencode) {
      const transcode = splice((nested) => definition.serializer(nested, old.outer), parts);
      if (!MAP.is(newSnapshot) || !changesBytes(parts[0]!.transcode)) return transcode;
      const [key, value] = next.nested.map((snapshot) => restoreSerializer(snapshot, context.newDecoding));
      return withDistinctKeys(transcode!, key!, value!);
    }
    if (parts.some(({ transcode }) => changesBytes(transcode)))
      return context.block(`The parts of a ${old.describe().type} cannot be rewritten where it is stored this way.`);
    return sameLayout(old, next, context) ? undefined : reencode(old, next, context);
  },
};

/** A null flag that comes or goes, or whose padding changes. */
export const NULLABLE_RULE: MigrationRule = {
  applies: (old, next, context) => context.convert && (NULLABLE.is(old) || NULLABLE.is(next)),
  compile(old, next, context) {
    const inner = (snapshot: TypeSerializerSnapshot): TypeSerializerSnapshot =>
      NULLABLE.is(snapshot) ? snapshot.nested[0]! : snapshot;
    const transcode = compileOrCopy(inner(old), inner(next), context);
    const [oldPadding, newPadding] = [old, next].map((snapshot) =>
      NULLABLE.is(snapshot) ? snapshot.outer : undefined,
    );
    return (input, out) => {
      const isNull = oldPadding !== undefined && input.boolean();
      if (isNull && newPadding === undefined) throw new ValueError(`null is not a ${next.describe().type}`);
      if (newPadding !== undefined) out.boolean(isNull);
      if (!isNull) return transcode(input, out);
      input.skip(oldPadding);
      out.zeros(newPadding!);
    };
  },
};

/** For a Map within a value whose keys change: Flink would keep only one of two entries whose keys became equal. */
export function withDistinctKeys(transcode: Transcode, newKey: TypeSerializer, newValue: TypeSerializer): Transcode {
  const nullableValue = flagged(newValue);
  return (input, out) => {
    const start = out.length;
    transcode(input, out);
    const written = new ByteReader(out.bytes, { ...input.placeAt(input.pos), unpacked: true }, start, out.length);
    const seen = new Set<string>();
    for (let left = written.count(); left > 0; left--) {
      const keyStart = written.pos;
      newKey.skip(written);
      if (seen.size === seen.add(toBase64(out.bytes.subarray(keyStart, written.pos))).size) {
        throw new ValueError('two keys of this map become equal, so one of their values would be lost');
      }
      nullableValue.skip(written);
    }
  };
}
