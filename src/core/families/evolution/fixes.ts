import { distance } from 'fastest-levenshtein';
import { packageOf, shortName } from '../../java/type-text.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import type { Fix } from '../../plan/finding.ts';
import type { FieldRule } from '../../plan/schema.ts';
import { allFields, hierarchyOf } from '../extraction/class-hierarchy.ts';
import { outlineOf } from './compare.ts';
import type { TargetTypes } from './target-types.ts';

// Suggestions. Each is a patch to the plan, and none is applied unasked.

const MOST_SUGGESTIONS = 3;
/** A fat jar has tens of thousands of classes, so only those with the nearest names are read. */
const MOST_CLASSES_READ = 30;

export function fieldFix(label: string, className: string, rule: FieldRule, asks?: Fix['asks']): Fix {
  return { label, patch: { classes: [{ from: className, fields: [rule] }] }, ...(asks && { asks }) };
}

export const rewriteFix = (className: string, label = 'Rewrite it'): Fix => ({
  label,
  patch: { classes: [{ from: className }] },
});

/** From 0 for the same name to 1 for nothing in common. */
function unlikeness(left: string, right: string): number {
  const [one, other] = [left.toLowerCase(), right.toLowerCase()];
  const apart = distance(one, other) / Math.max(1, one.length, other.length);
  return one.includes(other) || other.includes(one) ? apart / 2 : apart;
}

export function nearest<Item>(
  name: string,
  items: readonly Item[],
  nameOf: (item: Item) => string,
  most = MOST_SUGGESTIONS,
): Item[] {
  return items
    .map((item) => ({ item, apart: unlikeness(name, nameOf(item)) }))
    .sort((left, right) => left.apart - right.apart)
    .slice(0, most)
    .map(({ item }) => item);
}

/** The new classes that one which is gone may have become: by its name, or by most of its fields or constants. */
export function moveFixes(gone: string, stored: Snapshot | undefined, job: TargetTypes): Fix[] {
  const members = (stored && outlineOf(job, stored)?.members) ?? [];
  const shared = (name: string): number => {
    const { models } = hierarchyOf(name, job.loader.find);
    const own = models[0]?.constants ?? allFields(models).map(({ field }) => field.name);
    return members.filter((member) => own.includes(member)).length / Math.max(1, members.length);
  };
  const isNamesake = (name: string): boolean => shortName(name) === shortName(gone);
  const [home, short] = [packageOf(gone), shortName(gone).split('.').at(-1)!];
  const neighbours = job.classes.names().filter((name) => name.endsWith(short) || packageOf(name) === home);
  const likely = nearest(gone, neighbours, (name) => name, MOST_CLASSES_READ)
    .filter((name) => !job.loader.wasStored(name))
    .map((name) => ({ name, score: shared(name) + (isNamesake(name) ? 0.5 : 0) }))
    .filter(({ score }) => score >= 0.5)
    .sort((left, right) => right.score - left.score)
    .slice(0, MOST_SUGGESTIONS);
  const fixes = likely.flatMap(({ name }): Fix[] => {
    const one: Fix = { label: `It is now ${name}`, patch: { classes: [{ from: gone, to: name }] } };
    const isPackageMove =
      isNamesake(name) &&
      home !== '' &&
      packageOf(name) !== '' &&
      neighbours.every((other) => packageOf(other) !== home);
    const whole = {
      label: `All of ${home} moved to ${packageOf(name)}`,
      patch: { packages: [{ from: home, to: packageOf(name) }] },
    };
    return isPackageMove ? [one, whole] : [one];
  });
  return [...fixes, { label: 'Give its new name', patch: { classes: [{ from: gone }] }, asks: 'to' }];
}
