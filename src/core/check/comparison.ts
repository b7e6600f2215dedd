import { explainAvro } from '../families/avro/explain.ts';
import { AvroSnapshot } from '../families/avro/snapshot.ts';
import { EnumSnapshot } from '../families/enum/snapshot.ts';
import { changesAnything, type Context, type Place, within } from '../families/evolution/compare-context.ts';
import { converter } from '../families/evolution/convert-value.ts';
import { MIGRATION_EXCEPTION, under } from '../families/evolution/issue.ts';
import { SnapshotMaker } from '../families/evolution/snapshot-maker.ts';
import { isDeclaredOnly, partName, partsOf } from '../families/evolution/stored-types.ts';
import { isProvided } from '../families/extraction/platform.ts';
import { compareKryo, noteKryo } from '../families/kryo/compare.ts';
import { KryoFallback, KryoSnapshot } from '../families/kryo/snapshot.ts';
import { widens } from '../families/pojo/compare-values.ts';
import { comparePojo } from '../families/pojo/compare.ts';
import { PojoSnapshot } from '../families/pojo/snapshot.ts';
import { CompositeSnapshot } from '../families/shared/composite.ts';
import { UnknownSnapshot } from '../families/shared/unknown.ts';
import { hasKryoColumn, KRYO_COLUMN_MESSAGE } from '../families/sql/transcode.ts';
import type { JavaClass } from '../java/model.ts';
import { shortName } from '../java/type-text.ts';
import { canConvert } from '../migrate/transcode-context.ts';
import { isAtLeast } from '../model/flink-version.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../model/snapshot.ts';
import { entriesWithAvroLoss } from './loss-checks.ts';
import { noteMergedKeys } from './merged-keys.ts';

/** A type with the serializer's family, where two of one name differ only in that. */
function typeLabel(snapshot: Snapshot): string {
  const { type, family } = snapshot.describe();
  return family === 'kryo' ? `${type} (Kryo)` : type;
}

function whyRefused(old: Snapshot, next: Snapshot): string {
  const sameClass = old.userClass === next.userClass;
  if (next instanceof KryoFallback && (sameClass || old.describe().type.startsWith(`${next.describe().type}<`))) {
    const name = shortName(next.userClass);
    return `${name} ${old instanceof PojoSnapshot ? 'is no longer a POJO' : 'now goes to Kryo'}, because ${next.flaw.reason}. Kryo cannot read what is stored.`;
  }
  if (old instanceof KryoSnapshot && (sameClass || next.describe().type.startsWith(`${old.describe().type}<`))) {
    if (next instanceof KryoSnapshot) return 'The stored Kryo registrations do not fit the new ones.';
    const now = next instanceof PojoSnapshot ? 'is a POJO now' : "now has one of Flink's own serializers";
    return `${shortName(old.userClass)} is stored by Kryo and ${now}, which cannot read Kryo's bytes.`;
  }
  const [before, after] = [typeLabel(old), typeLabel(next)];
  if (before !== after) return `The type changes from ${before} to ${after}, which Flink does not convert.`;
  return sameClass
    ? `${before} gets another serializer, which cannot read what is stored.`
    : `The class changes from ${old.userClass} to ${next.userClass}.`;
}

/** Whether to offer a conversion. What Kryo holds only the values show, so it is taken to be of the same shape. */
function mayConvert({ job, savepoint }: Context, old: Snapshot, next: Snapshot, { declared }: Place): boolean {
  const hasParts = (snapshot: Snapshot): boolean => snapshot instanceof KryoSnapshot || snapshot.children.length > 0;
  if (converter(old, next) !== undefined) return true;
  return hasParts(old) && hasParts(next) && canConvert(old, next, { job, oldDecoding: savepoint.decoding, declared });
}

function refuse(context: Context, old: Snapshot, next: Snapshot, place: Place): void {
  const issue = {
    code: 'type-changed',
    path: place.path,
    message: whyRefused(old, next),
    mends: mayConvert(context, old, next, place) ? place.convert : [],
  };
  if (old instanceof KryoSnapshot) noteKryo(context, old, place, 'fails', issue.message);
  const whenRead = old instanceof KryoSnapshot && context.job.loader.changesMajor ? {} : undefined;
  if (!place.unchecked)
    return context.add({ ...issue, severity: 'failure', stage: 'compare', exception: MIGRATION_EXCEPTION, whenRead });
  // Nothing compares here, and the stored serializer stays in use. That works where the new field can hold what it makes.
  const message = place.discarded
    ? issue.message
    : `${issue.message} Flink does not notice, as it never compares unregistered subclasses.`;
  // Flink 2.3 no longer fills a blank value first, so reflection widens the stored number as it sets the field.
  if (!place.discarded && isAtLeast(context.job.flink, 2, 3) && widens(old, place.declared))
    return context.add({ ...issue, message, severity: 'failure', stage: 'write', exception: 'ClassCastException' });
  const mayHold =
    [old, next].some((side) => side instanceof KryoSnapshot) || (place.discarded && partsOf(old).length > 0);
  context.add({
    ...issue,
    message,
    severity: mayHold ? 'doubt' : 'failure',
    stage: 'read',
    exception: 'ClassCastException or IllegalArgumentException',
  });
}

