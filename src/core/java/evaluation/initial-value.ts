import { toBase64 } from '../../io/text.ts';
import type { Definition, Definitions } from '../definition.ts';
import type { Constant, ConstantValue, JavaClass, JavaField, JavaType } from '../model.ts';
import { shortName, typeText } from '../type-text.ts';
import { Machine } from './machine.ts';
import { defaultOf, Unknowable, unboxedName, unknown, type Value } from './values.ts';

const USUAL_CLASSES = new Map(
  Object.entries({ List: 'ArrayList', Set: 'HashSet', Map: 'HashMap' }).map(([declared, usual]) => [
    `java.util.${declared}`,
    `java.util.${usual}`,
  ]),
);

/** The class of a collection, where its declared type does not tell it. */
function unusualClass(value: Value, type: JavaType | undefined): string | undefined {
  const made = value.kind === 'stated' ? value.className : 'contents' in value ? value.contents.className : undefined;
  return type?.kind === 'class' && made === (USUAL_CLASSES.get(type.name) ?? type.name) ? undefined : made;
}

function plainItem(item: Value, type: JavaType | undefined): ConstantValue {
  const className = unusualClass(item, type);
  if (className) throw new Unknowable(`it holds a ${shortName(className)}, which the type of its items does not say`);
  return plain(item, type);
}

/** A constant names no class, so a value counts only where its declared type says what it is. */
function plain(value: Value, type: JavaType | undefined): ConstantValue {
  if (value.kind === 'null') return null;
  if (value.kind === 'stated') return value.value;
  if (value.kind === 'unknown') throw new Unknowable(value.reason);
  if ('contents' in value && value.contents.lost) throw new Unknowable(value.contents.lost);
  if (value.kind === 'primitive' && type && unboxedName(type) === value.type) {
    if (value.type === 'char') return String.fromCharCode(Number(value.value));
    return value.type === 'boolean' ? value.value !== 0 : value.value;
  }
  if (value.kind === 'array' && type?.kind === 'array' && typeText(value.component) === typeText(type.component)) {
    const items = value.contents.items.map((item) => plainItem(item, type.component));
    return typeText(type) === 'byte[]' ? toBase64(Uint8Array.from(items as number[])) : items;
  }
  if (type?.kind === 'class') {
    if (value.kind === 'string' && type.name === 'java.lang.String') return value.text;
    if (value.kind === 'named' && type.name === value.className) return value.text;
    if ((value.kind === 'list' || value.kind === 'empty') && /^java\.(util\.|lang\.Iterable$)/.test(type.name))
      return value.contents.items.map((item) => plainItem(item, type.args[0]));
  }
  throw new Unknowable(`the type ${type ? typeText(type) : 'of the items'} does not say what class the value has`);
}

function constantOf(work: () => Value, type: JavaType): Constant {
  try {
    const value = work();
    const className = unusualClass(value, type);
    return { known: true, value: plain(value, type), ...(className && { className }) };
  } catch (error) {
    if (error instanceof Unknowable) return { known: false, reason: error.message };
    throw error;
  }
}

/** Flink makes a record by its canonical constructor: a new component gets Java's default, the others stored values. */
function constructRecord(machine: Machine, { model, code }: Definition, added: JavaField): void {
  const components = model.fields.filter(({ isStatic }) => !isStatic);
  const blank: Value = added.type.kind === 'primitive' ? defaultOf(added.type) : { kind: 'null', isSuspect: true };
  const args = components.map((each) => (each === added ? blank : unknown(`it depends on ${each.name}`)));
  const types = JSON.stringify(components.map(({ type }) => type));
  const canonical = code?.routines('<init>').find(({ method }) => JSON.stringify(method.parameters) === types);
  if (canonical) machine.run(canonical, args);
  else machine.construct(model.name, args);
}

export function initialValue(definitions: Definitions, className: string, name: string): Constant {
  const machine = new Machine(definitions, className);
  const found = machine.findField(className, name);
  if (!found || found.field.isStatic) {
    const { missing } = machine.hierarchy(className);
    const reason = missing
      ? `the class ${missing} is not among those given`
      : `${shortName(className)} has no field ${name}`;
    return { known: false, reason };
  }
  const { owner, field } = found;
  return constantOf(() => {
    if (owner.model.kind === 'record') constructRecord(machine, owner, field);
    else machine.construct(className, []);
    return machine.held(field);
  }, field.type);
}

/** The model with its constants and its Avro schema, which may need other classes. */
export function withStaticValues(definitions: Definitions, owner: Definition): JavaClass {
  const { model, code } = owner;
  if (!code) return model;
  const machine = new Machine(definitions, model.name);
  const fields = model.fields.map((field) => {
    const value = machine.constant({ owner, field });
    return value ? { ...field, constant: constantOf(() => value, field.type) } : field;
  });
  const field = model.fields.find(({ name, isStatic }) => name === 'SCHEMA$' && isStatic);
  const schema = field && machine.attempt(() => machine.read({ owner, field }));
  return { ...model, fields, ...(schema?.kind === 'schema' && { avroSchema: schema.text }) };
}
