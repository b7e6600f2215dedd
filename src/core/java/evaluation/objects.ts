import { LIMITS } from '../../io/limits.ts';
import { type CompiledClass, has } from './compiled-class.ts';
import type { Handle, Member, MethodType } from './constant-pool.ts';
import type { JavaType } from '../model.ts';
import { arrayClassOf, boxOf } from '../primitives.ts';
import { shortName } from '../type-text.ts';
import { coerce } from './arithmetic.ts';
import { type Classes, type FieldSlot, slotsOf } from './classes.ts';
import { DEAD_END, type Raised } from './control-flow.ts';
import { Heap } from './heap.ts';
import { anyOf, causeOf, derived, firstUnknown, isBundle, join, referencesIn } from './joins.ts';
import {
  boolean,
  type CodeLine,
  defaultOf,
  type Instance,
  int,
  ITEMS,
  items,
  string,
  type Unknown,
  type Value,
  wholeNumber,
} from './values.ts';

/** The slot of an exception. */
export const MESSAGE = 'message';

/** The slot of a lambda. */
export const CAPTURED = 'captured';
/** The slot that tells that a collection cannot be changed. */
export const IS_FIXED = 'isFixed';

/** What a lambda or a method reference runs. */
export class Lambda {
  constructor(
    /** The name of its interface's method. */
    readonly name: string,
    readonly handle: Handle,
    readonly type: MethodType,
  ) {}
}

/** A function that a model made, such as `Function.identity()`. */
export class ModelledFunction {
  constructor(readonly apply: (args: readonly Value[]) => Value) {}
}

/** What a `Class` object stands for. */
export class ClassName {
  constructor(readonly name: string) {}
}

/** What an exception keeps. `byJvm`: no code asked for it. */
export class Thrown {
  constructor(
    readonly at: CodeLine | undefined,
    readonly byJvm = false,
  ) {}
}

export function erasedName(type: JavaType): string {
  return type.kind === 'array' ? arrayClassOf(erasedName(type.component)) : 'name' in type ? type.name : '';
}

export function classOf(value: Value): string | undefined {
  if (value.kind === 'primitive') return boxOf(value.type);
  return value.kind === 'string' ? 'java.lang.String' : value.kind === 'object' ? value.className : undefined;
}

export function fieldDefault({ owner, raw }: FieldSlot): Value {
  return defaultOf(owner.pool.methodType(`()${raw.descriptor}`).returns);
}

/** Objects, arrays and their fields, on a heap that follows several paths. */
export abstract class Objects {
  readonly heap = new Heap((steps) => this.spend(steps));
  readonly raised: Raised[] = [];
  private readonly statics = new Map<CompiledClass, Instance>();

  private readonly constants = new Map<string, Instance>();

  constructor(readonly classes: Classes) {}

  abstract spend(steps: number): void;
  abstract nested<T>(work: () => T): T;
  abstract get line(): CodeLine | undefined;
  /** Hands values to code that is not followed. */
  abstract escape(values: readonly (Value | undefined)[], cause: Unknown): void;
  /** Returns why it could not be followed to its end, if so. */
  protected abstract runStaticInitialiser(owner: CompiledClass): Unknown | undefined;
  protected abstract outsideStatic(field: Member): Value;

  unknown(reason: string, needs?: Unknown['needs']): Unknown {
    return { kind: 'unknown', reason, at: this.line, needs };
  }

  /** A value that comes from where the program runs. */
  ambient(reason: string, needs?: Unknown['needs']): Unknown {
    return { ...this.unknown(reason, needs), isAmbient: true };
  }

  /** The one object of that name, which all paths share. */
  constant(key: string, className: string, native?: unknown, slots: [string, Value][] = []): Instance {
    if (!this.constants.has(key)) this.constants.set(key, { kind: 'object', className, native, slots: new Map(slots) });
    return this.constants.get(key)!;
  }

  classObject(name: string): Instance {
    return this.constant(`class ${name}`, 'java.lang.Class', new ClassName(name));
  }

