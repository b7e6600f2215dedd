import type { ConstantPool, Member, MethodType } from './constant-pool.ts';
import type { JavaType } from '../model.ts';
import { string, unknown, type Value } from './values.ts';

export type Invocation = 'static' | 'special' | 'virtual';

export interface Call extends Member, MethodType {
  /** Absent for a static method. */
  readonly target: Value | undefined;
  readonly args: readonly Value[];
}

/** An `invokedynamic`: a lambda, a `+` on strings, or a method that a record did not write. */
export interface CallSite extends MethodType {
  readonly name: string;
  /** The name of the JDK's method that links it. */
  readonly bootstrap: string;
  /** Places in `pool`. */
  readonly constants: readonly number[];
  readonly pool: ConstantPool;
  readonly args: readonly Value[];
}

/** What instructions ask of the world around them. */
export interface Runtime {
  /** A static field has no target. */
  getField(field: Member, target: Value | undefined): Value;
  putField(field: Member, target: Value | undefined, value: Value): void;
  allocate(className: string): Value;
  classObject(className: string): Value;
  instanceOf(value: Value, className: string): Value;
  newArray(component: JavaType, length: Value): Value;
  lengthOf(array: Value): Value;
  itemOf(array: Value, index: Value): Value;
  setItem(array: Value, index: Value, item: Value): void;
  invoke(call: Call, how: Invocation): Value;
  callSite(site: CallSite): Value;
  throwValue(exception: Value): never;
  /** Throws an exception of the JVM's own. */
  raise(className: string, message: string): never;
}

/** Since Java 9, `+` on strings is a call site whose recipe marks arguments with \1 and constants with \2. */
export function concatenatedParts({ bootstrap, constants, pool, args }: CallSite): Value[] | undefined {
  if (bootstrap === 'makeConcat') return [...args];
  const [recipe, ...texts] = bootstrap === 'makeConcatWithConstants' ? constants.map((at) => pool.value(at)) : [];
  if (recipe?.kind !== 'string') return undefined;
  const given = [...args];
  // oxlint-disable-next-line no-control-regex -- These are the marks.
  return (recipe.text.match(/[\u0001\u0002]|[^\u0001\u0002]+/g) ?? []).map((part) => {
    const marked = part === '\u0001' ? given : part === '\u0002' ? texts : undefined;
    return marked ? (marked.shift() ?? unknown('a part of the text is missing')) : string(part);
  });
}
