import { isSameCode } from '../../java/compare-code.ts';
import { type Construction, RecordConstructor } from '../../java/evaluation/record-constructor.ts';
import { definitionsOf } from '../../java/library.ts';
import { shortName } from '../../java/type-text.ts';
import { restoreSerializer } from '../../model/snapshot.ts';
import { isObject } from '../../model/value.ts';
import type { CompareContext, Place } from '../evolution/compare-context.ts';
import { type Answer, libraryId } from '../evolution/evidence.ts';
import { PojoSnapshot } from './snapshot.ts';

/** Flink makes each record through its canonical constructor, which may refuse or change what is stored. */
export function noteRecordConstructor(
  context: CompareContext,
  old: PojoSnapshot,
  next: PojoSnapshot,
  { path }: Place,
): void {
  const { job, evidence, decoding } = context;
  if (job.classes.get(next.userClass)?.kind !== 'record') return;
  const definitions = definitionsOf(job.library);
  const record = RecordConstructor.of(definitions, next.userClass);
  if (!record || context.loader.verdict(old, next) === 'incompatible' || evidence.isUnused(old)) return;
  const entriesWhere = (kinds: readonly Construction[]): Answer | undefined =>
    evidence.dataCheck({
      kind: 'values',
      snapshot: old,
      id: `constructor ${libraryId(job.classes)} ${kinds.join()}`,
      start() {
        const serializer = restoreSerializer(old, decoding);
        return (input) => {
          const value = serializer.read(input);
          return isObject(value) && kinds.includes(record.construct(value));
        };
      },
    });
  const any = entriesWhere(['throws', 'changes', 'unknown']);
  if (!any || (any.offenders.count === 0 && !any.isPartial)) return;
  const [throws, changes, unknown] = (['throws', 'changes', 'unknown'] as const).map((kind) => {
    const offenders = entriesWhere([kind])?.offenders;
    return offenders?.count ? offenders : undefined;
  });
  const name = `The constructor of ${shortName(next.userClass)}`;
  if (throws) {
    context.add({
      code: 'record-refuses-values',
      severity: 'failure',
      stage: 'read',
      exception: 'RuntimeException: Could not instantiate record',
      path,
      offenders: throws,
      message: `${name} throws on stored values. Correct or delete those entries, or let it accept them.`,
    });
  }
  if (changes) {
    const message = `${name} changes stored values as Flink reads them.`;
    context.add({ code: 'record-changes-values', severity: 'warning', path, offenders: changes, message });
  }
  if (!unknown && !any.isPartial) return;
  // What the same code once let through is taken to pass again.
  const { classes: oldClasses } = job.writtenWith ?? decoding;
  if (oldClasses && isSameCode(definitionsOf(oldClasses), definitions, next.userClass, '<init>')) return;
  const message = `${name} has code that is not followed, and may refuse or change stored values. If it is unchanged, give the old classes (--old-classes), as source or compiled like the new ones.`;
  context.add({ code: 'record-constructor-unknown', severity: 'doubt', path, offenders: unknown, message });
}