  /** The holder of a class's static fields. Initialising it counts for every path, so that they share its objects. */
  initialise(owner: CompiledClass): Instance {
    let holder = this.statics.get(owner);
    if (holder) return holder;
    const start = this.heap.version;
    const fields = slotsOf(owner).filter(({ raw }) => has(raw.flags, 'static'));
    const stated = ({ raw }: FieldSlot): Value | undefined => {
      const input = raw.attribute('ConstantValue');
      return input && owner.pool.value(input.u16());
    };
    const initial = fields.map((field): [string, Value] => [field.key, stated(field) ?? fieldDefault(field)]);
    holder = this.heap.make(owner.name, {}, initial);
    this.statics.set(owner, holder);
    const made = this.heap.version;

    try {
      const superclass = this.classes.find(owner.superclass);
      if (superclass) this.nested(() => this.initialise(superclass));
      const failure = this.runStaticInitialiser(owner);
      if (failure) {
        this.heap.moveTo(made);
        for (const field of fields) if (!stated(field)) this.heap.set(holder, field.key, causeOf(failure));
      }
    } catch (error) {
      this.statics.delete(owner);
      throw error;
    }
    this.heap.keepForAll(start);
    return holder;
  }

  /** The objects that these lead to, through the slots that `passes`. */
  reachable(
    roots: readonly (Value | undefined)[],
    passes: (object: Instance, key: string | number) => boolean = () => true,
  ): Set<Instance> {
    const reached = new Set(roots.flatMap(referencesIn));
    for (const object of reached) {
      this.spend(object.slots.size >> 3);
      for (const [key, held] of object.slots)
        if (passes(object, key)) for (const inner of referencesIn(held)) reached.add(inner);
    }
    return reached;
  }

  get staticHolders(): Instance[] {
    return [...this.statics.values()];
  }

  allocate(className: string): Instance {
    const owner = this.classes.find(className);
    if (owner) this.initialise(owner);
    const fields = this.classes.allFields(className).filter(({ raw }) => !has(raw.flags, 'static'));
    this.spend(fields.length);
    return this.heap.make(
      className,
      {},
      fields.map((field) => [field.key, fieldDefault(field)]),
    );
  }

  getField(member: Member, target: Value | undefined): Value {
    const field = this.classes.field(member.owner, member.name);
    if (!target) return (field && this.initialise(field.owner).slots.get(field.key)) ?? this.outsideStatic(member);
    this.refuseNull(target);
    const read = ({ slots }: Instance): Value =>
      slots.get(field?.key ?? member.name) ?? this.unknown(`${shortName(member.owner)}.${member.name} is not known`);
    if (target.kind === 'object') return read(target);
    if (target.kind !== 'unknown') return this.unknown(`${member.name} is not known`);
    const held = (target.options ?? []).map(read);
    if (target.isClosed && held.length > 0) return held.reduce((left, right) => join(left, right, target)!);
    const expression = target.expression && `${target.expression}.${member.name}`;
    return { ...anyOf([...held, ...(target.options ?? []).filter(isBundle), undefined], target), expression };
  }

  putField(member: Member, target: Value | undefined, value: Value): void {
    const field = this.classes.field(member.owner, member.name);
    const key = field?.key ?? member.name;
    if (target) return this.store(target, value, key, () => value);
    if (!field) return this.escape([value], this.unknown(`it is stored in ${shortName(member.owner)}.${member.name}`));
    this.heap.set(this.initialise(field.owner), key, value);
  }

  /** Changes a slot of an object, or perhaps that of each object that an unknown value may be. */
  private store(target: Value, stored: Value, key: string, next: (object: Instance) => Value): void {
    this.refuseNull(target);
    if (target.kind === 'object') return this.heap.set(target, key, next(target));
    if (target.kind !== 'unknown') return;
    for (const option of target.options ?? [])
      if (option.slots.has(key)) this.heap.set(option, key, join(option.slots.get(key), next(option), target));
    if (!target.isClosed) this.escape([stored, ...(target.options ?? []).filter(isBundle)], causeOf(target));
  }

  refuseNull(value: Value): void {
    if (value.kind === 'null') this.raise('java.lang.NullPointerException', 'it uses null as an object');
  }

