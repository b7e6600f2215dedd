import type { ClassLibrary } from '../../java/model.ts';
import { BOXES, elementOf } from './graph.ts';
import { isFinalJdkClass } from './known-classes.ts';
import { isFlink1Instance } from './settings.ts';
import { KryoSetup } from './setup.ts';
import { AVRO_PLACEHOLDER, type KryoSnapshot } from './snapshot.ts';
import { kryoOf } from './wire.ts';
import { isProvided } from '../extraction/platform.ts';
import type { KryoValueCheck } from './kryo-value-check.ts';
import { type Difference, declaredClasses, differences, fieldsOf } from './differences.ts';

/** `fails`: Flink accepts the state, and then throws or gives other values. */
export type KryoOutcome = 'reads' | 'unknown' | 'fails';

export interface KryoFinding {
  /** A field of the class under Kryo, or `Class.field` for one further in. Empty for the whole value. */
  readonly path: string;
  readonly change: Difference['change'] | 'class-gone' | 'kryo-version' | 'misread' | 'not-read';
  readonly outcome: KryoOutcome;
  readonly reason: string;
}

export interface KryoCase {
  readonly old: KryoSnapshot;
  readonly oldClasses?: ClassLibrary | undefined;
  /** All that the new job has. Absent if it has the classes of the old job, whatever they are. */
  readonly newClasses: ClassLibrary | undefined;
  /** False if `newClasses` lacks those that did not change, so that a class is not gone for being absent. */
  readonly complete?: boolean | undefined;
  readonly fromMajor?: 1 | 2 | undefined;
  readonly toMajor: 1 | 2;
  /** After all entries of the state were read with it. Without it, a subclass that only values name could be missed. */
  readonly valueCheck?: KryoValueCheck | undefined;
}

export interface KryoJudgement {
  readonly outcome: KryoOutcome;
  readonly findings: readonly KryoFinding[];
}

const whole = (change: KryoFinding['change'], outcome: KryoOutcome, reason: string): KryoFinding => ({
  path: '',
  change,
  outcome,
  reason,
});

function versionFindings({ old }: KryoCase, outcome: KryoOutcome): KryoFinding[] {
  const findings = [
    whole(
      'kryo-version',
      outcome,
      'Flink 1 and Flink 2 have different versions of Kryo, whose bytes differ for most types.',
    ),
  ];
  const { registrations, defaultInstances } = old.settings;
  const instances = [
    ...registrations.map(({ name, value }) => ({ name, value: value?.serializerInstance })),
    ...defaultInstances,
  ];
  for (const { name } of instances.filter(({ value }) => isFlink1Instance(value))) {
    // The new job supplies Avro's again, which is enough for RocksDB and not for the heap.
    const result = name === AVRO_PLACEHOLDER.name ? 'unknown' : 'fails';
    findings.push(
      whole('kryo-version', result, `Flink 2 cannot load the Kryo serializer that Flink 1 stored for ${name}.`),
    );
  }
  return findings;
}

/** Judges what Flink does not: whether the new job reads the stored bytes of a Kryo type right. */
export function judgeKryo(given: KryoCase): KryoJudgement {
  const { old, oldClasses, newClasses, complete = true, fromMajor, toMajor, valueCheck } = given;
  if (fromMajor === undefined)
    return {
      outcome: 'unknown',
      findings: [whole('kryo-version', 'unknown', 'The version of Flink that wrote it is not known.')],
    };
  const before = new KryoSetup(kryoOf(fromMajor), old.settings, oldClasses);
  const after = new KryoSetup(kryoOf(toMajor), old.settings, newClasses ?? oldClasses);
  const seen = valueCheck?.of(old.userClass);
  const held = seen ? [...new Set([...seen.met].map(elementOf))] : declaredClasses(before, old.userClass);
  const findings: KryoFinding[] = [];

  const named = [...old.settings.registrations.map(({ name }) => elementOf(name)), ...held];
  const isGone = (name: string): boolean => !BOXES.has(name) && !isProvided(name) && !newClasses?.get(name);
  for (const name of newClasses && complete ? new Set(named.filter(isGone)) : [])
    findings.push(whole('class-gone', 'fails', `Kryo needs the class ${name}, which the new job does not have.`));

  const isRecord = (name: string): boolean => after.model(name)?.kind === 'record' && !!fieldsOf(after, name)?.length;
  for (const name of seen && toMajor === 1 ? held.filter(isRecord) : [])
    findings.push(whole('misread', 'fails', `${name} is a record, which the Kryo of Flink 1 cannot read.`));

  const isMisread = seen?.misread !== undefined;
  for (const { className, field, change, message, isHarmless } of held.flatMap((name) =>
    differences(name, before, after),
  )) {
    const path = field === undefined ? '' : className === old.userClass ? field : `${className}.${field}`;
    const isSound = seen && !seen.unread;
    const outcome = isMisread || (!isSound && !isHarmless) ? 'fails' : isSound && isHarmless ? 'reads' : 'unknown';
    findings.push({ path, change, outcome, reason: message });
  }

  const isPlain = isFinalJdkClass(elementOf(old.userClass)) === true && !after.model(elementOf(old.userClass));
  const isSameJob = fromMajor === toMajor && (!newClasses || (!seen && isPlain));
  const unread = seen ? seen.unread : 'Its values were not read, and only they name the classes that Kryo stored.';
  if (fromMajor !== toMajor)
    findings.push(...versionFindings(given, isMisread ? 'fails' : unread ? 'unknown' : 'reads'));
  if (isMisread)
    findings.push(whole('misread', 'fails', `The new job fails on a stored value or misreads it: ${seen.misread}.`));
  else if (unread && !isSameJob) findings.push(whole('not-read', 'unknown', unread));

  const worst = (['fails', 'unknown'] as const).find((outcome) =>
    findings.some((finding) => finding.outcome === outcome),
  );
  return { outcome: worst ?? 'reads', findings };
}
