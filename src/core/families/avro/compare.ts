import { bytesOf } from '../../io/writer.ts';
import type { LossMark, Offenders } from '../../plan/finding.ts';
import { EMPTY_PLAN } from '../../plan/schema.ts';
import { CompareContext, type Place } from '../evolution/compare-context.ts';
import type { CompareRule } from '../evolution/compare.ts';
import { snapshotId } from '../evolution/evidence.ts';
import { type Issue, MIGRATION_EXCEPTION, under } from '../evolution/issue.ts';
import { explainAvro } from './explain.ts';
import { renamedType } from './names.ts';
import { resolveSchemas } from './resolution.ts';
import { isNamed } from './schema.ts';
import { AvroSnapshot } from './snapshot.ts';
import { avroTranscoder } from './transcode.ts';

declare module '../../plan/codes.ts' {
  interface FamilyCodes {
    avro:
      | 'avro-incompatible'
      | 'avro-unreadable'
      | 'fields-shifted'
      | 'generic-record-keeps-schema'
      | 'generic-record-not-migrated'
      | 'meaning-changed'
      | 'precision-lost'
      | 'symbol-defaulted';
  }
}

/** Runs Avro's rules on each value as an would. A loss that an does not count concerns every value. */
function entriesWithAvroLoss(
  context: CompareContext,
  old: AvroSnapshot,
  next: AvroSnapshot,
  { name }: LossMark,
): Offenders | undefined {
  return context.entriesWhere(old, [name, snapshotId(next)], () => {
    const { transcoding, log } = context.restore.dryRun({ label: '', patch: {} });
    const transcode = avroTranscoder(resolveSchemas(old.schema, next.schema, EMPTY_PLAN), EMPTY_PLAN, transcoding);
    const countedEffects = log.countedEffects.filter(({ loss }) => loss?.name === name);
    if (!transcode || countedEffects.length === 0) return () => true;
    return (input) => {
      for (const counted of countedEffects) counted.count = 0;
      bytesOf((out) => transcode(input, out));
      return countedEffects.some(({ count }) => count > 0);
    };
  });
}

function compareAvro(context: CompareContext, old: AvroSnapshot, next: AvroSnapshot, place: Place): void {
  const { fields, warnings, failures } = explainAvro(old, next);
  const placed = <Part extends { path: string }>(part: Part): Part => ({ ...part, path: under(place.path, part.path) });
  const avroSchema = isNamed(old.schema) ? renamedType(context.job.plan, old.schema) : undefined;
  context.fields.push(...fields.map((field) => ({ ...placed(field), avroSchema })));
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
      placed<Issue>({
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

export const AVRO_COMPARE: CompareRule<AvroSnapshot> = {
  owns: (snapshot) => snapshot instanceof AvroSnapshot,
  compare(context, old, next, place) {
    if (!(next instanceof AvroSnapshot)) return false;
    compareAvro(context, old, next, place);
    return true;
  },
};
