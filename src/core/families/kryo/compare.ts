import { ByteReader } from '../../io/reader.ts';
import type { ClassLibrary } from '../../java/model.ts';
import { OBJECT } from '../../java/primitives.ts';
import { shortName, typeText } from '../../java/type-text.ts';
import { restoreSerializer, type TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import type { KryoUse } from '../../plan/finding.ts';
import { changesAnything, type CompareContext, type Place } from '../evolution/compare-context.ts';
import { type CompareRule, typeChange } from '../evolution/compare.ts';
import { libraryId, type Watcher } from '../evolution/evidence.ts';
import { MIGRATION_EXCEPTION, under } from '../evolution/issue.ts';
import { Loader, type LoadFault } from '../evolution/loading.ts';
import { typeOfSnapshot } from '../evolution/stored-types.ts';
import { isCollectionInterface } from '../extraction/extractor.ts';
import { BASIC_TYPES } from '../extraction/platform.ts';
import { elementClass } from '../extraction/types.ts';
import { PojoSnapshot } from '../pojo/snapshot.ts';
import { scalarElements } from './convert-node.ts';
import { declarationFixes, rewriteFixes } from './fixes.ts';
import { judgeKryo, type KryoFinding } from './judge.ts';
import { KryoValueCheck } from './kryo-value-check.ts';
import type { WatchedDecodeContext } from './serializer.ts';
import { AVRO_PLACEHOLDER, KryoFallback, KryoSnapshot } from './snapshot.ts';

declare module '../../plan/codes.ts' {
  interface FamilyCodes {
    kryo:
      | 'kryo-collection'
      | 'kryo-elements-changed'
      | 'kryo-version'
      | 'record-under-kryo'
      | `kryo-${Exclude<KryoFinding['change'], 'kryo-version'>}`;
  }
}

function noteKryo(
  context: CompareContext,
  old: KryoSnapshot,
  { path }: Place,
  outcome: KryoUse['outcome'],
  reason: string,
): void {
  context.kryo.push({ path, className: old.userClass, outcome, reason });
}

/** Without its class, a field does not show its type arguments, on which Flink 2's choice of serializer depends. */
function noteCollection(context: CompareContext, old: KryoSnapshot, place: Place): void {
  const name = shortName(old.userClass);
  const message = `Flink 2 gives a ${name} of plain classes its own serializer, which cannot read Kryo's bytes.`;
  const found = { code: 'kryo-collection', path: place.path } as const;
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
    const valueCheck = context.evidence.known && checkValues(context, old);
    context.add({
      ...found,
      mends: place.isValue ? declarationFixes(context, old, place, valueCheck?.of(old.userClass)) : [],
      severity: 'doubt',
      message: `${message} The savepoint does not show how the job declares this one.`,
    });
  }
}

/** Type arguments are erased, so only the values show that a `List<Integer>` has become a `List<Long>`. */
function noteElements(
  context: CompareContext,
  old: KryoSnapshot,
  { path, declared, isField, convert: mends }: Place,
): void {
  const { job, evidence } = context;
  const elements = scalarElements(declared, job.loader.find);
  const stranger =
    elements &&
    [...evidence.usage(old)!.names].find(
      (name) => BASIC_TYPES.has(name) && !elements.includes(name) && !name.startsWith('java.sql.'),
    );
  if (!stranger) return;
  const message = `It is a ${typeText(declared!)} now, but holds values of ${shortName(stranger)}. Flink restores them as they are, and code that uses one throws ClassCastException.`;
  const issue = { code: 'kryo-elements-changed', path, message, mends } as const;
  // A job may never touch a field, but it declares a state in order to use its values.
  context.add(
    isField
      ? { ...issue, severity: 'doubt' }
      : { ...issue, severity: 'failure', stage: 'use', exception: 'ClassCastException' },
  );
}

/** The classes that Kryo will read with, or nothing if no class that the values hold was edited or renamed. */
function changedClasses({ job, evidence, restore }: CompareContext, old: KryoSnapshot): ClassLibrary | undefined {
  if (job.complete) return job.classes;
  const usage = evidence.usage(old);
  const isEdited = (name: string): boolean => job.loader.isGiven(elementClass(name) ?? name);
  const isWhollySeen = usage !== undefined && evidence.known!.undecoded.count === 0;
  if (job.classes.names().length === 0 || (isWhollySeen && ![old.userClass, ...usage.names].some(isEdited)))
    return undefined;
  return restore.newDecoding.classes;
}

function checkValues(context: CompareContext, old: KryoSnapshot): KryoValueCheck | undefined {
  const { job, evidence } = context;
  const newClasses = changedClasses(context, old);
  const id = `kryo ${job.flink.major} ${newClasses && libraryId(job.classes)}`;
  const start = (): Watcher => new KryoValueCheck(newClasses, job.flink.major);
  const watcher = evidence.dataCheck({ kind: 'watch', id, start })?.watcher;
  return watcher instanceof KryoValueCheck ? watcher : undefined;
}

