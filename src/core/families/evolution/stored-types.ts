import type { JavaClass, JavaType, PrimitiveName } from '../../java/model.ts';
import { OBJECT } from '../../java/primitives.ts';
import { classType } from '../../java/type-text.ts';
import type { TypeSerializerSnapshot } from '../../model/snapshot.ts';
import { OBJECT_ARRAY, PRIMITIVE_ARRAYS, STRING_ARRAY } from '../basic/arrays.ts';
import { ARRAY_LIST, LIST, MAP, SET } from '../basic/collections.ts';
import { EITHER } from '../basic/either.ts';
import { NULLABLE } from '../basic/nullable.ts';
import { PRIMITIVES } from '../basic/primitives.ts';
import { ROW } from '../basic/row.ts';
import { LOCAL_DATE, LOCAL_DATE_TIME, LOCAL_TIME } from '../basic/times.ts';
import { TUPLE, TUPLE_0 } from '../basic/tuple.ts';
import { BASIC_TYPES, EITHER_CLASS, ROW_CLASS, TUPLE_CLASS } from '../extraction/platform.ts';
import { typeOfClassName } from '../extraction/types.ts';

const arrayOf = (component: JavaType): JavaType => ({ kind: 'array', component });

/** By snapshot class: the types without parts that extraction finds by itself. */
const EXTRACTED = new Map<string, JavaType>([
  ...[...BASIC_TYPES].map(([name, snapshot]) => [snapshot.className, classType(name)] as const),
  ...Object.entries(PRIMITIVE_ARRAYS).map(
    ([name, snapshot]) => [snapshot.className, arrayOf({ kind: 'primitive', name: name as PrimitiveName })] as const,
  ),
  [STRING_ARRAY.className, arrayOf(classType('java.lang.String'))],
  [TUPLE_0.className, classType(`${TUPLE_CLASS}0`)],
]);

const DECLARED_ONLY = new Map([
  [LOCAL_DATE.className, 'java.time.LocalDate'],
  [LOCAL_TIME.className, 'java.time.LocalTime'],
  [LOCAL_DATE_TIME.className, 'java.time.LocalDateTime'],
  [ROW.className, ROW_CLASS],
]);

const GENERIC = new Map([
  [LIST.className, 'java.util.List'],
  [ARRAY_LIST.className, 'java.util.ArrayList'],
  [SET.className, 'java.util.Set'],
  [MAP.className, 'java.util.Map'],
  [EITHER.className, EITHER_CLASS],
]);

export const partsOf = ({ children }: TypeSerializerSnapshot): TypeSerializerSnapshot[] =>
  children.map(({ snapshot }) => snapshot);

/** The step that a part adds to a field path. Elements and wrapped values add none. */
export const partName = (snapshot: TypeSerializerSnapshot, index: number): string | undefined =>
  TUPLE.is(snapshot) || EITHER.is(snapshot) || ROW.is(snapshot) ? snapshot.children[index]?.label : undefined;

export const withoutNullable = (snapshot: TypeSerializerSnapshot): TypeSerializerSnapshot =>
  NULLABLE.is(snapshot) ? snapshot.nested[0]! : snapshot;

/** The parts of a type, without the wrappers that Flink 2 puts around a collection and its elements. */
export const elementsOf = (snapshot: TypeSerializerSnapshot): TypeSerializerSnapshot[] =>
  NULLABLE.is(snapshot) ? partsOf(snapshot.nested[0]!).map(withoutNullable) : partsOf(snapshot);

export const isPlainTuple = (name: string): boolean => name.startsWith(TUPLE_CLASS);

/** The keyword of the primitive type that this snapshot serves, as it does that type's box. */
export function primitiveOf({ className }: TypeSerializerSnapshot): PrimitiveName | undefined {
  const name = Object.entries(PRIMITIVES).find(([, snapshot]) => snapshot.className === className)?.[0];
  return name === 'void' ? undefined : (name as PrimitiveName | undefined);
}

/** Whether only a type factory or explicit type information gives this serializer. */
export function isDeclaredOnly(snapshot: TypeSerializerSnapshot): boolean {
  if (NULLABLE.is(snapshot)) return ![LIST, SET, MAP].some((family) => family.is(snapshot.nested[0]!));
  return !(
    EXTRACTED.has(snapshot.className) ||
    snapshot.isExtracted ||
    [OBJECT_ARRAY, TUPLE, EITHER].some((family) => family.is(snapshot))
  );
}

/**
 * The Java type of a snapshot's values: boxed, and `Object` where the snapshot does not tell. `argumentsOf` gives the
 * type arguments of a class whose fields are stored.
 */
export function typeOfSnapshot(
  stored: TypeSerializerSnapshot,
  argumentsOf: (snapshot: TypeSerializerSnapshot) => JavaType[] = () => [],
): JavaType {
  const snapshot = withoutNullable(stored);
  const { className, userClass } = snapshot;
  const parts = (): JavaType[] => partsOf(snapshot).map((part) => typeOfSnapshot(part, argumentsOf));
  if (snapshot.declaringClasses) return classType(userClass!, ...argumentsOf(snapshot));
  if (OBJECT_ARRAY.is(snapshot)) return arrayOf(parts()[0]!);
  const generic = TUPLE.is(snapshot) && isPlainTuple(snapshot.outer) ? userClass : GENERIC.get(className);
  if (generic !== undefined) return classType(generic, ...parts());
  return EXTRACTED.get(className) ?? typeOfClassName(DECLARED_ONLY.get(className) ?? userClass ?? OBJECT);
}

/** Whether the field, by its declaring class, is known to hold a null somewhere. */
export type HoldsNull = (className: string, field: string) => boolean;

export const bareClass = (name: string): JavaClass => ({
  name,
  kind: 'class',
  access: 'public',
  fields: [],
  methods: [{ name: '<init>', access: 'public', parameters: [], returns: { kind: 'primitive', name: 'void' } }],
});
