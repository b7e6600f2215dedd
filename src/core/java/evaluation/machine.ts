import type { Definition, Definitions, Routine } from '../definition.ts';
import type { JavaField } from '../model.ts';
import { packageOf, shortName, typeText } from '../type-text.ts';
import { coerce } from './arithmetic.ts';
import { storable } from './arrays.ts';
import { callMethod, callStatic, jdkField, newObject } from './jdk.ts';
import { defaultOf, escape, NULL, Unknowable, unknown, type Value } from './values.ts';

export interface FieldOf {
  readonly owner: Definition;
  readonly field: JavaField;
}

const MAX_STEPS = 200_000;
const MAX_DEPTH = 600;

function unlessUnknowable<T>(work: () => T, otherwise: (reason: string) => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof Unknowable) return otherwise(error.message);
    throw error;
  }
}

/** Whether the arguments rule out an overload. Only plain cases are told apart, since source has no static types here. */
function mayTake({ method }: Routine, args: readonly Value[]): boolean {
  return method.parameters.every((type, at) => {
    const { kind } = args[at]!;
    if (type.kind === 'primitive') return kind === 'primitive' || kind === 'unknown' || kind === 'null';
    return !(kind === 'primitive' && type.kind === 'class' && type.name === 'java.lang.String');
  });
}

/** Follows the construction of one object, for source and bytecode alike. Nothing is run: values are only worked out. */
export class Machine {
  private readonly fields = new Map<JavaField, Value>();
  private readonly constants = new Map<JavaField, Value | undefined>();
  /** For each class whose static initialisers were started: why they were given up, if they were. */
  private readonly started = new Map<Definition, string | undefined>();
  private readonly initialising: Definition[] = [];
  private steps = 0;
  private depth = 0;

  constructor(
    readonly definitions: Definitions,
    private readonly className: string,
  ) {}

  /** One step of work, which may hold further steps. */
  step<T>(work: () => T): T {
    if (++this.steps > MAX_STEPS || this.depth >= MAX_DEPTH) throw new Unknowable('its code is too long to follow');
    this.depth++;
    try {
      return work();
    } finally {
      this.depth--;
    }
  }

  attempt(work: () => Value): Value {
    return unlessUnknowable(work, unknown);
  }

  /** The result of code that is not followed. */
  unfollowed(args: readonly Value[], reason: string): Value {
    return escape(args, reason);
  }

  callStatic(className: string, name: string, args: readonly Value[]): Value {
    return callStatic(className, name, args);
  }

  callMethod(target: Value, name: string, args: readonly Value[]): Value {
    return callMethod(target, name, args);
  }

  newObject(className: string, args: readonly Value[]): Value {
    return newObject(className, args);
  }

  /** A class and its supertypes, superclasses first. `missing` is one that is neither given nor the JDK's. */
  hierarchy(className: string): { found: Definition[]; missing: string | undefined } {
    const found: Definition[] = [];
    let missing: string | undefined;
    const seen = new Set<string>();
    for (const queue = [className]; queue.length > 0; ) {
      const name = queue.shift()!;
      if (seen.has(name)) continue;
      seen.add(name);
      const definition = this.definitions.find(name);
      if (!definition) {
        if (!name.startsWith('java.')) missing ??= name;
        continue;
      }
      found.push(definition);
      const { superclass, interfaces = [] } = definition.model;
      if (superclass) queue.unshift(superclass.name);
      for (const type of interfaces) queue.push(type.name);
    }
    return { found, missing };
  }

  /** With `inheritedOnly`, fields that the class does not inherit are passed over, as the compiler does. */
  findField(className: string, name: string, inheritedOnly = false): FieldOf | undefined {
    const { found } = this.hierarchy(className);
    const matches = found.flatMap((owner) => {
      const field = owner.model.fields.find((each) => each.name === name);
      return field ? [{ owner, field }] : [];
    });
    const [first] = matches;
    if (!first || !inheritedOnly || first.owner.model.name === className) return first;
    const { access } = first.field;
    const isHidden =
      access === 'private' || (access === 'package' && packageOf(first.owner.model.name) !== packageOf(className));
    if (isHidden && matches.length > 1) throw new Unknowable(`several supertypes have a field ${name}`);
    return isHidden ? undefined : first;
  }

  /** What a field holds now, its default if it was never assigned. */
  held(field: JavaField): Value {
    return this.fields.get(field) ?? defaultOf(field.type);
  }

  read({ owner, field }: FieldOf): Value {
    if (field.isStatic) return this.readStatic({ owner, field });
    if (this.held(field).kind === 'stated') return unknown(`it depends on ${field.name}, whose code is not given`);
    return field.isFinal && !this.fields.has(field)
      ? unknown(`${field.name} is read before it is set`)
      : this.held(field);
  }

  write({ owner, field }: FieldOf, given: Value): Value {
    const value = coerce(storable(given), field.type);
    if (field.isStatic) escape([value], `any code may change what ${shortName(owner.model.name)}.${field.name} holds`);
    this.fields.set(field, value);
    return value;
  }

  staticField(className: string, name: string, constantsOnly = false): Value {
    const found = this.findField(className, name);
    if (found?.field.isStatic) return constantsOnly ? this.constantOrFail(found) : this.readStatic(found);
    if (this.definitions.find(className)?.model.constants?.includes(name))
      return { kind: 'named', className, text: name };
    return jdkField(className, name) ?? unknown(`${shortName(className)}.${name} is not among the classes given`);
  }

