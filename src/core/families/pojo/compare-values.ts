import type { JavaType } from '../../java/model.ts';
import { OBJECT } from '../../java/primitives.ts';
import { shortName, typeText } from '../../java/type-text.ts';
import { KryoSnapshot } from '../kryo/snapshot.ts';
import type { PojoField, PojoSnapshot } from './snapshot.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import { extendsClass, findField, isStored } from '../extraction/class-hierarchy.ts';
import { primitiveOf, typeOfSnapshot } from '../evolution/stored-types.ts';
import { boxedErasure, reflect } from '../extraction/types.ts';
import { isAtLeast } from '../../model/flink-version.ts';
import { type Context, type Place } from '../evolution/compare-context.ts';
import { under } from '../evolution/issue.ts';
import { fieldFix, rewriteFix } from '../evolution/fixes.ts';

/** Reflection widens a number towards the right, when it sets a primitive field. */
const WIDENING = ['byte', 'short', 'int', 'long', 'float', 'double'];

export function widens(stored: Snapshot, declared: JavaType | undefined): boolean {
  const rank = WIDENING.indexOf(primitiveOf(stored)?.replace('char', 'short') ?? '');
  return declared?.kind === 'primitive' && rank >= 0 && WIDENING.indexOf(declared.name) > rank;
}

/** What fails when Flink sets the stored values of a POJO's fields in the new class, which no verdict shows. */
export class FieldValues {
  constructor(
    private readonly context: Context,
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
      !(snapshot instanceof KryoSnapshot) ||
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
    const isKryo = this.next.fields.some((field) => field.name === name && field.snapshot instanceof KryoSnapshot);
    if (
      value === target ||
      target.includes(OBJECT) ||
      widens(snapshot, declared) ||
      isKryo ||
      snapshot instanceof KryoSnapshot ||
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

  /** Flink 1 asks Kryo for a blank value of each field that it has, and Kryo 2 cannot open a record. */
  recordsUnderKryo(bound: readonly PojoField[]): void {
    const { context, old, next } = this;
    if (context.job.flink.major !== 1) return;
    for (const { name, snapshot } of next.fields) {
      if (!(snapshot instanceof KryoSnapshot) || context.job.classes.get(snapshot.userClass)?.kind !== 'record')
        continue;
      const { registrations, defaultClasses, defaultInstances } = snapshot.settings;
      const own = registrations.find((one) => one.name === snapshot.userClass)?.value;
      if (own?.serializerClass ?? own?.serializerInstance ?? defaultClasses[0] ?? defaultInstances[0]) continue;
      if (context.evidence.isUnused(old)) return;
      const isStoredSo = bound.some((field) => field.name === name && field.snapshot instanceof KryoSnapshot);
      context.add({
        code: 'record-under-kryo',
        // Only a job that gets as far as using the new serializer meets a field that was added.
        severity: isStoredSo ? 'failure' : 'doubt',
        stage: 'read',
        exception: 'UnsupportedOperationException',
        path: under(this.place.path, name),
        message: `${name} is a record that goes to Kryo, and the Kryo of Flink 1 cannot make or read one.`,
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
