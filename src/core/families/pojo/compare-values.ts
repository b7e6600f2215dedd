import type { JavaType } from '../../java/model.ts';
import { OBJECT } from '../../java/primitives.ts';
import { shortName, typeText } from '../../java/type-text.ts';
import { isAtLeast } from '../../model/flink-version.ts';
import { type CompareContext, type Place, widens } from '../evolution/compare-context.ts';
import { ruleOf } from '../evolution/compare.ts';
import { fieldFix, rewriteFix } from '../evolution/fixes.ts';
import { under } from '../evolution/issue.ts';
import { primitiveOf, typeOfSnapshot } from '../evolution/stored-types.ts';
import { extendsClass, findField, isStored } from '../extraction/class-hierarchy.ts';
import { boxedErasure, reflect } from '../extraction/types.ts';
import type { PojoField, PojoSnapshot } from './snapshot.ts';

/** What fails when Flink sets the stored values of a POJO's fields in the new class, which no verdict shows. */
export class FieldValues {
  constructor(
    private readonly context: CompareContext,
    private readonly old: PojoSnapshot,
    private readonly next: PojoSnapshot,
    private readonly place: Place,
  ) {}

  nulls({ name, snapshot }: PojoField): void {
    const { context, old, next } = this;
    const { job, evidence } = context;
    const primitive = primitiveOf(snapshot);
    const mayBePrimitive = job.isDeclared && !job.complete && primitive !== undefined;
    if (!mayBePrimitive && !job.isPrimitive(next.userClass, name)) return;
    const offenders = evidence.usage(old)?.nulls.get(name);
    if (!offenders) return;
    const found = {
      path: under(this.place.path, name),
      offenders,
      mends: [fieldFix('Give nulls a value', old.userClass, { field: name }, 'whenNull')],
    };
    if (mayBePrimitive) {
      const message = `${name} is null in some entries. A savepoint does not show whether it became a primitive ${primitive}, which would fail. Give the classes as well.`;
      return context.add({ ...found, code: 'null-unless-primitive', severity: 'doubt', message });
    }
    const type = typeText(findField(next.userClass, name, job.loader.find)!.field.type);
    const exception = `IllegalArgumentException: Can not set ${type} field ${next.userClass}.${name} to null value`;
    context.add({
      ...found,
      code: 'null-in-primitive',
      severity: 'failure',
      stage: 'read',
      exception,
      message: `${name} is a primitive ${type}, but null is stored.`,
    });
  }

  /** Before it reads a POJO, Flink up to 2.2 fills each field with a blank value: here a bare Object, which is no array. */
  erasedArray({ name, snapshot }: PojoField, declared: JavaType): void {
    const { context, old } = this;
    if (
      isAtLeast(context.job.flink, 2, 3) ||
      declared.kind !== 'array' ||
      !context.generic(snapshot) ||
      snapshot.userClass !== OBJECT ||
      context.evidence.isUnused(old)
    )
      return;
    context.add({
      code: 'erased-array',
      severity: 'failure',
      stage: 'read',
      exception: 'IllegalArgumentException',
      path: under(this.place.path, name),
      message: `${name} is an array of a type variable that nothing fills in. Flink writes such a class, but cannot read it back.`,
    });
  }

  /** The heap backend reads every value before it compares snapshots, so a changed type can fail there first. */
  assignment({ name, snapshot }: PojoField, declared: JavaType): void {
    const { context, old } = this;
    const value = boxedErasure(reflect(typeOfSnapshot(snapshot)));
    const target = boxedErasure(reflect(declared));
    const becomesGeneric = this.next.fields.some((field) => field.name === name && context.generic(field.snapshot));
    if (
      value === target ||
      target.includes(OBJECT) ||
      widens(snapshot, declared) ||
      becomesGeneric ||
      context.generic(snapshot) ||
      extendsClass(value, target, context.job.loader.find)
    )
      return;
    const refusal = context.issues.findLastIndex(
      ({ code, path }) => code === 'type-changed' && path === under(this.place.path, name),
    );
    if (refusal < 0 || context.evidence.known?.usage(old).values === 0) return;
    const onHeap = `IllegalArgumentException: Can not set ${typeText(declared, (full) => full)} field ${old.userClass}.${name} to ${value}`;
    context.issues[refusal] = { ...context.issues[refusal]!, whenRead: { exception: onHeap } };
  }

  /** The POJO's serializer asks that of each field for a blank value. */
  blankValues(bound: readonly PojoField[]): void {
    const { context, old, next } = this;
    for (const { name, snapshot } of next.fields) {
      const rule = ruleOf(context.job.evolutions, snapshot);
      const fault = rule?.instanceFault?.(context.job, snapshot);
      if (!fault) continue;
      if (context.evidence.isUnused(old)) return;
      const isStoredSo = bound.some((field) => field.name === name && rule!.owns(field.snapshot));
      context.add({
        code: fault.code,
        // Only a job that gets as far as using the new serializer meets a field that was added.
        severity: isStoredSo ? 'failure' : 'doubt',
        stage: 'read',
        exception: fault.exception,
        path: under(this.place.path, name),
        message: `${name} ${fault.message}`,
      });
    }
  }

  /** JavaRecordBuilderFactory skips its mapping of indexes when the fields left are in the order of the components. */
  recordCrash(bound: readonly PojoField[]): void {
    const { context, old, next } = this;
    const record = context.job.classes.get(next.userClass);
    if (record?.kind !== 'record') return;
    const components = record.fields.filter(isStored).map(({ name }) => name);
    const isInOrder = components.join() === bound.map(({ name }) => name).join();
    if (!isInOrder || bound.every((field, index) => old.fields[index] === field) || context.evidence.isUnused(old))
      return;
    context.add({
      code: 'record-component-removed',
      severity: 'failure',
      stage: 'read',
      exception: 'ArrayIndexOutOfBoundsException',
      path: this.place.path,
      message: `${shortName(next.userClass)} loses a component and declares the rest in alphabetical order, which crashes Flink. Declare them in another order.`,
      mends: [rewriteFix(old.userClass)],
    });
  }
}

/** The stored serializer makes each value with the constructor that has no arguments, which must be public before Flink 2.2. */
export function noteInstantiation(context: CompareContext, old: PojoSnapshot, { path }: Place): void {
  const model = context.job.classes.get(old.userClass);
  if (!model || model.kind === 'record') return;
  const isAbstract = model.isAbstract === true || model.kind === 'interface';
  const bare = model.methods.find(({ name, parameters }) => name === '<init>' && parameters.length === 0);
  const isHidden = !isAtLeast(context.job.flink, 2, 2) && (model.access !== 'public' || bare?.access !== 'public');
  if (!isAbstract && bare && !isHidden) return;
  // Most abstract classes always were, so only values that were seen count against one.
  if (isAbstract ? !context.evidence.usage(old)?.values : context.evidence.isUnused(old)) return;
  const name = shortName(old.userClass);
  context.add({
    code: 'cannot-instantiate',
    severity: 'failure',
    stage: 'read',
    path,
    message: isAbstract
      ? `${name} is abstract now, but values of that very class are stored.`
      : `Flink cannot make a ${name} without a ${bare ? 'public class and ' : ''}constructor that has no arguments.`,
    exception: isAbstract
      ? isAtLeast(context.job.flink, 2, 3)
        ? 'InstantiationException'
        : 'NullPointerException'
      : bare
        ? 'IllegalAccessException'
        : `NoSuchMethodException: ${old.userClass}.<init>()`,
  });
}
