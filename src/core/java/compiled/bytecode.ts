import type { ByteReader } from '../../io/reader.ts';
import { binary, coerce, concatenate, convert, isTrue, unary } from '../evaluation/arithmetic.ts';
import { itemOf, lengthOf, newArray, setItem } from '../evaluation/arrays.ts';
import type { Machine } from '../evaluation/machine.ts';
import {
  escape,
  NULL,
  primitive,
  string,
  THIS,
  Thrown,
  Unknowable,
  unknown,
  type Value,
} from '../evaluation/values.ts';
import type { JavaType, PrimitiveName } from '../model.ts';
import { classType } from '../type-text.ts';
import type { ConstantPool } from './constant-pool.ts';

export interface Bootstrap {
  readonly handle: number;
  readonly args: readonly number[];
}

export interface Method {
  readonly machine: Machine;
  readonly pool: ConstantPool;
  readonly bootstraps: readonly Bootstrap[];
  readonly code: ByteReader;
  readonly parameters: readonly JavaType[];
  readonly isStatic: boolean;
}

// Most instructions come in runs, one for each of these types in this order; a fifth is for references.
const NUMERIC = ['int', 'long', 'float', 'double'] as const;
const SMALL_CONSTANTS: Value[] = [
  NULL,
  ...[-1, 0, 1, 2, 3, 4, 5].map((value) => primitive('int', value)),
  ...[0n, 1n].map((value) => primitive('long', value)),
  ...[0, 1, 2].map((value) => primitive('float', value)),
  ...[0, 1].map((value) => primitive('double', value)),
];
const CONVERSIONS = 'il if id li lf ld fi fl fd di dl df ib ic is'.split(' ');
const BY_LETTER: Record<string, PrimitiveName> = {
  i: 'int',
  l: 'long',
  f: 'float',
  d: 'double',
  b: 'byte',
  c: 'char',
  s: 'short',
};
const ARRAY_TYPES = ['boolean', 'char', 'float', 'double', 'byte', 'short', 'int', 'long'] as const;
const CONDITIONS = ['==', '!=', '<', '>=', '>', '<='];
const OP = {
  bipush: 16,
  sipush: 17,
  ldc: 18,
  ldcWide: 19,
  ldc2: 20,
  pop: 87,
  pop2: 88,
  swap: 95,
  iinc: 132,
  goto: 167,
  return: 177,
  getStatic: 178,
  putStatic: 179,
  getField: 180,
  putField: 181,
  invokeVirtual: 182,
  invokeSpecial: 183,
  invokeStatic: 184,
  invokeInterface: 185,
  invokeDynamic: 186,
  new: 187,
  newArray: 188,
  newObjectArray: 189,
  arrayLength: 190,
  throw: 191,
  checkCast: 192,
  multiArray: 197,
  ifNull: 198,
  ifNonNull: 199,
} as const;

const isWide = (type: string | undefined): boolean => type === 'long' || type === 'double';
const nameOf = (type: JavaType): string | undefined => (type.kind === 'primitive' ? type.name : undefined);

/** As in the JVM, a long or a double takes two slots, so that `dup2` and its kin need no types. */
class Frame {
  private stack: Value[] = [];
  private readonly locals: Value[] = [];
  private readonly start: number;

  constructor(
    private readonly method: Method,
    args: readonly Value[],
  ) {
    this.start = method.code.pos;
    if (!method.isStatic) this.locals.push(THIS);
    for (const [at, type] of method.parameters.entries()) {
      const value = coerce(args[at] ?? unknown('an argument is missing'), type);
      this.locals.push(...(isWide(nameOf(type)) ? [value, value] : [value]));
    }
  }

  private push(value: Value, type?: string): void {
    const isNarrow =
      value.kind === 'primitive' && !value.boxed && ['boolean', 'byte', 'char', 'short'].includes(value.type);
    this.stack.push(isNarrow ? convert(value, 'int') : value);
    if (isWide(type)) this.stack.push(value);
  }

  private pop(type?: string): Value {
    const [value] = this.take(isWide(type) ? 2 : 1);
    return value!;
  }

  private take(slots: number): Value[] {
    if (slots > this.stack.length)
      throw this.method.code.error('bad-value', 'the code takes more than its stack holds');
    return this.stack.splice(this.stack.length - slots);
  }

