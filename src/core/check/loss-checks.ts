import { toBase64 } from '../io/text.ts';
import { bytesOf } from '../io/writer.ts';
import type { AvroSnapshot } from '../families/avro/snapshot.ts';
import { snapshotBytes } from '../families/shared/envelope.ts';
import { FieldSkipper } from '../families/basic/field-skipper.ts';
import type { PojoField, PojoSnapshot } from '../families/pojo/snapshot.ts';
import { POJO_FLAG } from '../families/pojo/values.ts';
import { restoreSerializer, type TypeSerializerSnapshot as Snapshot } from '../model/snapshot.ts';
import { avroTranscoder } from '../families/avro/transcode.ts';
import { resolveSchemas } from '../families/avro/resolution.ts';
import { MigrationLog } from '../migrate/log.ts';
import type { Rename } from '../families/evolution/renamed-field.ts';
import { transcodeContextAt } from '../migrate/transcode-context.ts';
import { EMPTY_PLAN } from '../plan/schema.ts';
import type { LossMark, Offenders } from '../plan/finding.ts';
import type { Context } from '../families/evolution/compare-context.ts';
import type { ValueTest } from './scan-cache.ts';

// Finds the entries that a loss concerns. Each function gives nothing while that cannot be told.

export function entriesWhere(
  context: Context,
  old: Snapshot,
  what: readonly string[],
  start: () => ValueTest,
): Offenders | undefined {
  const answer = context.evidence.dataCheck({ kind: 'values', snapshot: old, id: what.join(' '), start });
  return answer?.offenders.count === 0 && answer.isPartial ? undefined : answer?.offenders;
}

const idOf = (snapshot: Snapshot): string => toBase64(snapshotBytes(snapshot));

/** The entries in which the field has a value. With `takes`, one that a field of `next` could hold. */
export function entriesWithField(
  context: Context,
  old: PojoSnapshot,
  next: PojoSnapshot,
  field: PojoField,
  takes?: Rename['takes'],
): Offenders | undefined {
  return entriesWhere(context, old, [field.name, takes ? idOf(next) : ''], () => {
    const upToField = old.fields.slice(0, old.fields.indexOf(field) + 1);
    const serializers = upToField.map(({ snapshot }) => restoreSerializer(snapshot, context.savepoint.decoding));
    const own = serializers.pop()!;
    const earlier = new FieldSkipper(serializers);
    return (input) => {
      if (input.u8() !== POJO_FLAG.exact) return false;
      earlier.skip(input);
      return !input.boolean() && (takes?.(own.read(input)) ?? true);
    };
  });
}

/** Runs Avro's rules on each value as an export would. A loss that an export does not count concerns every value. */
export function entriesWithAvroLoss(
  context: Context,
  old: AvroSnapshot,
  next: AvroSnapshot,
  { name }: LossMark,
): Offenders | undefined {
  return entriesWhere(context, old, [name, idOf(next)], () => {
    const { job, savepoint } = context;
    const log = new MigrationLog();
    const convertFix = { label: '', patch: {} };
    const transcoding = transcodeContextAt(
      {},
      { job, oldDecoding: savepoint.decoding, convert: false, convertFix, isLast: false },
      log,
    );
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
