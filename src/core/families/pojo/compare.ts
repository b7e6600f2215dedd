import { RecordConstructor } from '../../java/evaluation/record-constructor.ts';
import { definitionsOf } from '../../java/library.ts';
import type { JavaClass } from '../../java/model.ts';
import { shortName } from '../../java/type-text.ts';
import { type TypeSerializerSnapshot as Snapshot, worstVerdict } from '../../model/snapshot.ts';
import { toJson } from '../../model/value.ts';
import type { FieldReport, Offenders } from '../../plan/finding.ts';
import { fieldRule } from '../../plan/rules.ts';
import { EnumSnapshot } from '../enum/snapshot.ts';
import { changesAnything, type CompareContext, type Place } from '../evolution/compare-context.ts';
import type { CompareRule } from '../evolution/compare.ts';
import { fieldFix, rewriteFix } from '../evolution/fixes.ts';
import { type Issue, under } from '../evolution/issue.ts';
import { classLoss } from '../evolution/loss.ts';
import type { Rename } from '../evolution/renamed-field.ts';
import { SnapshotMaker } from '../evolution/snapshot-maker.ts';
import { findField, isStored } from '../extraction/class-hierarchy.ts';
import { sameSnapshot } from '../shared/envelope.ts';
import { compareSubclasses } from './compare-subclasses.ts';
import { FieldValues, noteInstantiation } from './compare-values.ts';
import { binds, boundField, pojoAsRead, pojoFaults } from './loading.ts';
import { noteRecordConstructor } from './record-constructor.ts';
import { type PojoField, PojoSnapshot } from './snapshot.ts';
import { pojoRename } from './transcode-fields.ts';
import { entriesWithField, watchPojo } from './watch.ts';

declare module '../../plan/codes.ts' {
  interface FamilyCodes {
    pojo:
      | 'cannot-instantiate'
      | 'erased-array'
      | 'field-moved'
      | 'field-never-saved'
      | 'field-not-serialized'
      | 'field-renamed'
      | 'null-in-primitive'
      | 'null-unless-primitive'
      | 'record-changes-values'
      | 'record-component-removed'
      | 'record-constructor'
      | 'record-constructor-unknown'
      | 'record-refuses-values'
      | 'subclass-unrelated'
      | 'subclass-without-schema';
  }
}

type Row = Pick<FieldReport, 'change' | 'verdict' | 'reason'> & Partial<FieldReport>;

/** One stored POJO beside the new one. */
class PojoComparison {
  private readonly rows: FieldReport[] = [];
  private readonly values: FieldValues;

  constructor(
    private readonly context: CompareContext,
    private readonly old: PojoSnapshot,
    private readonly next: PojoSnapshot,
    private readonly place: Place,
  ) {
    this.values = new FieldValues(context, old, next, place);
  }

  run(): void {
    const { context, old, next } = this;
    const stored = old.fields.filter(({ declaringClass }) => declaringClass !== undefined);
    const bound = stored.filter((field) => this.isBound(field));
    const removed = stored.filter((field) => !bound.includes(field));
    const added = next.fields.filter(({ name }) => bound.every((field) => field.name !== name));
    const start = context.fields.length;
    for (const field of bound) this.kept(field);
    for (const field of removed) this.removed(field, added);
    for (const field of old.fields.filter((one) => !bound.includes(one))) this.discarded(field);
    for (const field of added.filter(({ name }) => removed.every((gone) => gone.name !== name))) this.added(field);
    context.fields.push(
      ...[...context.fields.splice(start), ...this.rows].sort((left, right) => (left.path < right.path ? -1 : 1)),
    );
    if (removed.length > 0)
      context.lost.set(
        old,
        removed.map(({ name }) => name),
      );
    noteInstantiation(context, old, this.place);
    this.values.recordCrash(bound);
    this.values.blankValues(bound);
  }

  private isBound({ name, declaringClass }: PojoField): boolean {
    const { old, next, context } = this;
    if (old.userClass === next.userClass) return binds(context.job, old, declaringClass, name);
    return next.fields.some((field) => field.name === name);
  }

  private row(name: string, row: Row): void {
    const { job } = this.context;
    const declared = findField(this.next.userClass, name, job.loader.find);
    const { file, line } = declared?.owner ?? job.loader.find(this.next.userClass) ?? {};
    const source = file !== undefined && line !== undefined ? { file, line: declared?.field.line ?? line } : undefined;
    const typeIn = ({ fields }: PojoSnapshot): string | undefined =>
      fields.find((field) => field.name === name)?.snapshot.describe().type;
    const types = { oldType: typeIn(this.old), newType: typeIn(this.next) };
    this.rows.push({
      path: under(this.place.path, name),
      className: this.old.userClass,
      ...types,
      source,
      mends: [],
      ...row,
    });
  }

  private note(name: string, issue: Omit<Issue, 'path'>, row: Pick<Row, 'change' | 'verdict'>): void {
    this.context.add({ ...issue, path: under(this.place.path, name) });
    this.row(name, { ...row, reason: issue.message, mends: issue.mends ?? [] });
  }

