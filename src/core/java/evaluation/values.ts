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

export type Value =
  | Primitive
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
  | { readonly kind: 'unknown'; readonly reason: string };

/** Thrown where code cannot be followed further, so that no field of the object is known. */
export class Unknowable extends Error {}

/** The code is known to throw. */
export class Thrown extends Unknowable {}

export const NULL: Value = { kind: 'null' };
export const THIS: Value = { kind: 'this' };

export const unknown = (reason: string): Value => ({ kind: 'unknown', reason });
export const string = (text: string): Value => ({ kind: 'string', text });
export const primitive = (type: PrimitiveName, value: number | bigint): Primitive => ({
  kind: 'primitive',
  type,
  value,
});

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
