import { InputError } from '../io/errors.ts';
import { overlay } from '../java/library.ts';
import { sameSnapshot } from '../families/shared/envelope.ts';
import type { Knowledge, TypeSerializerSnapshot } from '../model/snapshot.ts';
import { AVRO_RULES } from '../families/avro/transcode.ts';
import { CUSTOM_RULES } from '../families/custom/transcode.ts';
import { KRYO_RULES } from '../families/kryo/transcode.ts';
import { Ledger } from './log.ts';
import type { NewJob } from '../job/model.ts';
import type { Whereabouts } from '../model/report.ts';
import { KRYO_COLUMN_RULE } from '../families/sql/transcode.ts';
import { COMPOSITE_RULE, NULLABLE_RULE } from '../families/basic/transcode.ts';
import { CONVERT_RULE } from '../families/basic/convert.ts';
import { ENUM_RULE } from '../families/enum/transcode.ts';
import { POJO_RULE } from '../families/pojo/transcode.ts';
import { changesBytes, type MigrationRule, type Site, type Transcode } from '../families/shared/transcode.ts';
import { noteUnmapped } from '../families/shared/rule-notes.ts';

const RULES: readonly MigrationRule[] = [
  KRYO_COLUMN_RULE,
  ...CUSTOM_RULES,
  ...KRYO_RULES,
  ...AVRO_RULES,
  POJO_RULE,
  ENUM_RULE,
  COMPOSITE_RULE,
  NULLABLE_RULE,
  CONVERT_RULE,
];

/** Unless the new classes are all that the job has, the old ones that were not edited still hold. */
export function newKnowledgeOf(job: NewJob, old: Knowledge): Knowledge {
  const kept = job.complete ? {} : old;
  return {
    classes: kept.classes ? overlay(job.classes, kept.classes) : job.classes,
    snapshotOfClass: (name) => job.snapshotOfClass(name) ?? kept.snapshotOfClass?.(name),
    flinkMajor: job.flink.major,
  };
}

function compile(old: TypeSerializerSnapshot, next: TypeSerializerSnapshot, site: Site): Transcode | undefined {
  const rule = RULES.find((one) => one.applies(old, next, site));
  if (rule?.followsClassRules) return rule.compile(old, next, site);
  const { transcode, changes } = site.observe(() => (rule ? rule.compile(old, next, site) : unruled(old, next, site)));
  // What no rule takes may be a family's once the plan accepts the conversion.
  if (rule || !changes) noteUnmapped(site, old, changes || !sameSnapshot(old, next));
  return transcode;
}

function unruled(old: TypeSerializerSnapshot, next: TypeSerializerSnapshot, site: Site): undefined {
  if (sameSnapshot(old, next) || next.resolveSchemaCompatibility(old) === 'as-is') return undefined;
  const [from, to] = [old.describe(), next.describe()];
  const change =
    from.type === to.type
      ? `${from.type} has another serializer in the new job (${from.family} before, ${to.family} now)`
      : `${from.type} becomes ${to.type}`;
  if (!site.convert && canConvert(old, next, site))
    return site.block(`${change}. The conversion must be accepted first.`, site.convertMend);
  return site.block(`${change}, and there is no conversion between them.`);
}

/** Whether `convert` would do here, by trying it. What the parts still need may then be mended in turn. */
export function canConvert(
  old: TypeSerializerSnapshot,
  next: TypeSerializerSnapshot,
  { job, oldKnowledge, declared }: Pick<Site, 'job' | 'oldKnowledge' | 'declared'>,
): boolean {
  const ledger = new Ledger();
  const settings = { job, oldKnowledge, declared, convert: true, convertMend: { label: '', patch: {} }, isLast: false };
  try {
    siteAt({}, settings, ledger).compile(old, next);
  } catch (error) {
    // A wrong rule for one of the parts is told of once the export gets that far.
    if (!(error instanceof InputError)) throw error;
  }
  return ledger.blockers.every(({ mends }) => mends.length > 0);
}

export type SiteSettings = Pick<Site, 'job' | 'oldKnowledge' | 'convert' | 'convertMend' | 'isLast' | 'declared'>;

export function siteAt(where: Whereabouts, settings: SiteSettings, ledger: Ledger): Site {
  const site: Site = {
    ...settings,
    uses: ledger.uses,
    newKnowledge: newKnowledgeOf(settings.job, settings.oldKnowledge),
    within({ field, ...changes }) {
      const path = field === undefined ? where.path : where.path === undefined ? field : `${where.path}.${field}`;
      return siteAt({ ...where, path }, { ...settings, isLast: false, declared: undefined, ...changes }, ledger);
    },
    compile: (old, next) => compile(old, next, site),
    observe(work) {
      const before = ledger.timesBlocked;
      const transcode = work();
      return { transcode, changes: changesBytes(transcode) || ledger.timesBlocked > before };
    },
    block(message, ...mends) {
      ledger.block({ ...where, message, mends });
    },
    note: (kind, message, counted = true) =>
      ledger.note({ ...where, kind, message, unit: counted ? 'values' : undefined }),
    noteLoss: (message, loss) =>
      ledger.note({ ...where, kind: 'loss', message, unit: 'values', ...(loss && { loss }) }),
  };
  return site;
}
