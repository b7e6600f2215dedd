import {
  type CompareContext,
  type Place,
  type Restore,
  widens,
  within,
} from '../families/evolution/compare-context.ts';
import { type CompareRule, ruleOf, typeChange } from '../families/evolution/compare.ts';
import { converter } from '../families/evolution/convert-value.ts';
import { type Issue, MIGRATION_EXCEPTION } from '../families/evolution/issue.ts';
import { isDeclaredOnly, partName, partsOf } from '../families/evolution/stored-types.ts';
import type { TargetTypes } from '../families/evolution/target-types.ts';
import { isProvided } from '../families/extraction/platform.ts';
import { CompositeSnapshot } from '../families/shared/composite.ts';
import { UnknownSnapshot } from '../families/shared/unknown.ts';
import { shortName } from '../java/type-text.ts';
import { storedIndex } from '../job/stored-index.ts';
import { MigrationLog } from '../migrate/log.ts';
import { canConvert, newDecodeContext, transcodeContextAt } from '../migrate/transcode-context.ts';
import { defaultTarget, isAtLeast, versionText } from '../model/flink-version.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../model/snapshot.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import { noteMergedKeys } from './merged-keys.ts';

/** What the first family that has an answer says. */
function firstAnswer({ job }: CompareContext, ask: (rule: CompareRule) => string | undefined): string | undefined {
  return job.evolutions.map(({ compare: rule }) => rule && ask(rule)).find((answer) => answer !== undefined);
}

/** Whether to offer a conversion. Only the values show what a generic type holds, so it is taken to be of the same shape. */
function mayConvert(context: CompareContext, old: Snapshot, next: Snapshot, { declared }: Place): boolean {
  const { job, decoding } = context;
  const hasParts = (snapshot: Snapshot): boolean => !!context.generic(snapshot) || snapshot.children.length > 0;
  if (converter(old, next) !== undefined) return true;
  return hasParts(old) && hasParts(next) && canConvert(old, next, { job, oldDecoding: decoding, declared });
}

function refusalAt(context: CompareContext, old: Snapshot, next: Snapshot, place: Place, reason: string): Issue {
  const mends = mayConvert(context, old, next, place) ? place.convert : [];
  const issue = { code: 'type-changed', path: place.path, message: reason, mends } as const;
  if (!place.unchecked) return { ...issue, severity: 'failure', stage: 'compare', exception: MIGRATION_EXCEPTION };
  // Nothing compares here, and the stored serializer stays in use. That works where the new field can hold what it makes.
  const message = place.discarded
    ? reason
    : `${reason} Flink does not notice, as it never compares unregistered subclasses.`;
  // Flink 2.3 no longer fills a blank value first, so reflection widens the stored number as it sets the field.
  if (!place.discarded && isAtLeast(context.job.flink, 2, 3) && widens(old, place.declared))
    return { ...issue, message, severity: 'failure', stage: 'write', exception: 'ClassCastException' };
  const mayHold = [old, next].some((side) => context.generic(side)) || (place.discarded && partsOf(old).length > 0);
  const exception = 'ClassCastException or IllegalArgumentException';
  return { ...issue, message, severity: mayHold ? 'doubt' : 'failure', stage: 'read', exception };
}

function refuse(context: CompareContext, old: Snapshot, next: Snapshot, place: Place): void {
  const reason = firstAnswer(context, (rule) => rule.whyRefused?.(old, next)) ?? typeChange(old, next);
  const refusal = refusalAt(context, old, next, place, reason);
  const rule = ruleOf(context.job.evolutions, old);
  if (rule?.noteRefusal) rule.noteRefusal(context, old, next, place, refusal, reason);
  else context.add(refusal);
}

/** Why an unchanged snapshot does not show that its values still read. */
function whyOpaque(context: CompareContext, old: Snapshot): string | undefined {
  const { job, restore } = context;
  if (job.loader.replacementOf(old) !== old) return undefined;
  const answer = firstAnswer(context, (rule) => rule.whyOpaque?.(context, old));
  if (answer !== undefined) return answer;
  const mayDiffer = (name: string): boolean => job.loader.isGiven(name) || (job.complete && !isProvided(name));
  if (old instanceof UnknownSnapshot && (job.complete || restore.changesVersion))
    return `${old.reason} Only its own code can tell whether it restores.`;
  if (mayDiffer(old.className))
    return `${old.className} is the job's own serializer. Only its code can tell whether it restores.`;
  if (isDeclaredOnly(old) && old.userClass !== undefined && mayDiffer(old.userClass))
    return `The serializer of ${old.describe().type} is not derived from Java's fields, so a change to the class cannot be seen.`;
  return undefined;
}

function isSameShape(old: Snapshot, next: Snapshot, isSameClass: boolean): boolean {
  if (next instanceof CompositeSnapshot)
    return (
      next.matches(old) &&
      (next.userClass === undefined
        ? next.resolveOuter(old) !== 'incompatible'
        : isSameClass || partsOf(old).length === 1)
    );
  return old.className === next.className && isSameClass && old.children.length === next.children.length;
}

function compare(context: CompareContext, old: Snapshot, next: Snapshot, place: Place): void {
  const { loader, job } = context;
  if (ruleOf(job.evolutions, old)?.compare?.(context, old, next, place)) return;
  const cannotTell = (message: string): void =>
    context.add({ code: 'custom-serializer', severity: 'doubt', path: place.path, message });
  if (!next.withChildren && next.resolveSchemaCompatibility(old) === 'unknown')
    return cannotTell(`Only the code of ${shortName(next.className)} can tell whether it reads what is stored.`);
  if (!isSameShape(old, next, context.isSameClass(old, next))) {
    // What does not load is never compared, and is reported as such.
    if (loader.isUnreadable(old)) return;
    // A family may accept the snapshots of another.
    if (old.className !== next.className && next.resolveSchemaCompatibility(old) !== 'incompatible') return;
    return refuse(context, old, next, place);
  }
  const message = whyOpaque(context, old);
  if (message !== undefined) cannotTell(message);
  const failures = context.failureCount;
  if (next.withChildren) {
    const matchingParts = partsOf(next);
    for (const [index, part] of partsOf(old).entries())
      compare(context, part, matchingParts[index]!, within(place, partName(old, index)));
    noteMergedKeys(context, old, place);
  }
  // Whatever else the family's own rule refuses.
  if (context.failureCount === failures && !loader.hasFaults(old) && loader.verdict(old, next) === 'incompatible')
    refuse(context, old, next, place);
}

/** What the comparisons of this savepoint's types with the job's work with. */
export function restoreOf({ metadata, decoding }: Savepoint, job: TargetTypes): Restore {
  const versions = [defaultTarget(metadata), job.flink];
  // Flink 2.2 and 2.3 call a job's own serializer alike.
  const areAlike = versions.every((version) => isAtLeast(version, 2, 2));
  return {
    oldDecoding: decoding,
    newDecoding: newDecodeContext(job, decoding),
    changesVersion: !areAlike && new Set(versions.map(versionText)).size > 1,
    compare,
    dryRun(convertFix, declared) {
      const log = new MigrationLog();
      const settings = { job, oldDecoding: decoding, convert: false, convertFix, isLast: false, declared };
      return { transcoding: transcodeContextAt({}, settings, log), log };
    },
  };
}

/** Whether reading some stored value runs code of the new job, such as a record's constructor. */
export function hasRecordCode(savepoint: Savepoint, job: TargetTypes): boolean {
  return storedIndex(savepoint).snapshots.some((stored) => ruleOf(job.evolutions, stored)?.runsJobCode?.(job, stored));
}