  /** Returns the method's result once it has returned. */
  step(): Value | undefined {
    const { code } = this.method;
    const op = code.u8();
    if (op === OP.return) return NULL;
    if (op >= 172 && op < OP.return) return this.pop(NUMERIC[op - 172]);
    if (op >= OP.getStatic && op <= OP.putField) this.field(op);
    else if (op >= OP.invokeVirtual && op <= OP.invokeInterface) this.invoke(op);
    else if ((op >= 153 && op <= 164) || op === OP.goto || op === OP.ifNull || op === OP.ifNonNull) this.branch(op);
    else if (op >= 21 && op <= 86) this.loadOrStore(op);
    else if (op >= 96 && op <= 152 && op !== OP.iinc) this.calculate(op);
    else if (op >= 89 && op <= 94) {
      const copied = this.take(op < 92 ? 1 : 2);
      const below = this.take((op - 89) % 3);
      this.stack.push(...copied, ...below, ...copied);
    } else if (op >= 1 && op <= 15) this.pushConstant(SMALL_CONSTANTS[op - 1]!);
    else if (op !== 0) this.other(op);
    return undefined;
  }

  private pushConstant(value: Value): void {
    this.push(value, value.kind === 'primitive' ? value.type : undefined);
  }

  private loadOrStore(op: number): void {
    const isStore = op >= 54;
    const form = op - (isStore ? 54 : 21);
    if (form >= 25) {
      const type = NUMERIC[form - 25];
      const item = isStore ? this.pop(type) : undefined;
      const [array, index] = this.take(2) as [Value, Value];
      if (item) setItem(array, index, item);
      else this.push(itemOf(array, index), type);
      return;
    }
    const type = NUMERIC[form < 5 ? form : (form - 5) >> 2];
    const slot = form < 5 ? this.method.code.u8() : (form - 5) & 3;
    if (isStore) this.locals[slot] = this.pop(type);
    else this.push(this.locals[slot] ?? unknown('a variable is not set'), type);
  }

  private calculate(op: number): void {
    const apply = (operator: string, type: string | undefined, rightType = type): void => {
      const right = this.pop(rightType);
      this.push(binary(operator, this.pop(type), right), type);
    };
    if (op < 116) apply('+-*/%'.charAt((op - 96) >> 2), NUMERIC[op & 3]);
    else if (op < 120) this.push(unary('-', this.pop(NUMERIC[op & 3])), NUMERIC[op & 3]);
    else if (op < 126) apply(['<<', '>>', '>>>'][(op - 120) >> 1]!, NUMERIC[op & 1], 'int');
    else if (op < 132) apply('&|^'.charAt((op - 126) >> 1), NUMERIC[op & 1]);
    else if (op < 148) {
      const [from, to] = CONVERSIONS[op - 133]!.split('').map((letter) => BY_LETTER[letter]!);
      this.push(coerce(this.pop(from), { kind: 'primitive', name: to! }), to);
    } else {
      const type = op === 148 ? 'long' : op <= 150 ? 'float' : 'double';
      const right = this.pop(type);
      const left = this.pop(type);
      const order = ['<', '==', '>'].findIndex((operator) => isTrue(binary(operator, left, right)));
      const unordered = op & 1 ? -1 : 1;
      this.push(primitive('int', order < 0 ? unordered : order - 1));
    }
  }

  private branch(op: number): void {
    const { code } = this.method;
    const target = code.pos - 1 + code.i16();
    if (op !== OP.goto) {
      const right = op >= OP.ifNull ? NULL : op >= 159 ? this.pop() : primitive('int', 0);
      const operator = CONDITIONS[op >= OP.ifNull ? op - OP.ifNull : (op - 153) % 6]!;
      if (!isTrue(binary(operator, this.pop(), right))) return;
    }
    if (target < this.start || target >= code.end) throw code.error('bad-value', 'a jump leaves its method');
    if (target < code.pos) throw new Unknowable('it has a loop, which is not followed');
    code.pos = target;
  }

  private field(op: number): void {
    const { machine, pool, code } = this.method;
    const { owner, name, descriptor } = pool.member(code.u16());
    const type = nameOf(pool.signature(descriptor).type());
    if (op === OP.getStatic) return this.push(machine.staticField(owner, name), type);
    const value = op === OP.getField ? undefined : this.pop(type);
    const isOwn = op !== OP.putStatic && this.pop().kind === 'this';
    const found = isOwn || op === OP.putStatic ? machine.findField(owner, name) : undefined;
    if (isOwn && !found) throw new Unknowable(`the field ${name} is not among the classes given`);
    if (!value) this.push(found ? machine.read(found) : unknown(`${name} of another object is not known`), type);
    else if (found) machine.write(found, value);
    else escape([value], `it is stored in ${name}`);
  }