  /** The value of a field that is a constant to the compiler, and so needs no static initialiser. */
  constant({ owner, field }: FieldOf): Value | undefined {
    if (!this.constants.has(field)) {
      this.constants.set(field, undefined);
      const value = unlessUnknowable(
        () => (field.isStatic && field.isFinal ? this.step(() => owner.code?.constant(this, field)) : undefined),
        () => undefined,
      );
      if (value?.kind === 'primitive' || value?.kind === 'string') this.constants.set(field, coerce(value, field.type));
    }
    return this.constants.get(field);
  }

  constantOrFail(found: FieldOf): Value {
    return this.constant(found) ?? unknown(`${found.field.name} is not a constant`);
  }

  private readStatic({ owner, field }: FieldOf): Value {
    const label = `${shortName(owner.model.name)}.${field.name}`;
    if (!field.isFinal) return unknown(`${label} is not final`);
    const constant = this.constant({ owner, field });
    if (constant) return constant;
    // Among classes that initialise each other, what is seen depends on which of them the job loads first.
    if (this.initialising.slice(0, -1).includes(owner))
      return unknown(`${label} depends on the order of class loading`);
    if (!this.started.has(owner)) {
      this.started.set(owner, undefined);
      this.initialising.push(owner);
      unlessUnknowable<unknown>(
        () => this.step(() => owner.code?.initialiseStatics(this)),
        (reason) => this.started.set(owner, reason),
      );
      this.initialising.pop();
    }
    return (
      this.fields.get(field) ?? unknown(`${label} is not known: ${this.started.get(owner) ?? 'it is not set yet'}`)
    );
  }

  /** Runs a constructor of the object's class or of a superclass. Bytecode names it by its descriptor. */
  construct(className: string | undefined, args: readonly Value[], descriptor?: string): void {
    if (className === undefined || /^java\.lang\.(Object|Record)$/.test(className)) return;
    const definition = this.definitions.find(className);
    if (!definition) throw new Unknowable(`the class ${className} is not among those given`);
    const { model, code } = definition;
    if (model.isInner) throw new Unknowable(`${shortName(className)} is an inner class`);
    if (code)
      return void this.run(
        this.choose(code.routines('<init>'), `new ${shortName(className)}`, args, descriptor)[0]!,
        args,
      );
    if (args.length > 0 && model.kind !== 'record')
      throw new Unknowable(`the code of ${shortName(className)} is not given`);
    this.step(() => this.construct(model.superclass?.name, []));
    for (const field of model.fields) {
      const { initial } = field;
      if (initial)
        this.fields.set(
          field,
          initial.known
            ? { kind: 'stated', value: initial.value, className: initial.className }
            : unknown(initial.reason),
        );
    }
  }

  routines(className: string, name: string): (Routine & { owner: Definition })[] {
    return this.hierarchy(className).found.flatMap((owner) => {
      if (!owner.code && owner.model.methods.some((method) => method.name === name))
        throw new Unknowable(`the code of ${name}(…) is not given`);
      return (owner.code?.routines(name) ?? []).map((routine) => ({ ...routine, owner }));
    });
  }

  /** Calls a method of the object under construction, as seen from `className`. */
  call(className: string, name: string, args: readonly Value[], how: { isSuper: boolean; descriptor?: string }): Value {
    if (name === 'getClass' && args.length === 0) return unknown('it calls getClass()');
    const seen = this.choose(this.routines(className, name), name, args, how.descriptor)[0]!;
    const { access, isStatic } = seen.method;
    if (isStatic) return this.callStatic(seen.owner.model.name, name, args);
    const isVirtual = !how.isSuper && access !== 'private';
    const target = isVirtual ? this.choose(this.routines(this.className, name), name, args, how.descriptor)[0]! : seen;
    const [from, to] = [seen.owner.model, target.owner.model];
    const isDoubtful = to.kind === 'interface' || (access === 'package' && packageOf(from.name) !== packageOf(to.name));
    if (isDoubtful || signature(seen) !== signature(target))
      throw new Unknowable(`it calls ${name}(…) on the object itself`);
    return this.run(target, args);
  }

  /** The one overload that fits, and those that it overrides. */
  private choose<T extends Routine>(all: readonly T[], name: string, args: readonly Value[], descriptor?: string): T[] {
    const sameCount = all.filter(({ method }) => method.parameters.length === args.length);
    const fitting = sameCount.filter((each) =>
      descriptor && each.descriptor ? each.descriptor === descriptor : mayTake(each, args),
    );
    const exact = fitting.filter(({ method }) =>
      method.parameters.every((type, at) => {
        const arg = args[at]!;
        return type.kind === 'primitive' && arg.kind === 'primitive' && !arg.boxed && arg.type === type.name;
      }),
    );
    // A closer overload that the caller cannot see would not be the compiler's choice.
    if (exact[0] && (args.length === 0 || /^(public|protected)$/.test(exact[0].method.access))) return exact;
    const mayBeVariadic = !descriptor && all.some(({ isVariadic }) => isVariadic);
    if (new Set(fitting.map(signature)).size === 1 && !mayBeVariadic) return fitting;
    throw new Unknowable(
      sameCount.length === 0 ? `no ${name}(…) with ${args.length} arguments is given` : `${name}(…) is overloaded`,
    );
  }

  run(routine: Routine, args: readonly Value[]): Value {
    const { parameters, returns } = routine.method;
    const passed = args.map((arg, at) => coerce(arg, parameters[at]!));
    const result = this.step(() => routine.run(this, passed));
    return returns.kind === 'primitive' && returns.name === 'void' ? NULL : coerce(result, returns);
  }
}

function signature({ method }: Routine): string {
  return method.parameters.map((type) => typeText(type, String)).join();
}