function compareAvro(context: Context, old: AvroSnapshot, next: AvroSnapshot, place: Place): void {
  const { fields, warnings, failures } = explainAvro(old, next);
  const placed = <Part extends { path: string }>(part: Part): Part => ({ ...part, path: under(place.path, part.path) });
  context.fields.push(...fields.map(placed));
  const isRefused = next.resolveSchemaCompatibility(old) === 'incompatible';
  for (const { loss, ...found } of warnings) {
    // What Avro cannot read at all, it does not lose silently either.
    const lost = loss && !isRefused && failures.length === 0 && !place.discarded;
    const counted = lost && { loss, offenders: entriesWithAvroLoss(context, old, next, loss) };
    context.add({ ...placed(found), severity: 'warning', ...counted });
  }
  for (const found of failures) context.add({ ...placed(found), severity: 'failure', stage: 'read' });
  if (!isRefused) return;
  const refused = fields.filter(({ verdict }) => verdict === 'incompatible');
  const reasons =
    refused.length > 0
      ? refused
      : [{ path: '', reason: "Avro's rules do not let the new schema read the stored one.", mends: [] }];
  for (const { path, reason: message, mends } of reasons) {
    const stage = place.unchecked ? 'read' : 'compare';
    context.add(
      placed({
        code: 'avro-incompatible',
        path,
        message,
        mends,
        severity: 'failure',
        stage,
        exception: MIGRATION_EXCEPTION,
      }),
    );
  }
}

/** Why an unchanged snapshot does not show that its values still read. */
function whyOpaque({ job, changesVersion }: Context, old: Snapshot): string | undefined {
  if (job.loader.newCustomSnapshot(old) !== old) return undefined;
  if (!old.withChildren && hasKryoColumn(old) && changesAnything(job))
    return job.loader.changesMajor
      ? KRYO_COLUMN_MESSAGE
      : 'A RAW column is stored with Kryo, so a change to its class cannot be seen.';
  const { family, type } = old.describe();
  const mayDiffer = (name: string): boolean => job.loader.isGiven(name) || (job.complete && !isProvided(name));
  if (old instanceof UnknownSnapshot && (job.complete || changesVersion))
    return `${old.reason} Only its own code can tell whether it restores.`;
  if (mayDiffer(old.className))
    return `${old.className} is the job's own serializer. Only its code can tell whether it restores.`;
  if (family === 'java' && job.classes.names().length > 0)
    return 'It is stored by Java serialization, whose classes are not compared with the new ones.';
  if (isDeclaredOnly(old) && old.userClass !== undefined && mayDiffer(old.userClass))
    return `The serializer of ${type} is not derived from Java's fields, so a change to the class cannot be seen.`;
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
  return (
    old.className === next.className &&
    isSameClass &&
    (old instanceof PojoSnapshot || old.children.length === next.children.length)
  );
}

/** A stored POJO's serializer asks nothing of a class's access, but for the instantiation, which is judged apart. */
function asIfPublic({ job: { loader } }: Context, old: PojoSnapshot): Snapshot {
  const find = (name: string): JavaClass | undefined => {
    const model = loader.find(name);
    if (!model || !loader.storedWithFields(name)) return model;
    const methods = model.methods.map((one) => (one.name === '<init>' ? { ...one, access: 'public' as const } : one));
    return { ...model, access: 'public', methods };
  };
  return new SnapshotMaker(loader, find).newSnapshot(old);
}

/** Walks a stored type and its successor, and notes in `context` what Flink makes of each difference. */
export function compare(context: Context, old: Snapshot, next: Snapshot, place: Place): void {
  const { loader, job } = context;
  if (old instanceof AvroSnapshot && next instanceof AvroSnapshot) return compareAvro(context, old, next, place);
  if (place.discarded && old instanceof PojoSnapshot && next instanceof KryoFallback) {
    const opened = asIfPublic(context, old);
    if (opened instanceof PojoSnapshot) return compare(context, old, opened, place);
  }
  // A renamed class fails to load anyway. Its fields are still compared, for what an export has to do.
  const isSameClass =
    old.userClass === next.userClass ||
    (old.userClass !== undefined && job.loader.rename(old.userClass) === next.userClass);
  const cannotTell = (message: string): void =>
    context.add({ code: 'custom-serializer', severity: 'doubt', path: place.path, message });
  if (!next.withChildren && next.resolveSchemaCompatibility(old) === 'unknown')
    return cannotTell(`Only the code of ${shortName(next.className)} can tell whether it reads what is stored.`);
  if (!isSameShape(old, next, isSameClass)) {
    // What does not load is never compared, and is reported as such.
    if (loader.isUnreadable(old)) return;
    // A family may accept the snapshots of another.
    if (old.className !== next.className && next.resolveSchemaCompatibility(old) !== 'incompatible') return;
    refuse(context, old, next, place);
    if (old instanceof PojoSnapshot && next instanceof KryoSnapshot) context.noteInstantiation(old, place);
    return;
  }
  if (old instanceof PojoSnapshot) return comparePojo(context, old, next as PojoSnapshot, place, compare);
  if (old instanceof EnumSnapshot) return;
  if (
    old instanceof KryoSnapshot &&
    (old.userClass !== next.userClass || loader.verdict(old, next) !== 'incompatible' || !job.loader.has(old.userClass))
  )
    return compareKryo(context, old, place);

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
  if (
    context.failureCount === failures &&
    loader.faults(old).next().done &&
    loader.verdict(old, next) === 'incompatible'
  )
    refuse(context, old, next, place);
}
