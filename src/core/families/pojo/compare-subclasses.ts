import { shortName } from '../../java/type-text.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import type { Offenders } from '../../plan/finding.ts';
import { EnumSnapshot } from '../enum/snapshot.ts';
import { changesAnything, type CompareContext, type Place, within } from '../evolution/compare-context.ts';
import { moveFixes, rewriteFix } from '../evolution/fixes.ts';
import { partsOf } from '../evolution/stored-types.ts';
import { subclassStep } from './loading.ts';
import { PojoSnapshot } from './snapshot.ts';

/** Whether bytes written by `old` mean the same to `next`, with nothing to reconfigure it. */
function readsAlike(old: Snapshot, next: Snapshot): boolean {
  if (old.className !== next.className || old.userClass !== next.userClass) return false;
  if (old instanceof EnumSnapshot)
    return old.constants.every((name, index) => (next as EnumSnapshot).constants[index] === name);
  const parts = (snapshot: Snapshot): readonly { name?: string; snapshot: Snapshot }[] =>
    snapshot instanceof PojoSnapshot ? snapshot.fields : partsOf(snapshot).map((part) => ({ snapshot: part }));
  const [before, after] = [parts(old), parts(next)];
  return (
    before.length === after.length &&
    before.every(
      ({ name, snapshot }, index) => name === after[index]!.name && readsAlike(snapshot, after[index]!.snapshot),
    )
  );
}

/** Flink reads a subclass that only values name with whatever serializer the new class gives. */
function compareWithoutSchema(context: CompareContext, name: string, offenders: Offenders, place: Place): void {
  const { job, decoding } = context;
  const found = { path: place.path, offenders };
  const old = decoding.snapshotOfClass?.(name);
  if (!job.loader.has(name)) {
    const mends = job.loader.rename(name) === name ? moveFixes(name, old, job) : [];
    const message = `Values are of the subclass ${name}, which the new job does not have.`;
    return context.add({
      ...found,
      code: 'class-gone',
      severity: 'failure',
      stage: 'read',
      exception: `ClassNotFoundException: ${name}`,
      message,
      mends,
    });
  }
  const next = job.snapshotOfClass(name);
  const lacksSchema = `The savepoint does not hold the fields of the subclass ${shortName(name)}, so Flink reads it with the new ones`;
  if (!old || !next) {
    if (next) context.guessed.set(name, next);
    const needed = old ? 'new' : 'old';
    return context.add({
      ...found,
      code: 'subclass-without-schema',
      severity: 'doubt',
      message: `${lacksSchema}. Give the ${needed} classes to learn whether they changed.`,
    });
  }
  if (!readsAlike(old, next)) {
    const message = `${lacksSchema}, and they have changed.`;
    context.add({
      ...found,
      code: 'subclass-changed',
      severity: 'failure',
      stage: 'read',
      message,
      mends: [rewriteFix(name)],
    });
  } else if (!context.visited.has(old)) {
    context.visited.add(old);
    context.compare(old, next, place);
  }
}

export function compareSubclasses(context: CompareContext, old: PojoSnapshot, next: PojoSnapshot, place: Place): void {
  const { job, evidence } = context;
  const placeOf = (name: string, unchecked: boolean): Place => ({
    ...within(place, subclassStep(name)),
    unchecked,
    convert: [rewriteFix(name)],
  });
  const noteUnrelated = (name: string, offenders: Offenders | undefined): void =>
    context.add({
      code: 'subclass-unrelated',
      severity: 'failure',
      stage: 'read',
      exception: 'IllegalArgumentException',
      path: placeOf(name, true).path,
      message: `${shortName(name)} no longer extends ${shortName(old.userClass)}.`,
      offenders,
    });
  const met = changesAnything(job) ? evidence.usage(old)?.subclasses : undefined;
  for (const { name, snapshot } of old.subclasses) {
    const newName = job.loader.rename(name);
    const matching = next.subclasses.find((subclass) => subclass.name === newName);
    const isCompared =
      !place.unchecked &&
      [old, next].every(({ registered }) => registered.some((one) => [name, newName].includes(one.name)));
    const offenders = met?.get(name);
    // A subclass that nothing compares matters only through its values.
    if (!isCompared && met && !offenders && evidence.known?.undecoded.count === 0) continue;
    if (matching) {
      context.compare(snapshot, matching.snapshot, placeOf(name, !isCompared));
    } else if (job.loader.has(name) && newName !== next.userClass) {
      noteUnrelated(name, offenders);
    }
  }
  for (const [name, offenders] of met ?? []) {
    if (old.subclasses.some((subclass) => subclass.name === name)) continue;
    if (job.loader.isUnrelated(name, next.userClass)) noteUnrelated(name, offenders);
    else compareWithoutSchema(context, name, offenders, placeOf(name, true));
  }
}