  /** Takes a call's arguments from the stack, and puts its result there. */
  private call(descriptor: string, work: (args: Value[]) => Value): void {
    const { parameters, returns } = this.method.pool.signature(descriptor).method();
    const args = parameters.toReversed().map((type) => coerce(this.pop(nameOf(type)), type));
    const result = work(args.reverse());
    if (nameOf(returns) !== 'void') this.push(result, nameOf(returns));
  }

  private invoke(op: number): void {
    const { machine, pool, code } = this.method;
    const { owner, name, descriptor } = pool.member(code.u16());
    if (op === OP.invokeInterface) code.skip(2);
    this.call(descriptor, (args) => {
      if (op === OP.invokeStatic) {
        // Lombok moves the initialiser of a `@Builder.Default` field into such a method.
        const [moved] = name.startsWith('$default$') && args.length === 0 ? machine.routines(owner, name) : [];
        return moved?.descriptor === descriptor ? machine.run(moved, args) : machine.callStatic(owner, name, args);
      }
      const target = this.pop();
      if (name !== '<init>') {
        const how = { isSuper: op === OP.invokeSpecial, descriptor };
        return target.kind === 'this' ? machine.call(owner, name, args, how) : machine.callMethod(target, name, args);
      }
      if (target.kind === 'this') machine.construct(owner, args, descriptor);
      else {
        const made = machine.newObject(owner, args);
        this.stack = this.stack.map((value) => (value === target ? made : value));
      }
      return NULL;
    });
  }

  /** Since Java 9, `+` on strings is a call site whose recipe marks arguments with \1 and constants with \2. */
  private invokeDynamic(): void {
    const { pool, code, bootstraps } = this.method;
    const site = pool.callSite(code.u16());
    code.skip(2);
    const bootstrap = bootstraps[site.bootstrap];
    this.call(site.descriptor, (args) => {
      const isConcat = bootstrap && pool.handle(bootstrap.handle).name === 'makeConcatWithConstants';
      const [recipe, ...constants] = isConcat ? bootstrap.args.map((index) => pool.value(index)) : [];
      if (recipe?.kind !== 'string') return escape(args, 'it is a function');
      const parts = recipe.text.split('').map((char) => {
        const marked = char === '\u0001' ? args : char === '\u0002' ? constants : undefined;
        return marked ? (marked.shift() ?? unknown('a part of the text is missing')) : string(char);
      });
      return concatenate(parts);
    });
  }

  private other(op: number): void {
    const { pool, code } = this.method;
    switch (op) {
      case OP.bipush:
      case OP.sipush:
        return this.push(primitive('int', op === OP.bipush ? code.i8() : code.i16()));
      case OP.ldc:
      case OP.ldcWide:
      case OP.ldc2:
        return this.push(pool.value(op === OP.ldc ? code.u8() : code.u16()), op === OP.ldc2 ? 'long' : undefined);
      case OP.pop:
      case OP.pop2:
        return void this.take(op === OP.pop ? 1 : 2);
      case OP.swap:
        return void this.stack.push(...this.take(2).reverse());
      case OP.iinc: {
        const slot = code.u8();
        this.locals[slot] = binary(
          '+',
          this.locals[slot] ?? unknown('a variable is not set'),
          primitive('int', code.i8()),
        );
        return;
      }
      case OP.invokeDynamic:
        return this.invokeDynamic();
      case OP.new:
        return this.push(unknown(`${pool.className(code.u16())} is not constructed`));
      case OP.newArray: {
        const name = ARRAY_TYPES[code.u8() - 4];
        if (!name) throw code.error('bad-value', 'the array has no known type');
        return this.push(newArray({ kind: 'primitive', name }, this.pop()));
      }
      case OP.newObjectArray: {
        const name = pool.className(code.u16());
        const component = name.startsWith('[') ? pool.signature(name.replaceAll('.', '/')).type() : classType(name);
        return this.push(newArray(component, this.pop()));
      }
      case OP.multiArray:
        code.skip(2);
        this.take(code.u8());
        return this.push(unknown('it is an array of several dimensions'));
      case OP.arrayLength:
        return this.push(lengthOf(this.pop()));
      case OP.throw:
        throw new Thrown('it throws');
      case OP.checkCast:
        return void code.skip(2);
      default:
        throw new Unknowable(`its code has the instruction ${op}, which is not followed`);
    }
  }
}

export function runBytecode(method: Method, args: readonly Value[]): Value {
  const frame = new Frame(method, args);
  for (;;) {
    const result = method.machine.step(() => frame.step());
    if (result) return result;
  }
}
