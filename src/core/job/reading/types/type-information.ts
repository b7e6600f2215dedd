import { LIMITS } from '../../../io/limits.ts';
import { shortName } from '../../../java/type-text.ts';
import { type Fact, type Gap, known, unknown } from '../../../model/job-declaration.ts';
import { OBJECT_ARRAY } from '../../../families/basic/arrays.ts';
import { LIST, MAP, SET } from '../../../families/basic/collections.ts';
import { EITHER } from '../../../families/basic/either.ts';
import type { Registration } from '../../../families/kryo/settings.ts';
import { AVRO_PLACEHOLDER, KryoSnapshot } from '../../../families/kryo/snapshot.ts';
import { NULLABLE } from '../../../families/basic/nullable.ts';
import { CO_GROUP_UNION } from '../../../families/operators/joins.ts';
import { PojoSnapshot } from '../../../families/pojo/snapshot.ts';
import { ROW } from '../../../families/basic/row.ts';
import { TUPLE } from '../../../families/basic/tuple.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../../model/snapshot.ts';
import { invalidTypes, unsupported, whenKnown } from '../flink-objects.ts';

export type CompositeKind = 'array' | 'tuple' | 'either' | 'list' | 'set' | 'map' | 'row' | 'tagged-union';

export interface PojoFieldType {
  readonly name: string;
  readonly declaringClass: string;
  readonly type: TypeInformation;
}

/** Mirrors TypeInformation. A serializer that the job made itself is a `fixed` type. */
export type TypeInformation = {
  /** As `Class.getName` gives it. */
  readonly typeClass: string;
  /** With its type arguments. */
  readonly javaType: string;
} & (
  | { readonly kind: 'fixed'; readonly snapshot: Snapshot }
  | { readonly kind: 'kryo' }
  | { readonly kind: 'pojo'; readonly fields: readonly PojoFieldType[] }
  /** `isNullable`: a collection as Flink 2 extracts it. */
  | { readonly kind: CompositeKind; readonly parts: readonly TypeInformation[]; readonly isNullable?: boolean }
  | { readonly kind: 'unknown'; readonly gap: Gap }
  /** Mirrors MissingTypeInfo: extraction failed, which is no harm if `returns` follows. */
  | { readonly kind: 'missing'; readonly message: string }
);

export const unknownType = (gap: Gap): TypeInformation => ({ kind: 'unknown', gap, typeClass: '', javaType: '?' });
export const missingType = (message: string): TypeInformation => ({
  kind: 'missing',
  message,
  typeClass: '',
  javaType: '?',
});
export const kryoType = (typeClass: string): TypeInformation => ({ kind: 'kryo', typeClass, javaType: typeClass });
export const fixedType = (typeClass: string, snapshot: Snapshot): TypeInformation => ({
  kind: 'fixed',
  snapshot,
  typeClass,
  javaType: typeClass,
});

export function compositeType(
  kind: CompositeKind,
  typeClass: string,
  parts: readonly TypeInformation[],
): TypeInformation {
  const inner = parts.map(({ javaType }) => javaType).join(', ');
  return { kind, typeClass, parts, javaType: kind === 'array' ? `${inner}[]` : `${typeClass}<${inner}>` };
}

export const tupleType = (parts: readonly TypeInformation[]): TypeInformation =>
  compositeType('tuple', `org.apache.flink.api.java.tuple.Tuple${parts.length}`, parts);

export function usable(type: TypeInformation): TypeInformation {
  if (type.kind === 'missing') throw invalidTypes(type.message);
  return type;
}

const partsOf = (type: TypeInformation): readonly TypeInformation[] =>
  type.kind === 'pojo' ? type.fields.map((field) => field.type) : 'parts' in type ? type.parts : [];

/** Whether Flink is sure to find them unequal. */
export function differ(left: TypeInformation, right: TypeInformation): boolean {
  if (left.kind === 'unknown' || right.kind === 'unknown') return false;
  if (left.kind !== right.kind || left.typeClass !== right.typeClass) return true;
  const [own, other] = [partsOf(left), partsOf(right)];
  return own.length !== other.length || own.some((part, at) => differ(part, other[at]!));
}

/** Whether they are sure to give the same serializer. */
export function areSame(left: TypeInformation, right: TypeInformation): boolean {
  const [own, other] = [partsOf(left), partsOf(right)];
  const detail = (type: TypeInformation): unknown =>
    'parts' in type
      ? Boolean(type.isNullable)
      : type.kind === 'fixed'
        ? type.snapshot
        : type.kind === 'pojo'
          ? type.fields.map(({ name }) => name).join()
          : type.kind === 'kryo' || type;
  return (
    left.kind === right.kind &&
    left.javaType === right.javaType &&
    detail(left) === detail(right) &&
    own.length === other.length &&
    own.every((part, at) => areSame(part, other[at]!))
  );
}

const sizes = new WeakMap<TypeInformation, { readonly parts: number; readonly depth: number }>();

function sizeOf(type: TypeInformation): { readonly parts: number; readonly depth: number } {
  if (!sizes.has(type)) {
    const inner = partsOf(type).map(sizeOf);
    const parts = inner.reduce((sum, size) => sum + size.parts, 1);
    sizes.set(type, { parts, depth: 1 + inner.reduce((deepest, size) => Math.max(deepest, size.depth), 0) });
  }
  return sizes.get(type)!;
}