  private kept(field: PojoField): void {
    const { context, old, next, place } = this;
    const { name, snapshot } = field;
    const matching = next.fields.find((candidate) => candidate.name === name);
    const boundTo = old.userClass === next.userClass ? boundField(context.job, field.declaringClass, name) : undefined;
    if (!matching || (boundTo && boundTo.owner.name !== matching.declaringClass)) return this.unserialized(field);

    const path = under(place.path, name);
    const convert = [fieldFix('Convert it', old.userClass, { field: name, convert: true })];
    const before = context.issues.length;
    context.compare(snapshot, matching.snapshot, {
      ...place,
      path,
      convert,
      isField: true,
      isValue: false,
      declared: boundTo?.field.type,
    });
    this.values.nulls(field);
    if (boundTo) this.values.erasedArray(field, boundTo.field.type);
    const verdict = context.loader.verdict(snapshot, matching.snapshot);
    if (verdict === 'incompatible' && boundTo && (!place.unchecked || place.discarded))
      this.values.assignment(field, boundTo.field.type);
    const found = context.issues.slice(before);
    const own = found.filter((issue) => issue.path === path);
    const isRetyped = own.some(({ code }) => code === 'type-changed');
    const isSame = sameSnapshot(snapshot, matching.snapshot) && verdict !== 'incompatible';
    this.row(name, {
      change: isRetyped ? 'type-changed' : isSame ? 'unchanged' : 'changed-within',
      verdict: worstVerdict([
        verdict,
        ...found.filter(({ severity }) => severity === 'doubt').map(() => 'unknown' as const),
      ]),
      reason: own[0]?.message ?? (isSame ? '' : whatChanged(snapshot, matching.snapshot)),
      mends: own.flatMap(({ mends = [] }) => mends),
    });
  }

  /** The field is still there for reflection, but the new serializer does not have it. */
  private unserialized({ name, declaringClass }: PojoField): void {
    const { field, owner } = boundField(this.context.job, declaringClass, name) ?? {};
    if (!field) return this.removed(this.old.fields.find((stored) => stored.name === name)!, []);
    const how = isStored(field)
      ? `is still in ${shortName(owner!.name)}, which is no longer a superclass`
      : `is ${field.isStatic ? 'static' : 'transient'} now`;
    const issue = {
      code: 'field-not-serialized' as const,
      message: `${name} ${how}. Flink does not take that for a removal: delete or rename the field.`,
      mends: [rewriteFix(this.old.userClass, 'Rewrite it without the field')],
    };
    const fault: Partial<Issue> = this.place.unchecked
      ? {
          severity: 'doubt',
          message: `${name} ${how}, yet the stored serializer of an unregistered subclass goes on setting it.`,
        }
      : {
          stage: 'compare',
          exception:
            'IllegalStateException: a present field should have its associated new field serializer available.',
        };
    this.note(name, { ...issue, severity: 'failure', ...fault }, { change: 'removed', verdict: 'incompatible' });
  }

  private removed(field: PojoField, added: readonly PojoField[]): void {
    const { old, context } = this;
    const { name } = field;
    const verdict = 'after-migration';
    const namesake = added.find((candidate) => candidate.name === name);
    if (namesake) {
      const [from, to] = [field, namesake].map(({ declaringClass }) => shortName(declaringClass!));
      const message = `${name} moved from ${from} to ${to}. Flink looks for it only in ${from} and above, so its values are lost.`;
      const mends = [fieldFix('Carry its values', old.userClass, { field: name, from: name })];
      const lost = { loss: classLoss('field-moved', old.userClass, name), offenders: this.entriesWith(field) };
      return this.note(
        name,
        { code: 'field-moved', severity: 'warning', message, mends, ...lost },
        { change: 'moved', verdict },
      );
    }
    const rename = pojoRename(old, this.next, field);
    const offenders = rename && this.entriesWith(field, rename.takes);
    const mends = rename?.takes && offenders?.count === 0 ? [] : (rename?.loss.mends ?? []);
    const hint = mends.length > 0 ? ' Flink takes a renamed field for one removed and one added.' : '';
    const code = mends.length > 0 ? 'field-renamed' : 'field-removed';
    this.note(
      name,
      {
        code,
        severity: 'warning',
        message: `The values of ${name} are lost.${hint}`,
        mends,
        loss: rename?.loss,
        offenders,
      },
      { change: 'removed', verdict },
    );
    if (context.job.isDeclared && !context.job.complete) {
      const message = `A savepoint does not show whether ${name} was deleted. The restore fails if it was made transient, if its class was deleted too, or for some records. Give the classes as well.`;
      context.add({ code: 'classes-needed', severity: 'doubt', path: under(this.place.path, name), message });
    }
  }

  private entriesWith(field: PojoField, takes?: Rename['takes']): Offenders | undefined {
    const { context, old, next, place } = this;
    // Within a removed field, it is that field which is lost.
    return place.discarded ? undefined : entriesWithField(context, old, next, field, takes);
  }

