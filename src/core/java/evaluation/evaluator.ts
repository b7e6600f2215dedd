import { LIMITS } from '../../io/limits.ts';
import { type CompiledClass, type CompiledMethod, has } from './compiled-class.ts';
import type { Member } from './constant-pool.ts';
import type { Definitions } from '../definition.ts';
import { shortName } from '../type-text.ts';
import { coerce } from './arithmetic.ts';
import { Classes } from './classes.ts';
import { Activation, DEAD_END, type Explorer } from './control-flow.ts';
import { Escapes } from './escapes.ts';
import { Progress, type Version } from './heap.ts';
import { anyOf, causeOf, expressionFrom, expressionOf, firstUnknown, join } from './joins.ts';
import { CAPTURED, classOf, erasedName, Lambda, ModelledFunction, Objects } from './objects.ts';
import type { Call, CallSite, Invocation } from './runtime.ts';
import { type CodeLine, type Instance, ITEMS, nativeOf, NULL, Unknowable, type Unknown, type Value } from './values.ts';

const HANDLE_KIND = { static: 6, special: 7, constructor: 8 } as const;
const MOST_ROUNDS = 12;
const STEPS_OF_A_CALL = 24;

/** The classes that are modelled instead of followed. Each method answers undefined for what it does not know. */
export interface Model {
  /** `call.owner` is the nearest class that is not followed. */
  invoke(call: Call): Value | undefined;
  staticField?(field: Member): Value | undefined;
  callSite?(site: CallSite): Value | undefined;
  /** One object on which the call does what it would on whichever of its options the target is. */
  standIn?(call: Call, target: Unknown): Instance | undefined;
  /** Hears of an object that code which is not followed can reach. Returns whether that is all there is to it. */
  escaped?(object: Instance, cause: Unknown): boolean;
}

export interface Scope {
  isFollowed(className: string): boolean;
  /** Whether the class is of the program itself. A library's code is given up where it is long. */
  isOwn(className: string): boolean;
}

/** Where the code could not be followed further. */
export class Stopped extends Unknowable {
  constructor(override readonly cause: Unknown) {
    super(cause.reason);
  }
}

/** Works out what compiled code does, on all its paths at once. Nothing is run, and nothing outside is touched. */
export class Evaluator extends Objects implements Explorer {
  readonly models: Model[] = [];
  patience = Number.POSITIVE_INFINITY;
  /** The branches that went both ways, while someone listens. */
  conditions: Unknown[] | undefined;
  /** Why the order in which something was done may differ from run to run. */
  orderDoubt: Unknown | undefined;
  /** The first call of the program's own code that could not be followed into. */
  skippedCall: Unknown | undefined;
  steps = 0;
  private limit = 0;
  private characters = 0;
  private depth = 0;
  private isInLibrary = false;
  private readonly activations: Activation[] = [];
  private readonly escapes = new Escapes(this);

  constructor(
    definitions: Definitions,
    private readonly scope: Scope,
  ) {
    super(new Classes(definitions, (name) => scope.isFollowed(name)));
  }

  /** The innermost line of the program's own code. */
  get line(): CodeLine | undefined {
    const { activations, scope } = this;
    return (activations.findLast(({ body }) => scope.isOwn(body.method.owner.name)) ?? activations.at(-1))?.line;
  }

  stop(reason: string): never {
    throw new Stopped(this.unknown(reason));
  }

  spend(steps: number): void {
    if ((this.steps += steps) > this.limit) this.stop('its code is too long to follow, or never ends');
  }

  spendText(length: number): void {
    this.spend(length >> 6);
    if ((this.characters += length) > LIMITS.evaluation.characters) this.stop('it builds too much text');
  }

  /** Does work that may come to itself again, without a method being run in between. */
  nested<T>(work: () => T): T {
    if (this.depth >= 4 * LIMITS.evaluation.depth) this.stop('its calls go too deep');
    this.depth++;
    try {
      return work();
    } finally {
      this.depth--;
    }
  }

  undecided(condition: Unknown): void {
    this.conditions?.push(condition);
  }