/** A loop can put a type into itself again and again. */
export const isTooLarge = (type: TypeInformation): boolean =>
  sizeOf(type).parts > LIMITS.typeParts || sizeOf(type).depth > LIMITS.nesting;

export interface KryoRegistrations {
  readonly types: readonly Registration[];
  readonly defaults: readonly (readonly [className: string, serializerClass: string])[];
  readonly hasAvro: boolean;
}

/** Mirrors SerializerConfig. */
export interface SerializerSettings {
  readonly allowsGenericTypes: Fact<boolean>;
  readonly forcesKryo: Fact<boolean>;
  readonly forcesAvro: Fact<boolean>;
  readonly kryo: Fact<KryoRegistrations>;
  /** The registered subclasses of a POJO. */
  subclassesOf(className: string): Fact<readonly TypeInformation[]>;
}

/** Mirrors KryoSerializer.buildKryoRegistrations. */
export function kryoSnapshot(className: string, { kryo }: SerializerSettings): Fact<Snapshot> {
  return whenKnown([kryo], ([{ types, defaults, hasAvro } = { types: [], defaults: [], hasAvro: true }]) => {
    const all = new Map([{ className }, ...types].map((value) => [value.className, value]));
    const registrations = [...all].map(([name, value]) => ({ name, key: name, value }));
    return new KryoSnapshot(className, {
      registrations: hasAvro ? [...registrations, AVRO_PLACEHOLDER] : registrations,
      defaultInstances: [],
      defaultClasses: [...new Map(defaults)].map(([name, value]) => ({ name, key: name, value })),
    });
  });
}

const nullable = (snapshot: Snapshot): Snapshot => (NULLABLE.is(snapshot) ? snapshot : NULLABLE.create([snapshot], 0));

function composed(type: Extract<TypeInformation, { parts: unknown }>, parts: Snapshot[]): Snapshot {
  const wrapped = type.isNullable ? nullable : (snapshot: Snapshot): Snapshot => snapshot;
  switch (type.kind) {
    case 'array':
      return OBJECT_ARRAY.create(parts, type.parts[0]!.typeClass);
    case 'tuple':
      return TUPLE.create(parts, type.typeClass);
    case 'either':
      return EITHER.create(parts);
    case 'row':
      return ROW.create(parts, true);
    case 'tagged-union':
      return CO_GROUP_UNION.create(parts);
    case 'list':
      return wrapped(LIST.create(parts.map(wrapped)));
    case 'set':
      return wrapped(SET.create(parts));
    default:
      return wrapped(MAP.create([wrapped(parts[0]!), parts[1]!]));
  }
}

function pojoSnapshot(
  type: TypeInformation & { kind: 'pojo' },
  settings: SerializerSettings,
  open: string[],
): Fact<Snapshot> {
  const { forcesKryo, forcesAvro } = settings;
  const { typeClass, fields } = type;
  if (!forcesKryo.known) return forcesKryo;
  if (forcesKryo.value) return kryoSnapshot(typeClass, settings);
  if (!forcesAvro.known) return forcesAvro;
  if (forcesAvro.value)
    return unknown({
      reason: `the job forces Avro on ${shortName(typeClass)}, which is not followed`,
      needs: 'flink-lib',
    });
  const subclasses = settings.subclassesOf(typeClass);
  if (!subclasses.known) return subclasses;
  if (subclasses.value.some((subclass) => open.includes(subclass.typeClass)))
    return unknown({ reason: `a registered subclass of ${shortName(typeClass)} holds that class`, needs: 'flink-lib' });
  const parts = [
    ...fields.map((field) => serializerOf(field.type, settings, open)),
    ...subclasses.value.map((subclass) => serializerOf(subclass, settings, [...open, subclass.typeClass])),
  ];
  return whenKnown(parts, (snapshots) => {
    const own = fields.map(({ name, declaringClass }, at) => ({ name, declaringClass, snapshot: snapshots[at]! }));
    const registered = subclasses.value.map(({ typeClass: name }, at) => ({
      name,
      snapshot: snapshots[own.length + at]!,
    }));
    return new PojoSnapshot(typeClass, own, registered);
  });
}

/** Mirrors TypeInformation.createSerializer. `open` are the registered subclasses that hold the type. */
export function serializerOf(type: TypeInformation, settings: SerializerSettings, open: string[] = []): Fact<Snapshot> {
  switch (type.kind) {
    case 'fixed':
      return known(type.snapshot);
    case 'unknown':
      return unknown(type.gap);
    case 'missing':
      throw invalidTypes(type.message);
    case 'kryo': {
      const allowed = settings.allowsGenericTypes;
      if (!allowed.known) return allowed;
      if (allowed.value) return kryoSnapshot(type.typeClass, settings);
      throw unsupported(`Generic types are disabled, and ${type.typeClass} is a generic type.`);
    }
    case 'pojo':
      return pojoSnapshot(type, settings, open);
    default:
      return whenKnown(
        type.parts.map((part) => serializerOf(part, settings, open)),
        (parts) => composed(type, parts),
      );
  }
}