/** For a type that stays under Kryo, where Flink's verdict says nothing of the bytes. */
function compareKryo(context: CompareContext, old: KryoSnapshot, place: Place): void {
  const { job, evidence, decoding } = context;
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
  // Without entries, the check compares the two jobs' classes.
  if (!evidence.hasEntries) return;
  if (evidence.isUnused(old)) return reads('No value is stored.');
  if (!evidence.known) return noteKryo(context, old, place, 'unknown', 'Its values have not been read yet.');
  noteElements(context, old, place);
  if (job.isDeclared && !job.complete) {
    const message = 'A savepoint does not show the fields of a class under Kryo. Give the classes as well.';
    context.add({ code: 'classes-needed', severity: 'doubt', path, message });
  }
  const renamed = [...evidence.usage(old)!.names].find(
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
  const valueCheck = checkValues(context, old);
  if (!valueCheck) return noteKryo(context, old, place, 'unknown', 'Its values have not been read yet.');
  const seen = valueCheck.of(old.userClass);
  const mayBeHidden = evidence.known.undecoded.count > 0 && seen.unread === undefined && seen.misread === undefined;
  const { outcome, findings } = judgeKryo({
    old,
    oldClasses: decoding.classes,
    newClasses,
    complete: job.complete,
    fromMajor: decoding.flinkMajor,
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
  const mends = mayLeaveKryo ? [] : rewriteFixes(context, old, place);
  for (const { change, path: inner, reason: message } of decisive) {
    const code = change === 'kryo-version' ? change : (`kryo-${change}` as const);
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

/** Whether `other` has Flink's own serializer for the class that `kryo` names, as `List<String>` has for List. */
function serveOneClass(kryo: KryoSnapshot, other: Snapshot): boolean {
  if (kryo.userClass === other.userClass) return true;
  const type = typeOfSnapshot(other);
  return type.kind === 'class' && type.name === kryo.userClass && type.name !== OBJECT && other.children.length > 0;
}

function whyRefused(old: Snapshot, next: Snapshot): string | undefined {
  if (next instanceof KryoFallback && serveOneClass(next, old)) {
    const change = old instanceof PojoSnapshot ? 'is no longer a POJO' : 'now goes to Kryo';
    return `${shortName(next.userClass)} ${change}, because ${next.flaw.reason}. Kryo cannot read what is stored.`;
  }
  if (old instanceof KryoSnapshot && serveOneClass(old, next)) {
    if (next instanceof KryoSnapshot) return 'The stored Kryo registrations do not fit the new ones.';
    const now = next instanceof PojoSnapshot ? 'is a POJO now' : "now has one of Flink's own serializers";
    return `${shortName(old.userClass)} is stored by Kryo and ${now}, which cannot read Kryo's bytes.`;
  }
  const isKryo = (snapshot: Snapshot): boolean => snapshot.describe().family === 'kryo';
  if (!isKryo(old) && !isKryo(next)) return undefined;
  return typeChange(old, next, (snapshot) => `${snapshot.describe().type}${isKryo(snapshot) ? ' (Kryo)' : ''}`);
}

function* lostRegistrations({ job }: Loader, snapshot: KryoSnapshot, path: string): Generator<LoadFault> {
  for (const { name, value } of snapshot.settings.registrations) {
    const className = [name, value?.serializerClass]
      .map((one) => one && elementClass(one))
      .find((one) => one && !job.loader.has(one));
    if (className && name !== snapshot.userClass)
      yield { path, snapshot, className, exception: `IllegalStateException: Missing key '${name}'`, isDeferred: true };
  }
}

function isCustomised({ settings: { registrations, defaultClasses, defaultInstances } }: KryoSnapshot): boolean {
  const own = registrations.filter(({ name }) => name !== AVRO_PLACEHOLDER.name);
  return (
    defaultClasses.length + defaultInstances.length > 0 ||
    own.some(({ value }) => value?.serializerClass ?? value?.serializerInstance)
  );
}

export const KRYO_COMPARE: CompareRule<KryoSnapshot> = {
  owns: (snapshot) => snapshot instanceof KryoSnapshot,
  generic: (snapshot) => ({
    serializer: 'Kryo',
    isCustomised: isCustomised(snapshot),
    reason: snapshot instanceof KryoFallback ? snapshot.flaw.reason : undefined,
  }),
  loadFaults: lostRegistrations,
  compare(context, old, next, place) {
    if (!(next instanceof KryoSnapshot) || !context.isSameClass(old, next)) return false;
    const isLoaded = old.userClass === next.userClass && context.job.loader.has(old.userClass);
    if (isLoaded && context.loader.verdict(old, next) === 'incompatible') return false;
    compareKryo(context, old, place);
    return true;
  },
  noteRefusal(context, old, _next, place, refusal, reason) {
    noteKryo(context, old, place, 'fails', reason);
    // Another version of Kryo fails on the bytes, for a backend that reads them before it compares.
    context.add(!place.unchecked && context.job.loader.changesMajor ? { ...refusal, whenRead: {} } : refusal);
  },
  whyRefused,
  instanceFault({ flink, classes }, { userClass, settings }) {
    if (flink.major !== 1 || classes.get(userClass)?.kind !== 'record') return undefined;
    const { registrations, defaultClasses, defaultInstances } = settings;
    const own = registrations.find(({ name }) => name === userClass)?.value;
    if (own?.serializerClass ?? own?.serializerInstance ?? defaultClasses[0] ?? defaultInstances[0]) return undefined;
    return {
      code: 'record-under-kryo',
      exception: 'UnsupportedOperationException',
      message: 'is a record that goes to Kryo, and the Kryo of Flink 1 cannot make or read one.',
    };
  },
  watch(stored, { usage, decoding }) {
    const watching: WatchedDecodeContext = {
      ...decoding,
      onKryoValue(_type, { met }) {
        for (const name of met) usage.names.add(name);
      },
    };
    const watched = restoreSerializer(stored, watching);
    const skip = (input: ByteReader): void => {
      usage.values++;
      watched.read(input);
    };
    return { ...watched, skip };
  },
};
