import { subclassesOf } from '../../java/subclasses.ts';
import type { DataType, FieldType, RecordType } from '../../model/data-type.ts';
import type { PojoSnapshot } from './snapshot.ts';
import { type RestoreContext, type TypeSerializerSnapshot, typeOf } from '../../model/snapshot.ts';

/** A subclass may hold its own superclass, so within one context each class that values alone name has one type. */
const unstored = new WeakMap<RestoreContext, Map<string, RecordType | undefined>>();

function unstoredSubclass(name: string, context: RestoreContext): RecordType | undefined {
  const known = unstored.get(context) ?? new Map<string, RecordType | undefined>();
  unstored.set(context, known);
  if (known.has(name)) return known.get(name);
  const type: RecordType = { kind: 'record', form: 'object', name, fields: [] };
  known.set(name, type);
  const snapshot = context.snapshotOfClass?.(name);
  const derived = snapshot && typeOf(context.nested(snapshot));
  known.set(name, derived?.kind === 'record' ? Object.assign(type, derived) : undefined);
  return known.get(name);
}

export function pojoType({ userClass, fields, subclasses }: PojoSnapshot, context: RestoreContext): RecordType {
  const typeOfPart = (snapshot: TypeSerializerSnapshot): DataType => typeOf(context.nested(snapshot));
  const others = subclassesOf(userClass, context.classes).filter((name) =>
    subclasses.every((one) => one.name !== name),
  );
  return {
    kind: 'record',
    form: 'object',
    name: userClass,
    fields: fields.map(({ name, declaringClass, snapshot }): FieldType => {
      if (declaringClass === undefined) return { name, type: typeOfPart(snapshot), isLeftOver: true };
      const owner = context.classes?.get(declaringClass);
      return { name, type: typeOf(context.nested(snapshot), owner?.fields.find((one) => one.name === name)?.type) };
    }),
    subclasses: [
      ...subclasses.map(({ snapshot }) => typeOfPart(snapshot)),
      ...others.map((name) => unstoredSubclass(name, context)),
    ].filter((type) => type?.kind === 'record'),
  };
}
