import { ByteReader } from '../../io/reader.ts';
import {
  type Content,
  type FieldValue,
  fieldOf,
  isContent,
  ofKind,
  type StreamObject,
  withField,
  type Written,
} from '../../java/serialization/model.ts';
import { CollectionDataSnapshot } from './array-and-map.ts';
import { embed } from './embedded.ts';
import { RowDataSnapshot } from './row-data.ts';
import { CHILD_FIELDS, compareTypes, type SqlType, sqlTypeOf } from './sql-type.ts';
import type { TypeSerializerSnapshot } from '../../model/snapshot.ts';

// A snapshot repeats a type in its nested snapshots and in Java-serialized serializers. Flink compares them all, so
// they all change together. Objects are copied, never changed: one object may be the type of several columns.

export type TypedSnapshot = RowDataSnapshot | CollectionDataSnapshot;

export const isTyped = (snapshot: TypeSerializerSnapshot): snapshot is TypedSnapshot =>
  snapshot instanceof RowDataSnapshot || snapshot instanceof CollectionDataSnapshot;

export function typeOfObject(source: StreamObject): SqlType {
  return sqlTypeOf(source, new ByteReader(new Uint8Array(0), { file: 'a changed SQL type', offset: 0 }));
}

/** Copies the lists between a row type and one of its fields. */
function withHolder(row: StreamObject, holder: StreamObject, next: StreamObject): StreamObject {
  const copies = new Map<Content, Content>([[holder, next]]);
  const copy = <T extends FieldValue | Written>(item: T): T => {
    if (!isContent(item) || item === null) return item;
    if (!copies.has(item)) {
      copies.set(item, item);
      if (item.kind === 'array' && !(item.items instanceof Uint8Array))
        copies.set(item, { ...item, items: item.items.map(copy) });
      if (item.kind === 'object' && item.descriptor !== holder.descriptor) {
        const data = item.data.map((own) => ({ ...own, fields: own.fields.map(copy), written: own.written.map(copy) }));
        copies.set(item, { ...item, data });
      }
    }
    return copies.get(item) as T;
  };
  return copy(row);
}

export function withFieldType(parent: SqlType, index: number, type: SqlType): SqlType {
  const { name, holder } = parent.fields[index]!;
  return typeOfObject(
    holder
      ? withHolder(parent.source, holder, withField(holder, 'type', type.source))
      : withField(parent.source, CHILD_FIELDS[name]!, type.source),
  );
}

/** The types that the serializer of this type is made from. A multiset's also has that of its counts, which stays. */
function innerTypes(type: SqlType): SqlType[] {
  return type.name === 'DISTINCT' ? innerTypes(type.fields[0]!.type) : type.fields.map((field) => field.type);
}

/** The fields in which array and map serializers hold each type, and its serializer. */
const SERIALIZER_FIELDS = [
  [['eleType', 'eleSer']],
  [
    ['keyType', 'keySerializer'],
    ['valueType', 'valueSerializer'],
  ],
] as const;

function retypeSerializer(content: FieldValue | undefined, type: SqlType): Content {
  let serializer = ofKind(content, 'object');
  const types = innerTypes(type);
  if (!serializer || types.length === 0) return isContent(content) ? content : null;
  const [stored, nested] = ['types', 'fieldSerializers'].map((name) => ofKind(fieldOf(serializer!, name), 'array'));
  if (stored && nested) {
    const items = types.map((inner, index) => retypeSerializer(nested.items[index], inner));
    serializer = withField(serializer, 'types', { ...stored, items: types.map(({ source }) => source) });
    return withField(serializer, 'fieldSerializers', { ...nested, items });
  }
  const names = SERIALIZER_FIELDS.find((pairs) => pairs.flat().every((name) => fieldOf(serializer!, name))) ?? [];
  for (const [index, [typeField, serializerField]] of names.slice(0, types.length).entries()) {
    serializer = withField(serializer, typeField, types[index]!.source);
    serializer = withField(
      serializer,
      serializerField,
      retypeSerializer(fieldOf(serializer, serializerField), types[index]!),
    );
  }
  return serializer;
}

/** The same snapshot for these types, whose values must have the same bytes. What does not change keeps its bytes. */
export function withTypes(snapshot: TypedSnapshot, given: readonly SqlType[]): TypedSnapshot {
  const types = snapshot.types.map((stored, index) => {
    const type = given[index];
    return type && compareTypes([type], [stored]) === 'incompatible' ? type : stored;
  });
  const where = <T>(items: readonly T[], change: (item: T, type: SqlType) => T): T[] =>
    items.map((item, index) => (types[index] === snapshot.types[index] ? item : change(item, types[index]!)));
  const streams = where(snapshot.streams, (_, { source }) => embed(source));
  if (snapshot instanceof RowDataSnapshot)
    return new RowDataSnapshot(
      types,
      streams,
      where(snapshot.nested, (child, type) => (isTyped(child) ? withTypes(child, innerTypes(type)) : child)),
    );
  const serializers = where(snapshot.serializers, ({ root }, type) => embed(retypeSerializer(root, type)));
  return new CollectionDataSnapshot(snapshot.className, types, streams, serializers);
}
