import { explainAvro } from '../../src/core/families/avro/explain.ts';
import { parseSchema } from '../../src/core/families/avro/parse.ts';
import { schemaText } from '../../src/core/families/avro/schema.ts';
import { AvroSnapshot } from '../../src/core/families/avro/snapshot.ts';
import { ByteReader } from '../../src/core/io/reader.ts';
import { fromBase64, toBase64 } from '../../src/core/io/text.ts';
import { bytesOf } from '../../src/core/io/writer.ts';
import type { TargetJob } from '../../src/core/job/model.ts';
import { MigrationLog } from '../../src/core/migrate/log.ts';
import { transcodeContextAt } from '../../src/core/migrate/transcode-context.ts';
import { parseFlinkVersion } from '../../src/core/model/flink-version.ts';
import type { TypeSerializerSnapshot } from '../../src/core/model/snapshot.ts';
import { EMPTY_PLAN, type Plan } from '../../src/core/plan/schema.ts';
import type { AvroCase } from './avro-cases.ts';
import { builtInRegistry, evolutions } from './families.ts';

/** What flink-avro made of a case. Bytes are in base64. */
export interface AvroOutcome {
  snapshot: string;
  stored: string[];
  verdict: string;
  migrated?: string[];
  failure?: string;
}

export const readerOf = (bytes: Uint8Array) => new ByteReader(bytes, { file: 'test', offset: 0 });

/** Compiles a migration as an export does. `apply` gives the new bytes of a value. */
export function migration(old: TypeSerializerSnapshot, next: TypeSerializerSnapshot, plan: Plan = EMPTY_PLAN) {
  const log = new MigrationLog();
  const job = { plan, flink: parseFlinkVersion('2.2'), complete: true, evolutions } as TargetJob;
  const settings = { job, oldDecoding: {}, convert: false, convertFix: { label: '', patch: {} }, isLast: true };
  const transcode = transcodeContextAt({}, settings, log).compile(old, next);
  const apply = (bytes: Uint8Array) => (transcode ? bytesOf((out) => transcode(readerOf(bytes), out)) : bytes);
  return { log, apply };
}

/** Our answers and Flink's to one case, in a form that is equal where they agree. */
export function oursAndFlinks({ name, generic, new: text, old: oldText }: AvroCase, outcome: AvroOutcome) {
  const old = builtInRegistry().read(readerOf(fromBase64(outcome.snapshot))) as AvroSnapshot;
  const next = new AvroSnapshot(old.runtimeClass, parseSchema({ name, text }));
  const verdict = next.resolveSchemaCompatibility(old);
  const { fields, failures, warnings } = explainAvro(old, next);
  const works = verdict !== 'incompatible' && failures.length === 0;
  // Flink does not resolve generic records, so its bytes are right only where no field has shifted.
  const comparesBytes = works && !(generic && warnings.some(({ code }) => code === 'fields-shifted'));
  const ours = {
    name,
    schema: schemaText(parseSchema({ name, text: oldText })),
    verdict,
    blamesAField: fields.some((field) => field.verdict === 'incompatible'),
    works,
    migrated: comparesBytes && outcome.stored.map((value) => toBase64(migration(old, next).apply(fromBase64(value)))),
  };
  const flinks = {
    name,
    schema: old.text,
    verdict: outcome.verdict,
    blamesAField: outcome.verdict === 'incompatible',
    works: outcome.migrated !== undefined,
    migrated: comparesBytes && outcome.migrated,
  };
  return [ours, flinks] as const;
}
