import * as v from 'valibot';
import { Name, optional } from './declaration.ts';

// How a plan declares a custom serializer as data. docs/reference/custom-serializers.md explains each member.

export const SCALAR_TYPES = [
  'boolean',
  'byte',
  'unsigned-byte',
  'short',
  'unsigned-short',
  'int',
  'varint',
  'long',
  'float',
  'double',
  'char',
  'utf',
  'string',
] as const;
export const PART_TYPES = [...SCALAR_TYPES, 'text', 'bytes', 'list', 'nullable', 'group', 'nested'] as const;
export const COUNT_TYPES = ['byte', 'unsigned-byte', 'short', 'unsigned-short', 'int', 'varint'] as const;

export interface LayoutPart {
  /** A part that is alone needs none, and is then the value itself. */
  readonly name?: string | undefined;
  readonly type: (typeof PART_TYPES)[number];
  readonly count?: (typeof COUNT_TYPES)[number] | number | undefined;
  readonly of?: readonly LayoutPart[] | undefined;
  readonly nullIs?: boolean | undefined;
  readonly index?: number | undefined;
  readonly envelope?: boolean | undefined;
}

const Natural = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(2 ** 31 - 1));

const Parts: v.GenericSchema<readonly LayoutPart[]> = v.array(v.lazy(() => Part));

const Part: v.GenericSchema<LayoutPart> = v.strictObject({
  name: v.optional(Name),
  type: v.picklist(PART_TYPES),
  count: optional(
    v.union([v.picklist(COUNT_TYPES), Natural]),
    'For a list, text or bytes: the type of the count before it, or a fixed number.',
  ),
  of: optional(Parts, 'For a list, a nullable or a group: what it holds.'),
  nullIs: optional(v.boolean(), 'For a nullable: the flag that stands for null.'),
  index: optional(Natural, 'For nested in a value: which of the nested serializers, counted from 0.'),
  envelope: optional(v.boolean(), 'For nested in a snapshot: written by TypeSerializerSnapshotSerializationUtil.'),
});

const Version = v.strictObject({
  version: optional(Natural, "The snapshot's version, or a composite's outer version. Without it, any other."),
  snapshot: optional(Parts, "The snapshot's body, or a composite's outer data."),
  value: Parts,
});

export const SerializerLayout = v.strictObject({
  class: v.pipe(Name, v.description("The snapshot class's binary name.")),
  kind: v.picklist(['simple', 'composite', 'free-form']),
  type: optional(Name, 'What to call its values.'),
  length: optional(Natural, "What the serializer's getLength() gives, unless that is -1. It matters in keys."),
  versions: v.pipe(v.array(Version), v.minLength(1)),
});

export type SerializerLayout = v.InferOutput<typeof SerializerLayout>;
export type LayoutVersion = v.InferOutput<typeof Version>;
