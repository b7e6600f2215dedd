import type { ClassLibrary } from '../../java/model.ts';
import { shortName, typeText } from '../../java/type-text.ts';
import type { KryoSnapshot } from './snapshot.ts';
import { isCollectionInterface } from '../extraction/extractor.ts';
import { BASIC_TYPES } from '../extraction/platform.ts';
import { elementClass } from '../extraction/types.ts';
import { scalarElements } from './convert-node.ts';
import { judgeKryo } from './judge.ts';
import { newDecodeContext } from '../../migrate/transcode-context.ts';
import type { KryoUse } from '../../plan/finding.ts';
import { type Context, changesAnything, type Place } from '../evolution/compare-context.ts';
import { MIGRATION_EXCEPTION, under } from '../evolution/issue.ts';
import { declarationMends, rewriteMends } from './fixes.ts';
import type { KryoValueCheck } from './kryo-value-check.ts';

export function noteKryo(
  context: Context,
  old: KryoSnapshot,
  { path }: Place,
  outcome: KryoUse['outcome'],
  reason: string,
): void {
  context.kryo.push({ path, className: old.userClass, outcome, reason });
}

/** Without its class, a field does not show its type arguments, on which Flink 2's choice of serializer depends. */
function noteCollection(context: Context, old: KryoSnapshot, place: Place): void {
  const name = shortName(old.userClass);
  const message = `Flink 2 gives a ${name} of plain classes its own serializer, which cannot read Kryo's bytes.`;
  const found = { code: 'kryo-collection', path: place.path };
  if (place.isField) {
    const full = `${message} Any other ${name} stays under Kryo, whose new version misreads it.`;
    noteKryo(context, old, place, 'fails', full);
    context.add({
      ...found,
      severity: 'failure',
      stage: 'compare',
      exception: MIGRATION_EXCEPTION,
      whenRead: {},
      message: full,
    });
  } else {
    const valueCheck = context.evidence.known && takeCensus(context, old);
    context.add({
      ...found,
      mends: place.isValue ? declarationMends(context, old, place, valueCheck?.of(old.userClass)) : [],
      severity: 'doubt',
      message: `${message} The savepoint does not show how the job declares this one.`,
    });
  }
}

/** Type arguments are erased, so only the values show that a `List<Integer>` has become a `List<Long>`. */
function noteElements(context: Context, old: KryoSnapshot, { path, declared, convert: mends }: Place): void {
  const { job, evidence } = context;
  const elements = scalarElements(declared, job.loader.find);
  const stranger =
    elements &&
    [...evidence.usage(old)!.kryoClasses].find(
      (name) => BASIC_TYPES.has(name) && !elements.includes(name) && !name.startsWith('java.sql.'),
    );
  if (!stranger) return;
  const message = `It is a ${typeText(declared!)} now, but holds values of ${shortName(stranger)}. Flink restores them as they are, and code that uses one throws ClassCastException.`;
  context.add({ code: 'kryo-elements-changed', severity: 'doubt', path, message, mends });
}

/** The classes that Kryo will read with, or nothing if no class that the values hold was edited or renamed. */
function changedClasses({ job, evidence, savepoint }: Context, old: KryoSnapshot): ClassLibrary | undefined {
  if (job.complete) return job.classes;
  const usage = evidence.usage(old);
  const isEdited = (name: string): boolean => job.loader.isGiven(elementClass(name) ?? name);
  const isWhollySeen = usage !== undefined && evidence.known!.undecoded.count === 0;
  if (job.classes.names().length === 0 || (isWhollySeen && ![old.userClass, ...usage.kryoClasses].some(isEdited)))
    return undefined;
  return newDecodeContext(job, savepoint.decoding).classes;
}

function takeCensus(context: Context, old: KryoSnapshot): KryoValueCheck | undefined {
  const { job, evidence } = context;
  const newClasses = changedClasses(context, old);
  return evidence.dataCheck({ kind: 'kryo', newClasses, toMajor: job.flink.major, identity: newClasses && job.classes })
    ?.valueCheck;
}

/** For a type that stays under Kryo, where Flink's verdict says nothing of the bytes. */
export function compareKryo(context: Context, old: KryoSnapshot, place: Place): void {
  const { job, evidence, savepoint } = context;
  const { changesMajor } = job.loader;
  const { path } = place;
  const reads = (reason: string): void => noteKryo(context, old, place, 'reads', reason);
  if (!changesAnything(job)) return reads('Neither the classes nor the version of Kryo change.');
  const mayLeaveKryo =
    changesMajor &&
    !job.isDeclared &&
    isCollectionInterface(old.userClass) &&
    !place.unchecked &&
    !(job.complete && place.isField);
  if (mayLeaveKryo) {
    noteCollection(context, old, place);
    if (place.isField) return;
  }
  if (evidence.isUnused(old)) return reads('No value is stored.');
  if (!evidence.known) return noteKryo(context, old, place, 'unknown', 'Its values have not been read yet.');
  noteElements(context, old, place);
  if (job.isDeclared && !job.complete) {
    const message = 'A savepoint does not show the fields of a class under Kryo. Give the classes as well.';
    context.add({ code: 'classes-needed', severity: 'doubt', path, message });
  }
  const renamed = [...evidence.usage(old)!.kryoClasses].find(
    (name) => job.loader.rename(name) !== name && !job.loader.has(elementClass(name)!),
  );
  if (renamed !== undefined && !job.complete) {
    const message = `Kryo has stored the name ${renamed}, and does not know its new one.`;
    noteKryo(context, old, place, 'fails', message);
    return context.add({
      code: 'class-renamed',
      severity: 'failure',
      stage: 'read',
      exception: `ClassNotFoundException: ${renamed}`,
      path,
      message,
    });
  }
  const newClasses = changedClasses(context, old);
  if (!newClasses && !changesMajor) return reads('None of the classes that it holds was edited.');
  const valueCheck = takeCensus(context, old);
  if (!valueCheck) return noteKryo(context, old, place, 'unknown', 'Its values have not been read yet.');
  const seen = valueCheck.of(old.userClass);
  const mayBeHidden = evidence.known.undecoded.count > 0 && seen.unread === undefined && seen.misread === undefined;
  const { outcome, findings } = judgeKryo({
    old,
    oldClasses: savepoint.decoding.classes,
    newClasses,
    complete: job.complete,
    fromMajor: savepoint.decoding.flinkMajor,
    toMajor: job.flink.major,
    valueCheck: mayBeHidden ? undefined : valueCheck,
  });
  const decisive = findings.filter((finding) => finding.outcome === outcome);
  noteKryo(
    context,
    old,
    place,
    outcome,
    decisive.map(({ reason }) => reason).join(' ') || 'Kryo reads it as it was written.',
  );
  if (outcome === 'reads') return;
  // Whether a rewrite under Kryo is of any use then depends on its type.
  const mends = mayLeaveKryo ? [] : rewriteMends(context, old, place);
  for (const { change, path: inner, reason: message } of decisive) {
    const code = change.startsWith('kryo') ? change : `kryo-${change}`;
    context.add({
      code,
      severity: outcome === 'fails' ? 'failure' : 'doubt',
      stage: 'read',
      path: under(path, inner),
      message,
      mends,
    });
  }
}
