import { isArray, isObject, isRaw, type Value } from './value.ts';

// What a value is, whichever serializer stores it. A value of any type may also be null, or raw bytes.

export interface IntegerType {
  readonly kind: 'integer';
  /** A value of 64 bits is a bigint, and any other a number. */
  readonly bits: 8 | 16 | 32 | 64;
  readonly isUnsigned?: true;
  /** Flink counts a time in it, as in a timer or in TTL's last access. */
  readonly isEpochMillis?: true;
  /** That time is read from the clock, whereas a timer's may be whatever the job counts. */
  readonly isClockTime?: true;
}

/** A `date-time` has no zone. A `zoned-date-time` has an offset, and perhaps a region too. */
export interface TimeType {
  readonly kind: 'instant' | 'date' | 'time' | 'date-time' | 'zoned-date-time' | 'offset-time' | 'duration';
  /** The digits that it keeps of a second's fraction. */
  readonly digits: number;
  /** A plain number is taken as the count that is stored, as it is in Avro. One out of range is shown so too. */
  readonly takesCount?: true;
}

export type Scalar =
  | { readonly kind: 'null' | 'boolean' | 'string' | 'uuid' | 'big-integer' }
  | { readonly kind: 'char'; readonly takesCount?: true }
  | IntegerType
  | { readonly kind: 'float'; readonly bits: 32 | 64 }
  /** Without a precision and a scale, each value has its own, as a `BigDecimal` does. */
  | { readonly kind: 'decimal'; readonly precision?: number; readonly scale?: number }
  | { readonly kind: 'bytes'; readonly size?: number }
  | TimeType;

export interface ListType {
  readonly kind: 'list';
  readonly element: DataType;
  readonly isSet?: true;
}

/** A value is an array of pairs. */
export interface MapType {
  readonly kind: 'map';
  readonly key: DataType;
  readonly value: DataType;
}

export interface FieldType {
  readonly name: string;
  readonly type: DataType;
  /** Its class had lost it before the snapshot was taken, so a value lacks it unless it still holds something. */
  readonly isLeftOver?: true;
}

export interface RecordType {
  readonly kind: 'record';
  /** A value is an object by field name, an array, or `{kind, fields}`. */
  readonly form: 'object' | 'tuple' | 'row';
  /** The binary name of its class, or Avro's full name. */
  readonly name?: string;
  readonly fields: readonly FieldType[];
  /** Present where a value may have a `@class`. Each has its inherited fields too, and a value may be of yet another. */
  readonly subclasses?: readonly RecordType[];
  /** In a wrapper of Flink's, such as TTL: the field that holds the job's own value. */
  readonly payload?: string;
}

export interface EnumType {
  readonly kind: 'enum';
  readonly name: string;
  readonly constants: readonly string[];
}

/** A value is one of a branch, with nothing around it. */
export interface UnionType {
  readonly kind: 'union';
  readonly branches: readonly DataType[];
  /** The name of each branch, where `{"@type": …, "value": …}` may pick one. */
  readonly tags?: readonly string[];
}

/** Only each value tells what it is, if it can be decoded at all. */
export interface Opaque {
  readonly kind: 'opaque';
}

/** A graph: a recursive type holds itself. So it crosses threads as it is, but is not always JSON. */
export type DataType = Scalar | ListType | MapType | RecordType | EnumType | UnionType | Opaque;

export const TYPES = {
  opaque: { kind: 'opaque' },
  null: { kind: 'null' },
  boolean: { kind: 'boolean' },
  byte: { kind: 'integer', bits: 8 },
  short: { kind: 'integer', bits: 16 },
  int: { kind: 'integer', bits: 32 },
  long: { kind: 'integer', bits: 64 },
  epochMillis: { kind: 'integer', bits: 64, isEpochMillis: true },
  clockMillis: { kind: 'integer', bits: 64, isEpochMillis: true, isClockTime: true },
  float: { kind: 'float', bits: 32 },
  double: { kind: 'float', bits: 64 },
  bigInteger: { kind: 'big-integer' },
  bigDecimal: { kind: 'decimal' },
  char: { kind: 'char' },
  string: { kind: 'string' },
  bytes: { kind: 'bytes' },
  uuid: { kind: 'uuid' },
  instant: { kind: 'instant', digits: 9 },
  instantInMillis: { kind: 'instant', digits: 3 },
  date: { kind: 'date', digits: 0 },
  time: { kind: 'time', digits: 9 },
  dateTime: { kind: 'date-time', digits: 9 },
  rowKind: { kind: 'enum', name: 'RowKind', constants: ['+I', '-U', '+U', '-D'] },
} as const satisfies Record<string, DataType>;

