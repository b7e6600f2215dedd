import type { Definition, Definitions, Routine } from '../definition.ts';
import type { JavaField, JavaType } from '../model.ts';
import { shortName } from '../type-text.ts';
import { binary, isTrue } from './arithmetic.ts';
import { Machine } from './machine.ts';
import { defaultOf, NULL, primitive, string, Thrown, Unknowable, unboxedName, unknown, type Value } from './values.ts';

/** A component's value as it is shown. `undefined` is one that the savepoint lacks. */
type Stored = null | undefined | boolean | number | bigint | string | object;

/** What a record's canonical constructor does with the stored values. */
export type Construction = 'keeps' | 'throws' | 'changes' | 'unknown';

const NULL_CHECKS = /^(java\.util\.Objects\.requireNonNull|.*\.Preconditions\.checkNotNull)$/;
const ASSERTIONS = /\.Preconditions\.check(Argument|State)$/;
const COPIES = /^java\.util\.((List|Set|Map)\.copyOf|Collections\.unmodifiable(List|Set|Map))$/;
const COPYING_CLASSES = /^java\.util\.(ArrayList|LinkedList|(Linked)?Hash(Set|Map))$/;
// Character.isWhitespace
// oxlint-disable-next-line no-control-regex
const BLANK = /^[\t-\r\x1c-\x20\u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000]*$/;

const truth = (holds: boolean): Value => primitive('boolean', Number(holds));
const itemsOf = (value: Value | undefined): readonly unknown[] | undefined =>
  value?.kind === 'stated' && Array.isArray(value.value) ? value.value : undefined;

function trimmed(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && text[start]! <= ' ') start++;
  while (start < end && text[end - 1]! <= ' ') end--;
  return text.slice(start, end);
}

function ofText(text: string, name: string, [first, second]: readonly Value[]): Value | undefined {
  if (first?.kind === 'string' && !second) {
    if (name === 'equals') return truth(text === first.text);
    if (name === 'contains') return truth(text.includes(first.text));
    return name === 'startsWith' || name === 'endsWith' ? truth(text[name](first.text)) : undefined;
  }
  if (first) return undefined;
  if (name === 'length') return primitive('int', text.length);
  if (name === 'trim') return string(trimmed(text));
  return name === 'isEmpty' ? truth(text === '') : name === 'isBlank' ? truth(BLANK.test(text)) : undefined;
}

/** Any code that is not followed may throw, so here it ends the work. The usual checks of arguments are known. */
class StrictMachine extends Machine {
  override unfollowed(_args: readonly Value[], reason: string): never {
    throw new Unknowable(reason);
  }

  private known(value: Value): Value {
    if (value.kind === 'unknown') throw new Unknowable(value.reason);
    return value;
  }

  private present(value: Value): Value {
    if (this.known(value).kind === 'null') throw new Thrown('it refuses null');
    return value;
  }

  override callStatic(className: string, name: string, args: readonly Value[]): Value {
    const [first = NULL, second] = args;
    const called = `${className}.${name}`;
    if (NULL_CHECKS.test(called)) return this.present(first);
    if (called === 'java.util.Objects.requireNonNullElse' && second)
      return this.known(first).kind === 'null' ? this.present(second) : first;
    if (ASSERTIONS.test(called)) {
      if (!isTrue(first)) throw new Thrown(`its call of ${name}(…) fails`);
      return NULL;
    }
    if (COPIES.test(called)) {
      const items = itemsOf(this.present(first)) ?? [];
      if (name === 'copyOf' && (className === 'java.util.Map' ? items.flat() : items).includes(null))
        throw new Thrown('it refuses a null element');
      return first;
    }
    if (/^java\.lang\.Math\.(max|min)$/.test(called) && second && isTrue(binary('==', first, first)))
      return isTrue(binary(name === 'max' ? '<' : '>', first, second)) ? second : first;
    const [own, another] = this.routines(className, name).filter(
      ({ method }) => method.parameters.length === args.length,
    );
    if (own?.method.isStatic && !own.isVariadic && !another) return this.run(own, args);
    return this.known(super.callStatic(className, name, args));
  }

