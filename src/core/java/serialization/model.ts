// What a Java serialization stream holds. A back reference is the same object again, so the graph may have cycles.

export const STREAM_HEADER = 0xaced0005;
export const FIRST_HANDLE = 0x7e0000;

export const TAG = {
  null: 0x70,
  reference: 0x71,
  descriptor: 0x72,
  object: 0x73,
  string: 0x74,
  array: 0x75,
  class: 0x76,
  block: 0x77,
  end: 0x78,
  longBlock: 0x7a,
  exception: 0x7b,
  longString: 0x7c,
  proxyDescriptor: 0x7d,
  enum: 0x7e,
} as const;

export const FLAG = { writeMethod: 1, serializable: 2, externalizable: 4, blockData: 8 } as const;

/** By the letter that stands for the type. */
export const PRIMITIVE_SIZES: Readonly<Record<string, number>> = { B: 1, Z: 1, C: 2, S: 2, I: 4, F: 4, J: 8, D: 8 };

export interface FieldDescriptor {
  /** A primitive's letter, `L` or `[`. */
  readonly code: string;
  readonly name: string;
  /** For an object or an array, such as `Ljava/util/List;`. */
  readonly signature?: StreamString | undefined;
}

export interface ClassDescriptor {
  readonly kind: 'descriptor';
  readonly name: string;
  readonly uid: bigint;
  readonly flags: number;
  readonly fields: readonly FieldDescriptor[];
  /** Only a dynamic proxy has them. */
  readonly interfaces?: readonly string[] | undefined;
  readonly annotations: readonly Written[];
  readonly superclass: ClassDescriptor | null;
}

export interface StreamString {
  readonly kind: 'string';
  readonly text: string;
}

export interface StreamEnum {
  readonly kind: 'enum';
  readonly descriptor: ClassDescriptor;
  readonly constant: StreamString;
}

export interface StreamClass {
  readonly kind: 'class';
  readonly descriptor: ClassDescriptor;
}

export interface StreamArray {
  readonly kind: 'array';
  readonly descriptor: ClassDescriptor;
  /** Primitives stay as their bytes. */
  readonly items: readonly Content[] | Uint8Array;
}

/** What one class of an object's hierarchy wrote. */
export interface ClassData {
  readonly descriptor: ClassDescriptor;
  /** What `writeObject` wrote before the fields. */
  readonly before: readonly Written[];
  /** In the descriptor's order; none where `writeObject` left them out. */
  readonly fields: readonly FieldValue[];
  /** All else that `writeObject` or `writeExternal` wrote. */
  readonly written: readonly Written[];
}

export interface StreamObject {
  readonly kind: 'object';
  readonly descriptor: ClassDescriptor;
  /** The topmost superclass first. */
  readonly data: readonly ClassData[];
}

export type Content = null | StreamString | StreamEnum | StreamClass | StreamArray | StreamObject | ClassDescriptor;

/** A `long` is a bigint, and a `char` its code. */
export type Primitive = boolean | number | bigint;
export type FieldValue = Content | Primitive;

/** An object, or a block of primitive data. */
export type Written = Content | Uint8Array;

export function isContent(value: FieldValue | Written | undefined): value is Content {
  return typeof value === 'object' && !(value instanceof Uint8Array);
}

/** The value as content of this kind, if it is one. */
export function ofKind<Kind extends NonNullable<Content>['kind']>(
  value: FieldValue | Written | undefined,
  kind: Kind,
): Extract<Content, { kind: Kind }> | undefined {
  return isContent(value) && value?.kind === kind ? (value as Extract<Content, { kind: Kind }>) : undefined;
}

function locate({ data }: StreamObject, name: string): readonly [level: number, index: number] | undefined {
  for (let level = data.length - 1; level >= 0; level--) {
    const index = data[level]!.descriptor.fields.findIndex((field) => field.name === name);
    if (index >= 0 && index < data[level]!.fields.length) return [level, index];
  }
  return undefined;
}

/** The field of this name that the lowest class declares. */
export function fieldOf(object: StreamObject, name: string): FieldValue | undefined {
  const at = locate(object, name);
  return at && object.data[at[0]]!.fields[at[1]];
}

/** A copy of the object, in which a field that it has holds another value. */
export function withField(object: StreamObject, name: string, value: FieldValue): StreamObject {
  const [level, index] = locate(object, name)!;
  const own = object.data[level]!;
  return { ...object, data: object.data.with(level, { ...own, fields: own.fields.with(index, value) }) };
}

export function objectsWritten({ written }: ClassData): Content[] {
  return written.filter(isContent);
}
