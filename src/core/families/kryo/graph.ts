import type { ByteReader } from '../../io/reader.ts';
import type { ByteWriter } from '../../io/writer.ts';
import type { JavaType } from '../../java/model.ts';
import { arrayClassOf, boxOf, primitiveOfLetter, VALUE_PRIMITIVES } from '../../java/primitives.ts';
import type { Value } from '../../model/value.ts';
import type { Generics, Hint, Slot, StoredField } from './generics.ts';
import type { KryoVersion } from './wire.ts';

/**
 * An object that Kryo stored, in a form that is the same for both versions of Kryo. A back reference is the same node
 * again, so the graph may have cycles. A node joins its parent before it is read, so a graph that breaks off is sound.
 */
export class KryoNode {
  /** A map's keys and values alternate in `parts`. `unread` is where decoding stopped. */
  shape: 'scalar' | 'items' | 'entries' | 'fields' | 'unread' = 'unread';
  parts: Part[] = [];
  /** How many parts there are once it is read. */
  size = 0;
  fields: readonly StoredField[] = [];
  /** The comparator of a sorted collection, or nothing. */
  header: Part[] = [];
  /** A scalar as shown, and as its form keeps it. */
  value: Value = null;
  data: unknown;
  /** Absent until the node is whole. */
  end: number | undefined;

  /** `className` is as `Class.getName()` gives it, with boxes for primitives. */
  constructor(
    public className: string,
    readonly start = 0,
  ) {}
}

export type Part = KryoNode | null;

export function scalarNode(className: string, value: Value, data: unknown = value): KryoNode {
  return Object.assign(new KryoNode(className), { shape: 'scalar', value, data });
}

export function parentNode(className: string, shape: 'items' | 'entries' | 'fields', parts: Part[]): KryoNode {
  return Object.assign(new KryoNode(className), { shape, parts, size: parts.length });
}

/** What forms see of the classes and settings of a job. */
export interface ClassFacts {
  readonly version: KryoVersion;
  /** Throws `Undecodable` for a class that is not known. */
  isFinal(className: string): boolean;
  formOf(className: string): Form;
  idOf(className: string): number | undefined;
}

interface Session {
  readonly facts: ClassFacts;
  readonly generics: Generics;
  /** Whatever a form keeps for the length of one value. */
  readonly kept: Map<unknown, unknown>;
}

export interface Reading extends Session {
  readonly input: ByteReader;
  /** Reads an object and adds it to `parts`. */
  part(parts: Part[], slot?: Slot): Part;
  className(): string | null;
}

export interface Writing extends Session {
  readonly out: ByteWriter;
  part(part: Part, slot?: Slot): void;
  className(name: string | null): void;
}

/** One of Kryo's serializers. */
export interface Form {
  read(from: Reading, node: KryoNode, hint: Hint | undefined): void;
  write(to: Writing, node: KryoNode, hint: Hint | undefined): void;
  /** The node for a value as it is shown, where that says all that is stored. Throws `ValueError`. */
  parse?(className: string, value: Value): KryoNode;
  /** The object exists before its parts are read, so they may refer back to it. */
  readonly allowsCycles?: boolean;
  /** For the forms that the job's classes can have, but for that of `fields`. */
  readonly kind?: 'enum' | 'collection' | 'map' | 'Java stream' | 'protobuf message';
  /** For a class that is stored field by field. */
  readonly fields?: readonly StoredField[];
  /** Kryo writes such an object, and throws when it reads one. */
  readonly isUnreadable?: boolean;
}

export const BOXES: ReadonlyMap<string, string> = new Map(VALUE_PRIMITIVES.map((name) => [name, boxOf(name)]));

export function componentOf(array: string): string {
  const inner = array.slice(1);
  if (inner.startsWith('L')) return inner.slice(1, -1);
  return primitiveOfLetter(inner) ?? inner;
}

/** The class within all dimensions of an array. */
export function elementOf(className: string): string {
  return className.startsWith('[') ? componentOf(className.replace(/^\[+/, '[')) : className;
}

/** The name of a type's class, if it has no variable for one. */
export function classOf(type: JavaType): string | undefined {
  if (type.kind === 'class' || type.kind === 'primitive') return type.name;
  const component = type.kind === 'array' ? classOf(type.component) : undefined;
  return component && arrayClassOf(component);
}