  override callMethod(target: Value, name: string, args: readonly Value[]): Value {
    const items = itemsOf(this.present(target));
    if (items && name === 'isEmpty') return truth(items.length === 0);
    if (items && name === 'size') return primitive('int', items.length);
    const result = target.kind === 'string' ? ofText(target.text, name, args) : undefined;
    return result ?? this.known(super.callMethod(target, name, args));
  }

  override newObject(className: string, args: readonly Value[]): Value {
    if (/(Exception|Error)$/.test(className)) return unknown(`it makes a ${shortName(className)}`);
    const [first = NULL] = args;
    if (COPYING_CLASSES.test(className) && args.length === 1 && itemsOf(this.present(first))) return first;
    return this.known(super.newObject(className, args));
  }
}

function argumentOf(stored: Stored, type: JavaType): Value {
  if (stored === undefined) return defaultOf(type);
  if (stored === null) return NULL;
  const name = unboxedName(type);
  if (name === 'char' && typeof stored === 'string') return primitive(name, stored.charCodeAt(0));
  if (name === 'float') return primitive(name, Math.fround(Number(stored)));
  if (name) return primitive(name, name === 'long' && typeof stored === 'bigint' ? stored : Number(stored));
  if (typeof stored === 'string' && type.kind === 'class' && type.name === 'java.lang.String') return string(stored);
  return { kind: 'stated', value: Array.isArray(stored) ? stored : 'an object' };
}

function isSame(given: Value, held: Value): boolean {
  if (given.kind === 'primitive' && held.kind === 'primitive') return Object.is(given.value, held.value);
  if (given.kind === 'string' && held.kind === 'string') return given.text === held.text;
  return given === held || (given.kind === 'null' && held.kind === 'null');
}

/** The constructor through which Flink passes every stored value of a record. Nothing is run: values are worked out. */
export class RecordConstructor {
  private constructor(
    private readonly definitions: Definitions,
    private readonly record: Definition,
    private readonly components: readonly JavaField[],
    private readonly routine: Routine,
  ) {}

  /** Nothing if the class is no record, its code is not given, or its constructor only assigns. */
  static of(definitions: Definitions, className: string): RecordConstructor | undefined {
    const record = definitions.find(className);
    if (record?.model.kind !== 'record') return undefined;
    const components = record.model.fields.filter(({ isStatic }) => !isStatic);
    const types = JSON.stringify(components.map(({ type }) => type));
    const routine = record.code?.routines('<init>').find(({ method }) => JSON.stringify(method.parameters) === types);
    const found = routine && new RecordConstructor(definitions, record, components, routine);
    const anyValues = components.map(({ name }) => unknown(name));
    return found?.follow(anyValues, () => true) === 'keeps' ? undefined : found;
  }

  construct(stored: Readonly<Record<string, Stored>>): Construction {
    const valueOf = ({ name }: JavaField): Stored => (Object.hasOwn(stored, name) ? stored[name] : undefined);
    const args = this.components.map((field) => argumentOf(valueOf(field), field.type));
    return this.follow(args, (field) => valueOf(field) !== undefined);
  }

  private follow(args: readonly Value[], isStored: (field: JavaField) => boolean): Construction {
    const machine = new StrictMachine(this.definitions, this.record.model.name);
    try {
      machine.run(this.routine, args);
    } catch (error) {
      if (!(error instanceof Unknowable)) throw error;
      return error instanceof Thrown ? 'throws' : 'unknown';
    }
    const changed = this.components.filter((field, at) => isStored(field) && !isSame(args[at]!, machine.held(field)));
    if (changed.some((field) => machine.held(field).kind === 'unknown')) return 'unknown';
    return changed.length > 0 ? 'changes' : 'keeps';
  }
}
