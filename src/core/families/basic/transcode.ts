import { ValueError } from '../../io/errors.ts';
import { MAP } from './collections.ts';
import { CompositeSnapshot } from '../shared/composite.ts';
import { NULLABLE } from './nullable.ts';
import { TTL } from './ttl.ts';
import { restoreSerializer, type TypeSerializerSnapshot } from '../../model/snapshot.ts';
import { renamedClass } from '../../plan/rules.ts';
import { withDistinctKeys } from './map-keys.ts';
import { changesBytes, type MigrationRule, type Site, type Transcode } from '../shared/transcode.ts';
import { copying, splice } from '../shared/splice.ts';

export function compileOrCopy(old: TypeSerializerSnapshot, next: TypeSerializerSnapshot, site: Site): Transcode {
  return site.compile(old, next) ?? copying(restoreSerializer(old, site.oldKnowledge));
}

/** Decodes with the stored snapshot and encodes with the new one. Only for types that mean the same by a value. */
export function reencode(old: TypeSerializerSnapshot, next: TypeSerializerSnapshot, site: Site): Transcode {
  const [reader, writer] = [restoreSerializer(old, site.oldKnowledge), restoreSerializer(next, site.newKnowledge)];
  return (input, out) => writer.write(out, reader.read(input));
}

/** The outer data is the same, or names a class that may differ without a change to the bytes. */
function sameLayout(old: CompositeSnapshot, next: CompositeSnapshot, site: Site): boolean {
  if (next.resolveOuter(old) === 'as-is') return true;
  return old.userClass !== undefined && (site.convert || renamedClass(site.job.plan, old.userClass) === next.userClass);
}

/** Any composite whose nested snapshots change. */
export const COMPOSITE_RULE: MigrationRule = {
  applies: (old, next, site) =>
    next instanceof CompositeSnapshot &&
    next.matches(old) &&
    (sameLayout(old, next, site) || next.resolveOuter(old) === 'after-migration'),
  compile(stored, successor, site) {
    const [old, next] = [stored as CompositeSnapshot, successor as CompositeSnapshot];
    const { definition } = old;
    const parts = old.nested.map((snapshot, index) => {
      const isItself = definition.parts === 'wrapper' || (TTL.is(stored) && index === 1);
      const within = site.within(
        isItself ? { isLast: site.isLast } : definition.parts === 'items' ? {} : { field: old.children[index]!.label },
      );
      return {
        stored: restoreSerializer(snapshot, site.oldKnowledge),
        transcode: within.compile(snapshot, next.nested[index]!),
      };
    });
    if (sameLayout(old, next, site) && !definition.reencode) {
      const transcode = splice((nested) => definition.serializer(nested, old.outer), parts);
      if (!MAP.is(successor) || !changesBytes(parts[0]!.transcode)) return transcode;
      const [key, value] = next.nested.map((snapshot) => restoreSerializer(snapshot, site.newKnowledge));
      return withDistinctKeys(transcode!, key!, value!);
    }
    if (parts.some(({ transcode }) => changesBytes(transcode)))
      return site.block(`The parts of a ${old.describe().type} cannot be rewritten where it is stored this way.`);
    return sameLayout(old, next, site) ? undefined : reencode(old, next, site);
  },
};

/** A null flag that comes or goes, or whose padding changes. */
export const NULLABLE_RULE: MigrationRule = {
  applies: (old, next, site) => site.convert && (NULLABLE.is(old) || NULLABLE.is(next)),
  compile(old, next, site) {
    const inner = (snapshot: TypeSerializerSnapshot): TypeSerializerSnapshot =>
      NULLABLE.is(snapshot) ? snapshot.nested[0]! : snapshot;
    const transcode = compileOrCopy(inner(old), inner(next), site);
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