  instanceOf(value: Value, className: string): Value {
    if (value.kind === 'null') return boolean(false);
    const own = classOf(value);
    const answer = own === undefined ? undefined : this.classes.isSubtype(own, className);
    if (answer === true || (answer === false && !(value.kind === 'object' && value.isOpaque))) return boolean(answer);
    return derived('instanceof', [value, string(className)]);
  }

  /** What a collection or an array holds once it has these items. */
  held(values: readonly Value[]): Value {
    this.spend(values.length >> 3);
    if (values.length <= LIMITS.evaluation.items) return items(values);
    return anyOf([items(values)], this.unknown(`it has more than ${LIMITS.evaluation.items} items`));
  }

  arrayOf(component: JavaType, contents: Value): Instance {
    return this.heap.make(arrayClassOf(erasedName(component)), { native: component }, [[ITEMS, contents]]);
  }

  newArray(component: JavaType, length: Value): Value {
    const count = wholeNumber(length);
    if (count === undefined || count < 0 || count > LIMITS.evaluation.items)
      return this.arrayOf(
        component,
        causeOf(firstUnknown([length]) ?? this.unknown('the array is too long to follow')),
      );
    return this.arrayOf(component, this.held(Array.from<Value>({ length: count }).fill(defaultOf(component))));
  }

  /** What an array or a collection holds: its items, or an unknown value that may be any of them. */
  contentsOf(value: Value | undefined): Value {
    if (value) this.refuseNull(value);
    if (value?.kind === 'object')
      return value.slots.get(ITEMS) ?? anyOf([value, undefined], this.unknown('its items are not known'));
    if (value?.kind !== 'unknown') return this.unknown('its items are not known');
    const inner = (value.options ?? []).map((option) => option.slots.get(ITEMS) ?? option);
    return anyOf([...inner, value.isClosed ? undefined : value, undefined], value);
  }

  itemsOf(value: Value | undefined): readonly Value[] | undefined {
    const contents = this.contentsOf(value);
    return contents.kind === 'items' ? contents.items : undefined;
  }

  lengthOf(array: Value): Value {
    const contents = this.contentsOf(array);
    return contents.kind === 'items' ? int(contents.items.length) : derived('length', [contents]);
  }

  private checkIndex(contents: Value, index: Value): number | undefined {
    const at = wholeNumber(index);
    if (contents.kind !== 'items' || at === undefined) return undefined;
    if (at < 0 || at >= contents.items.length)
      this.raise('java.lang.ArrayIndexOutOfBoundsException', `there is no item ${at} among ${contents.items.length}`);
    return at;
  }

  itemOf(array: Value, index: Value): Value {
    const contents = this.contentsOf(array);
    const at = this.checkIndex(contents, index);
    if (contents.kind === 'items' && at !== undefined) return contents.items[at]!;
    const cause = firstUnknown([contents, index]) ?? this.unknown('the index is not known');
    const { expression } = derived('item', [array, index]);
    return { ...anyOf(contents.kind === 'items' ? contents.items : [contents], cause), expression };
  }

  setItem(array: Value, index: Value, item: Value): void {
    this.store(array, item, ITEMS, (object) => {
      const contents = this.contentsOf(object);
      const at = this.checkIndex(contents, index);
      const stored = object.className.startsWith('[') ? coerce(item, object.native as JavaType) : item;
      if (contents.kind === 'items' && at !== undefined) return this.held(contents.items.with(at, stored));
      return anyOf([contents, item], firstUnknown([contents, index]) ?? this.unknown('the index is not known'));
    });
  }

  throwValue(exception: Value): never {
    this.raised.push({ exception, version: this.heap.version });
    throw DEAD_END;
  }

  raise(className: string, message: string): never {
    const native = new Thrown(this.line, true);
    return this.throwValue(this.heap.make(className, { native }, [[MESSAGE, string(message)]]));
  }

  catches(className: string, exception: Value): boolean | undefined {
    if (className === 'java.lang.Throwable') return true;
    if (exception.kind === 'object') return this.classes.isSubtype(exception.className, className);
    // Compilers catch this around each case of a switch over an enum.
    if (className === 'java.lang.NoSuchFieldError') return false;
    return className === 'java.lang.Exception' || undefined;
  }
}