  /** Does work within a number of steps. Where it must be given up, the heap is as before, and the answer says why. */
  attempt<T>(steps: number, work: () => T): T | Stopped {
    const { limit, heap, raised, isInLibrary } = this;
    const [version, mark] = [heap.version, raised.length];
    const isOutermost = limit === 0;
    if (isOutermost) this.characters = 0;
    this.limit = isOutermost ? this.steps + steps : Math.min(limit, this.steps + steps);
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Unknowable)) throw error;
      this.limit = Number.POSITIVE_INFINITY;
      heap.moveTo(version);
      raised.length = mark;
      return error instanceof Stopped ? error : new Stopped(this.unknown(error.message));
    } finally {
      this.limit = limit;
      this.isInLibrary = isInLibrary;
    }
  }

  /** The result, unless no path gives one. */
  unlessDeadEnd<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (error === DEAD_END) return undefined;
      throw error;
    }
  }

  /** Follows each of several things that may happen here, and joins what they give. */
  either(cause: Unknown, choices: readonly (() => Value)[]): Value {
    const { heap } = this;
    const start = heap.version;
    let joined: { value: Value; version: Version } | undefined;
    for (const choice of choices) {
      heap.moveTo(start);
      const value = this.unlessDeadEnd(choice);
      if (!value) continue;
      if (joined) heap.merge(joined.version, cause);
      joined = { value: joined ? join(joined.value, value, cause)! : value, version: heap.version };
    }
    if (!joined) throw DEAD_END;
    heap.moveTo(joined.version);
    return joined.value;
  }

  /** Follows things that may happen any number of times, in any order. */
  repeatedly(cause: Unknown, events: readonly (() => unknown)[]): void {
    const { heap } = this;
    const progress = new Progress(heap);
    for (let round = 0, isNew = true; isNew; round++) {
      if (round === MOST_ROUNDS) this.stop('what it holds keeps changing');
      isNew = false;
      for (const event of events) {
        const start = heap.version;
        if (this.unlessDeadEnd(() => [event()])) isNew = heap.merge(start, cause, progress) || isNew;
        else heap.moveTo(start);
      }
    }
  }

  /** `args` start with the receiver, if there is one. */
  run(method: CompiledMethod, args: readonly Value[]): Value {
    const { activations } = this;
    if (activations.length >= LIMITS.evaluation.depth) this.stop('its calls go too deep');
    const activation = new Activation(this, method.body!, args);
    activations.push(activation);
    try {
      const { returns } = method.type;
      const result = activation.run();
      return erasedName(returns) === 'void' ? NULL : coerce(result, returns);
    } catch (error) {
      throw error instanceof Unknowable && !(error instanceof Stopped)
        ? new Stopped(this.unknown(error.message))
        : error;
    } finally {
      activations.pop();
    }
  }

  protected runStaticInitialiser(owner: CompiledClass): Unknown | undefined {
    const method = owner.method('<clinit>', '()V');
    if (!method?.body) return undefined;
    const { raised, patience, conditions } = this;
    const mark = raised.length;
    const { steps, librarySteps } = LIMITS.evaluation;
    [this.patience, this.conditions] = [Number.POSITIVE_INFINITY, undefined];
    const result = this.attempt(this.scope.isOwn(owner.name) ? steps / 10 : librarySteps, () =>
      this.unlessDeadEnd(() => this.run(method, [])),
    );
    [this.patience, this.conditions, raised.length] = [patience, conditions, mark];
    if (result instanceof Stopped) return result.cause;
    return result ? undefined : this.unknown(`the static initialiser of ${shortName(owner.name)} throws`);
  }

  protected outsideStatic(field: Member): Value {
    const outside = { ...field, owner: this.classes.outside(field.owner) };
    return (
      this.ask((model) => model.staticField?.(outside)) ??
      this.notFollowed(field.owner, `it reads ${shortName(field.owner)}.${field.name}`)
    );
  }

  /** The answer of the first model that has one. */
  ask<T>(question: (model: Model) => T | undefined): T | undefined {
    for (const model of this.models) {
      const answer = question(model);
      if (answer) return answer;
    }
    return undefined;
  }

  private notFollowed(className: string, what: string): Unknown {
    return this.classes.isMissing(className)
      ? this.unknown(`${what}, and ${className} is not among the classes`, 'classes')
      : this.unknown(`${what}, which is not followed`);
  }

  invoke(call: Call, how: Invocation): Value {
    const { target, name, descriptor } = call;
    this.spend(STEPS_OF_A_CALL);
    if (target) this.refuseNull(target);
    if (target?.kind === 'unknown' && how === 'virtual') return this.invokeOnUnknown(call, target);
    const lambda = nativeOf(target, Lambda);
    if (lambda?.name === name || (nativeOf(target, ModelledFunction) && /^(apply|accept|test|compare)$/.test(name)))
      return this.apply(target!, call.args);
    const named = this.classes.method(call.owner, name, descriptor);
    const isExact = how !== 'virtual' || (named.found && has(named.found.raw.flags, 'private'));
    const { found, outside } = isExact ? named : this.classes.method(classOf(target!) ?? call.owner, name, descriptor);
    if (found && found.isStatic === !target) return this.enter(found, call);
    return this.invokeOutside({ ...call, owner: outside });
  }

  private enter(method: CompiledMethod, call: Call): Value {
    const args = call.target ? [call.target, ...call.args] : call.args;
    if (method.isStatic) this.initialise(method.owner);
    // Recursion that an unknown value ends would never end here. The calls that are open have shown what it does with their objects.
    const open = this.activations.filter(({ body }) => body.method === method);
    if (open.length > 2 && (firstUnknown(args) ?? open.every(({ isSplit }) => isSplit))) {
      const result = this.resultOf(call);
      this.escape(
        args.filter((arg) => !open.every((each) => each.args.includes(arg))),
        result,
      );
      return anyOf([...call.args, undefined], result);
    }
    if (this.isInLibrary || this.scope.isOwn(method.owner.name)) return this.run(method, args);
    const result = this.attempt(LIMITS.evaluation.librarySteps, () => {
      this.isInLibrary = true;
      return this.run(method, args);
    });
    if (!(result instanceof Stopped)) return result;
    const unfollowed = this.unknownCall(call);
    return call.name === '<init>' ? anyOf(call.args, unfollowed) : unfollowed;
  }

  private invokeOnUnknown(call: Call, target: Unknown): Value {
    const { found } = this.classes.method(call.owner, call.name, call.descriptor);
    // A value that stands for any input is taken to be of its declared class.
    if (found && (target.expression !== undefined || has(found.raw.flags, 'private'))) return this.enter(found, call);
    const outside = { ...call, owner: this.classes.outside(call.owner) };
    const options = target.options ?? [];
    if (target.isClosed && options.length > 0) {
      const standIn = this.ask((model) => model.standIn?.(call, target));
      if (standIn) return this.invoke({ ...call, target: standIn }, 'virtual');
      const choices = options.map((option) => () => this.invoke({ ...call, target: option }, 'virtual'));
      return this.either(causeOf(target), choices);
    }
    if (this.scope.isOwn(call.owner) && this.classes.find(call.owner)) this.skippedCall ??= causeOf(target);
    return this.ask((model) => model.invoke(outside)) ?? this.unknownCall(call);
  }

  private invokeOutside(call: Call): Value {
    const modelled = this.ask((model) => model.invoke(call));
    if (modelled) return modelled;
    if (call.name !== '<init>') return this.unknownCall(call);
    const result = this.unknownCall({ ...call, target: undefined });
    // A followed class goes on with its own fields, whatever its superclass does.
    return call.target?.kind === 'object' && call.target.className !== call.owner ? NULL : result;
  }

  /** The result of a call that changes nothing. That of a pure one is unknown for the reason that an operand is. */
  resultOf(call: Call, isPure = false): Unknown {
    const { owner, name, target, args } = call;
    const operands = target && name !== '<init>' ? [target, ...args] : args;
    const what = name === '<init>' ? `new ${shortName(owner)}(…)` : `${shortName(owner)}.${name}(…)`;
    const from = firstUnknown(isPure ? operands : [target]);
    const parts = this.conditions ? operands.map((each) => this.expressionOf(each)) : [undefined];
    const isOfInput = operands.some((each) => each.kind === 'object' || (each.kind === 'unknown' && each.expression));
    return {
      ...causeOf(from ?? this.notFollowed(owner, `it calls ${what}`)),
      expression: isOfInput
        ? expressionFrom(target && name !== '<init>' ? name : `${shortName(owner)}.${name}`, parts)
        : undefined,
    };
  }

  /** Objects are written by what they hold, and not by their class, which may be renamed. */
  expressionOf(value: Value | undefined, depth = 0): string | undefined {
    if (value?.kind === 'items')
      return expressionFrom(
        '',
        value.items.map((item) => this.expressionOf(item, depth + 1)),
      );
    if (value?.kind !== 'object') return expressionOf(value);
    if (depth > 8 || value.isOpaque || (value.native && !value.slots.has(ITEMS))) return undefined;
    this.spend(value.slots.size);
    const parts = [...value.slots].flatMap(([key, held]) => {
      const text = this.expressionOf(held, depth + 1);
      return typeof key === 'number' || key.startsWith('@') ? [] : [text && `${key.replace(/.*#/, '')}: ${text}`];
    });
    return parts.includes(undefined) ? undefined : `{${(parts as string[]).sort().join(', ')}}`;
  }

  /** A call of code that is not followed: it may throw, and keep or change whatever it is handed. */
  unknownCall(call: Call): Unknown {
    const result = this.resultOf(call);
    const handed = [call.target, ...call.args];
    const cause = this.notFollowed(call.owner, `it is handed to ${shortName(call.owner)}.${call.name}(…)`);
    this.escape(handed, cause);
    this.mayThrow(result);
    return result;
  }

  mayThrow(cause: Unknown): void {
    if (this.activations.some(({ isGuarded }) => isGuarded))
      this.raised.push({ exception: causeOf(cause), version: this.heap.version });
  }

  escape(values: readonly (Value | undefined)[], cause: Unknown): void {
    this.escapes.hand(values, cause);
  }

  /** Calls a function: a lambda, or else the method of that name that takes objects. */
  apply(callee: Value, given: readonly Value[], name = 'apply'): Value {
    const modelled = nativeOf(callee, ModelledFunction);
    if (modelled) return this.nested(() => (this.spend(STEPS_OF_A_CALL), modelled.apply(given)));
    const lambda = nativeOf(callee, Lambda);
    if (!lambda || callee.kind !== 'object')
      return this.callMethod(callee, name, given) ?? this.lost(callee, name, given);
    const { handle, type } = lambda;
    const captured = callee.slots.get(CAPTURED);
    const all = [...(captured?.kind === 'items' ? captured.items : []), ...given];
    const isNew = handle.kind === HANDLE_KIND.constructor;
    const target = isNew ? this.allocate(handle.owner) : handle.kind === HANDLE_KIND.static ? undefined : all.shift();
    const args = type.parameters.map((parameter, at) =>
      coerce(all[at] ?? this.unknown('an argument is missing'), parameter),
    );
    const how = !target ? 'static' : isNew || handle.kind === HANDLE_KIND.special ? 'special' : 'virtual';
    const result = this.nested(() => this.invoke({ ...handle, ...type, target, args }, how));
    if (isNew) return result.kind === 'null' ? target! : result;
    return result.kind === 'primitive' ? { ...result, boxed: true } : result;
  }

  private lost(callee: Value, name: string, args: readonly Value[]): Value {
    this.refuseNull(callee);
    const cause = firstUnknown([callee]) ?? this.unknown(`it calls ${name}(…), which is not followed`);
    if (callee.kind === 'unknown' && callee.isClosed && callee.options?.length) {
      const choices = callee.options.map((option) => () => this.apply(option, args, name));
      return this.either(causeOf(cause), choices);
    }
    this.escape([callee, ...args], causeOf(cause));
    return causeOf(cause);
  }

  /** The followed methods of that name that the object has, the most specific first. */
  methodsOf(object: Value | undefined, wanted: (name: string) => boolean): CompiledMethod[] {
    if (object?.kind !== 'object' || this.classes.lineage(object.className).length === 0) return [];
    const found = [...this.classes.ancestry(object.className).names]
      .flatMap((name) => this.classes.find(name)?.methods ?? [])
      .filter(({ name, flags }) => wanted(name) && !has(flags, 'static') && !has(flags, 'private'))
      .flatMap(({ name, descriptor }) => this.classes.method(object.className, name, descriptor).found ?? []);
    return [...new Set(found)];
  }

  /** Calls a followed method by its name and its number of arguments. Of overloads, an interface's is the bridge. */
  callMethod(object: Value, name: string, args: readonly Value[]): Value | undefined {
    const fitting = this.methodsOf(object, (each) => each === name).filter(
      ({ type }) => type.parameters.length === args.length,
    );
    const method = fitting.find(({ raw }) => has(raw.flags, 'synthetic')) ?? (fitting[1] ? undefined : fitting[0]);
    return method && this.run(method, [object, ...args]);
  }

  /** `new C()`, if that is followed. */
  instantiate(className: string): Instance | undefined {
    const constructor = this.classes.find(className)?.method('<init>', '()V');
    if (!constructor?.body) return undefined;
    const made = this.allocate(className);
    this.run(constructor, [made]);
    return made;
  }

  callSite(site: CallSite): Value {
    const { bootstrap, name, pool, constants, args, returns } = site;
    if (bootstrap === 'metafactory' || bootstrap === 'altMetafactory') {
      const handle = pool.handle(constants[1] ?? 0);
      const native = new Lambda(name, handle, pool.methodType(handle.descriptor));
      return this.heap.make(erasedName(returns), { native }, [[CAPTURED, this.held(args)]]);
    }
    const call = { ...site, owner: bootstrap, descriptor: '', target: undefined };
    return this.ask((model) => model.callSite?.(site)) ?? this.unknownCall(call);
  }
}
