import { ByteReader } from '../../io/reader.ts';
import { restoreSerializer, type TypeSerializer } from '../../model/snapshot.ts';
import { opaqueSerializer } from '../../model/undecodable.ts';
import type { Offenders } from '../../plan/finding.ts';
import { FieldSkipper } from '../basic/field-skipper.ts';
import { CompareContext } from '../evolution/compare-context.ts';
import type { StatsScan } from '../evolution/compare.ts';
import { snapshotId } from '../evolution/evidence.ts';
import type { Rename } from '../evolution/renamed-field.ts';
import { type PojoField, PojoSnapshot } from './snapshot.ts';
import { missingSubclassReason, POJO_FLAG, readSubclassName } from './values.ts';

// What the check reads of stored POJOs.

/** Counts values, nulls and subclasses, without building any value. */
export function watchPojo(pojo: PojoSnapshot, { usage, context, decoding, meet }: StatsScan): TypeSerializer {
  for (const { name, declaringClass } of pojo.fields) usage.declaringClasses.set(name, declaringClass);
  const skipper = new FieldSkipper(pojo.fields.map(({ snapshot }) => context.nested(snapshot)));
  const starts = new Int32Array(pojo.fields.length);
  const noteNulls = ({ bytes }: ByteReader, count: number): void => {
    for (let at = 0; at < count; at++) if (bytes[starts[at]!] === 1) meet(usage.nulls, pojo.fields[at]!.name);
  };
  const subclasses = new Map<string, TypeSerializer>();
  const skipSubclass = (input: ByteReader, name: string): void => {
    meet(usage.subclasses, name);
    if (!subclasses.has(name)) {
      const stored = pojo.subclasses.find((known) => known.name === name)?.snapshot ?? decoding.snapshotOfClass?.(name);
      subclasses.set(name, stored ? context.nested(stored) : opaqueSerializer(missingSubclassReason(name)));
    }
    input.nested(() => subclasses.get(name)!.skip(input));
  };
  const skip = (input: ByteReader): void => {
    const flag = input.u8();
    if (flag === POJO_FLAG.null) return;
    if (flag !== POJO_FLAG.exact) return skipSubclass(input, readSubclassName(input, flag, pojo));
    usage.values++;
    try {
      skipper.skip(input, starts);
    } catch (error) {
      noteNulls(input, skipper.failed);
      throw error;
    }
    noteNulls(input, starts.length);
  };
  return { ...restoreSerializer(pojo, decoding), skip };
}

/** The entries in which the field has a value. With `takes`, one that a field of `next` could hold. */
export function entriesWithField(
  context: CompareContext,
  old: PojoSnapshot,
  next: PojoSnapshot,
  field: PojoField,
  takes?: Rename['takes'],
): Offenders | undefined {
  return context.entriesWhere(old, [field.name, takes ? snapshotId(next) : ''], () => {
    const upToField = old.fields.slice(0, old.fields.indexOf(field) + 1);
    const serializers = upToField.map(({ snapshot }) => restoreSerializer(snapshot, context.decoding));
    const own = serializers.pop()!;
    const earlier = new FieldSkipper(serializers);
    return (input) => {
      if (input.u8() !== POJO_FLAG.exact) return false;
      earlier.skip(input);
      return !input.boolean() && (takes?.(own.read(input)) ?? true);
    };
  });
}
