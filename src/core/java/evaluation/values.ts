import type { ConstantValue, JavaType, PrimitiveName } from '../model.ts';
import { boxOf, VALUE_PRIMITIVES } from '../primitives.ts';

/** A long is a bigint; a boolean or a char is its number, as in the JVM. */
export interface Primitive {
  readonly kind: 'primitive';
  readonly type: PrimitiveName;
  readonly value: number | bigint;
  readonly boxed?: boolean;
}

/** Shared by all references to one array or collection. */
export interface Contents {
  readonly items: Value[];
  readonly isImmutable?: boolean;
  /** For a collection that was made with `new`. */
  readonly className?: string;
  /** Why the items are no longer known. */
  lost?: string;
}

/** A line of compiled code. */
export interface CodeLine {
  readonly className: string;
  readonly file?: string | undefined;
  readonly line?: number | undefined;
}

export interface Unknown {
  readonly kind: 'unknown';
  readonly reason: string;
  readonly at?: CodeLine | undefined;
  /** What the person could give to make it known. */
  readonly needs?: 'arguments' | 'settings' | 'classes' | undefined;
  /** It comes from where the program runs, and so stays the same for the whole run. */
  readonly isAmbient?: boolean | undefined;
  /** Objects that it may be, or hold. */
  readonly options?: readonly Instance[] | undefined;
  /** It is one of its options, or null. */
  readonly isClosed?: boolean | undefined;
  /** For the items of a list that was only added to: the first. */
  readonly first?: Value | undefined;
  /** How it is computed from a value that stands for any input. */
  readonly expression?: string | undefined;
}

/** An object or an array. Its slots change only through the `Heap`, so that each path has its own view of them. */
export interface Instance {
  readonly kind: 'object';
  readonly className: string;
  readonly slots: Map<string | number, Value | undefined>;
  /** What a modelled class keeps that never changes. */
  readonly native?: unknown;
  /** It came from code that is not followed, so it may be of a subclass, or the same as another. */
  readonly isOpaque?: boolean;
}

/** The slot of an array or a collection. */
export const ITEMS = 'items';

/** What an array or a collection holds at one moment. */
export interface Items {
  readonly kind: 'items';
  readonly items: readonly Value[];
}

export type Value =
  | Primitive
  | Instance
  | Items
  /** `isSuspect`: code that is not followed may well refuse it. */
  | { readonly kind: 'null'; readonly isSuspect?: true }
  | { readonly kind: 'this' }
  | { readonly kind: 'string' | 'schema'; readonly text: string }
  /** An enum constant or a big number. */
  | { readonly kind: 'named'; readonly className: string; readonly text: string }
  | { readonly kind: 'array'; readonly component: JavaType; readonly contents: Contents }
  /** A set or a map is followed only while it is empty. */
  | { readonly kind: 'list' | 'empty' | 'builder'; readonly contents: Contents }
  | { readonly kind: 'schema-parser' }
  /** What a plain model states. */
  | { readonly kind: 'stated'; readonly value: ConstantValue; readonly className?: string | undefined }
  | Unknown;

/** Thrown where code cannot be followed further, so that no field of the object is known. */
export class Unknowable extends Error {}

/** The code is known to throw. */
export class Thrown extends Unknowable {}

export const NULL: Value = { kind: 'null' };
export const THIS: Value = { kind: 'this' };

export const unknown = (reason: string): Unknown => ({ kind: 'unknown', reason });
export const string = (text: string): Value => ({ kind: 'string', text });
export const primitive = (type: PrimitiveName, value: number | bigint): Primitive => ({
  kind: 'primitive',
  type,
  value,
});

export const int = (value: number): Primitive => primitive('int', value);
export const boolean = (value: boolean): Primitive => primitive('boolean', Number(value));
export const items = (values: readonly Value[]): Items => ({ kind: 'items', items: values });
export const TRUE = boolean(true);

export const textOf = (value: Value | undefined): string | undefined =>
  value?.kind === 'string' ? value.text : undefined;

/** What the model of a class keeps in this object, if it is of that model. */
export function nativeOf<T>(value: Value | undefined, model: abstract new (...args: never[]) => T): T | undefined {
  return value?.kind === 'object' && value.native instanceof model ? value.native : undefined;
}

export const BOXES: ReadonlyMap<string, PrimitiveName> = new Map(VALUE_PRIMITIVES.map((name) => [boxOf(name), name]));

export function unboxedName(type: JavaType): PrimitiveName | undefined {
  return type.kind === 'primitive' ? type.name : type.kind === 'class' ? BOXES.get(type.name) : undefined;
}

export function defaultOf(type: JavaType): Value {
  return type.kind === 'primitive' ? primitive(type.name, type.name === 'long' ? 0n : 0) : NULL;
}

/** Hands values to code that is not followed, which may keep them and change them at any time. */
export function escape(values: readonly Value[], reason: string): Value {
  const reached = new Set(values);
  for (const value of reached) {
    if (value.kind === 'this') throw new Unknowable(`the object itself is handed on: ${reason}`);
    if (value.kind === 'null' && value.isSuspect) throw new Unknowable(`${reason} with null`);
    if (!('contents' in value)) continue;
    const { contents } = value;
    if (!contents.isImmutable && (value.kind !== 'array' || contents.items.length > 0)) contents.lost ??= reason;
    for (const item of contents.items) reached.add(item);
  }
  return unknown(reason);
}

/** The value as an index or a length. */
export function wholeNumber(value: Value | undefined): number | undefined {
  return value?.kind === 'primitive' && ['byte', 'short', 'char', 'int'].includes(value.type)
    ? Number(value.value)
    : undefined;
}