  /** Flink reads a removed field with its stored serializer, into the new classes. */
  private discarded({ name, snapshot }: PojoField): void {
    const { context, old, place } = this;
    if (!changesAnything(context.job) || context.loader.hasFaults(snapshot)) return;
    const [issues, rows] = [context.issues.length, context.fields.length];
    const convert = [rewriteFix(old.userClass, 'Rewrite it without the field')];
    const inner = { path: under(place.path, name), convert, unchecked: true, discarded: true };
    context.compare(snapshot, new SnapshotMaker(context.job.loader).newSnapshot(snapshot), inner);
    context.fields.length = rows;
    for (const issue of context.issues.splice(issues)) {
      // Nothing uses the value, so another type matters only where reflection cannot set it.
      const isHarmless = issue.code === 'type-changed' && issue.severity === 'failure' && !issue.whenRead;
      if (issue.severity === 'warning' || isHarmless) continue;
      const message = `${issue.message} Flink still reads the removed field ${name}.`;
      context.add({ ...issue, ...issue.whenRead, message, mends: convert });
    }
  }

  private added({ name, snapshot }: PojoField): void {
    const { context, old, next, place } = this;
    const row = { change: 'added', verdict: 'after-migration' } as const;
    if (place.unchecked) {
      const message = `Flink goes on using the stored serializer of an unregistered subclass, so ${name} may never be saved.`;
      return this.note(
        name,
        { code: 'field-never-saved', severity: 'warning', message, mends: [rewriteFix(old.userClass)] },
        row,
      );
    }
    const initial = context.job.initialValue(next.userClass, name);
    const owners = [old.userClass, ...old.fields.flatMap(({ declaringClass }) => declaringClass ?? [])];
    const isRenamed = fieldRule(context.job.plan, owners, name)?.from !== undefined;
    const mends = isRenamed ? [] : [fieldFix('Give it a default', old.userClass, { field: name }, 'default')];
    const generic = context.generic(snapshot);
    const asGeneric =
      generic?.reason === undefined ? '' : ` It goes to ${generic.serializer}, because ${generic.reason}.`;
    const reason = initial.known
      ? `It starts as ${toJson(initial.value)}.`
      : `It starts as the constructor leaves it, which cannot be told here (${initial.reason}). An export needs a default.`;
    this.row(name, { ...row, reason: reason + asGeneric, mends });
    if (initial.known || context.job.classes.get(next.userClass)?.kind !== 'record' || context.evidence.isUnused(old))
      return;
    const message = `Flink passes Java's default for ${name} to the record's constructor, which may refuse it: ${initial.reason}.`;
    context.add({ code: 'record-constructor', severity: 'doubt', path: under(place.path, name), message, mends });
  }
}

function whatChanged(old: Snapshot, next: Snapshot): string {
  const type = next.describe().type;
  if (old instanceof EnumSnapshot && next instanceof EnumSnapshot)
    return `The constants of ${type} change. Values keep their names.`;
  return `Something within ${type} changes.`;
}

/** A stored POJO's serializer asks nothing of a class's access, but for the instantiation, which is judged apart. */
function asIfPublic({ job: { loader } }: CompareContext, old: PojoSnapshot): Snapshot {
  const find = (name: string): JavaClass | undefined => {
    const model = loader.find(name);
    if (!model || !loader.storedWithFields(name)) return model;
    const methods = model.methods.map((one) => (one.name === '<init>' ? { ...one, access: 'public' as const } : one));
    return { ...model, access: 'public', methods };
  };
  return new SnapshotMaker(loader, find).newSnapshot(old);
}

function comparePojo(context: CompareContext, old: PojoSnapshot, next: Snapshot, place: Place): boolean {
  if (place.discarded && context.generic(next)?.reason !== undefined) {
    const opened = asIfPublic(context, old);
    if (opened instanceof PojoSnapshot) {
      context.compare(old, opened, place);
      return true;
    }
  }
  if (!(next instanceof PojoSnapshot) || !context.isSameClass(old, next)) return false;
  new PojoComparison(context, old, next, place).run();
  noteRecordConstructor(context, old, next, place);
  compareSubclasses(context, old, next, place);
  return true;
}

export const POJO_COMPARE: CompareRule<PojoSnapshot> = {
  owns: (snapshot) => snapshot instanceof PojoSnapshot,
  outline: ({ fields, subclasses }) => ({
    members: fields.map(({ name }) => name),
    subclasses: subclasses.map(({ name }) => name),
  }),
  loadFaults: pojoFaults,
  asRead: pojoAsRead,
  compare: comparePojo,
  noteRefusal(context, old, next, place, refusal) {
    context.add(refusal);
    if (context.generic(next)) noteInstantiation(context, old, place);
  },
  runsJobCode: ({ library, loader }, { userClass }) =>
    RecordConstructor.of(definitionsOf(library), loader.rename(userClass)) !== undefined,
  watch: watchPojo,
};
