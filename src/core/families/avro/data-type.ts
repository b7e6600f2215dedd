import { type DataType, type FieldType, listOf, TYPES } from '../../model/data-type.ts';
import { logicalOf } from './logical.ts';
import { type AvroType, branchName } from './schema.ts';

const records = new WeakMap<AvroType, DataType>();

export function avroDataType(type: AvroType): DataType {
  const known = records.get(type) ?? logicalOf(type)?.type;
  if (known) return known;
  switch (type.kind) {
    case 'record': {
      const fields: FieldType[] = [];
      const record: DataType = { kind: 'record', form: 'object', name: type.name, fields };
      records.set(type, record);
      for (const field of type.fields) fields.push({ name: field.name, type: avroDataType(field.type) });
      return record;
    }
    case 'enum':
      return { kind: 'enum', name: type.name, constants: type.symbols };
    case 'fixed':
      return { kind: 'bytes', size: type.size };
    case 'array':
      return listOf(avroDataType(type.items));
    case 'map':
      return { kind: 'map', key: TYPES.string, value: avroDataType(type.items) };
    case 'union': {
      const others = type.branches.filter(({ kind }) => kind !== 'null');
      if (others.length <= 1) return others[0] ? avroDataType(others[0]) : TYPES.null;
      return { kind: 'union', branches: others.map(avroDataType), tags: others.map(branchName) };
    }
    default:
      return TYPES[type.kind];
  }
}