export const listOf = (element: DataType): ListType => ({ kind: 'list', element });

export function positional(form: 'tuple' | 'row', types: readonly DataType[]): RecordType {
  return { kind: 'record', form, fields: types.map((type, index) => ({ name: `f${index}`, type })) };
}

export function unionOf(types: readonly DataType[]): DataType {
  const branches = [...new Set(types)];
  return branches.length === 1 ? branches[0]! : { kind: 'union', branches };
}

export const isTime = (type: DataType): type is TimeType => 'digits' in type;

export const isNumeric = ({ kind }: DataType): boolean =>
  kind === 'integer' || kind === 'float' || kind === 'decimal' || kind === 'big-integer';

export function integerRange({ bits, isUnsigned }: IntegerType): readonly [lowest: bigint, highest: bigint] {
  const size = 1n << BigInt(bits);
  return isUnsigned ? [0n, size - 1n] : [-size / 2n, size / 2n - 1n];
}

const DATE = String.raw`[+-]?\d{4,}-\d\d-\d\d`;
const TIME = String.raw`\d\d:\d\d(?::\d\d(?:\.\d+)?)?`;
const OFFSET = String.raw`(?:Z|[+-][\d:]+)`;

/** The types whose values are strings, with the form that `dump` prints. */
const TEXT_FORMS: Partial<Record<DataType['kind'], RegExp>> = {
  string: /^/,
  char: /^.$/s,
  uuid: /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i,
  'big-integer': /^-?\d+$/,
  decimal: /^-?\d+(\.\d+)?$/,
  bytes: /^[A-Za-z\d+/]*={0,2}$/,
  instant: new RegExp(`^${DATE}T${TIME}Z$`),
  date: new RegExp(`^${DATE}$`),
  time: new RegExp(`^${TIME}$`),
  'date-time': new RegExp(`^${DATE}T${TIME}$`),
  'zoned-date-time': new RegExp(String.raw`^${DATE}T${TIME}${OFFSET}?(\[.+])?$`),
  'offset-time': new RegExp(`^${TIME}${OFFSET}$`),
  duration: /^PT/,
};

export const isShownAsText = ({ kind }: DataType): boolean => kind === 'enum' || kind in TEXT_FORMS;

function conformsToRecord(value: Value, type: RecordType): boolean {
  const { form, fields, subclasses } = type;
  if (form !== 'object') {
    const items = form === 'tuple' ? value : isObject(value) ? value.fields : undefined;
    return (
      isArray(items) && items.length === fields.length && items.every((one, at) => conforms(one, fields[at]!.type))
    );
  }
  if (!isObject(value)) return false;
  const className = value['@class'] ?? type.name;
  const own = className === type.name ? type : subclasses?.find(({ name }) => name === className);
  if (!own) return subclasses !== undefined;
  return Object.entries(value).every(([name, member]) => {
    const field = own.fields.find((one) => one.name === name);
    return field ? conforms(member, field.type) : name === '@class';
  });
}

/** Whether a decoded value is of this type. It tells the branches of a union apart. */
export function conforms(value: Value, type: DataType): boolean {
  if (value === null || isRaw(value) || (isObject(value) && '@cycle' in value)) return true;
  switch (type.kind) {
    case 'opaque':
      return true;
    case 'null':
      return false;
    case 'boolean':
      return typeof value === 'boolean';
    case 'integer': {
      const [lowest, highest] = integerRange(type);
      const isWhole = type.bits === 64 ? typeof value === 'bigint' : Number.isInteger(value);
      return isWhole && (value as number) >= lowest && (value as number) <= highest;
    }
    case 'float':
      return typeof value === 'number' || value === 'NaN' || value === 'Infinity' || value === '-Infinity';
    case 'enum':
      return type.constants.includes(value as string);
    case 'list':
      return isArray(value) && value.every((item) => conforms(item, type.element));
    case 'map':
      return conforms(value, listOf(positional('tuple', [type.key, type.value])));
    case 'record':
      return conformsToRecord(value, type);
    case 'union':
      return type.branches.some((branch) => conforms(value, branch));
    default:
      if (typeof value === 'string') return TEXT_FORMS[type.kind]!.test(value);
      return 'takesCount' in type && (typeof value === 'number' || typeof value === 'bigint');
  }
}
