import { fieldOf, ofKind } from '../../java/serialization/model.ts';
import { defineComposite } from '../shared/composite.ts';
import type { DataType } from '../../model/data-type.ts';
import { fixedSize } from '../shared/simple.ts';
import { typed, typeOf, type TypeSerializer } from '../../model/snapshot.ts';
import { type Embedded, readEmbedded } from './embedded.ts';
import { timestampData } from './internal-values.ts';
import { fieldColumns, KIND_COLUMN, TYPE_UTILS } from './row-data.ts';
import { INT_FORMS } from './scalars.ts';
import { isRowLike, type SqlType, sqlTypeOf, typeText } from './sql-type.ts';

interface ExternalType {
  readonly dataType: Embedded;
  readonly type: SqlType;
  readonly isInternalInput: boolean;
}

/** The nested snapshot tells only that a date is an `int`, and not whether a timestamp is an instant. */
function shownAs({ name, parameters: [precision] }: SqlType, internal: TypeSerializer): TypeSerializer {
  const form = INT_FORMS.get(name);
  if (form && internal.length === 4)
    return typed(
      form.type,
      fixedSize(
        4,
        (input) => form.show(input.i32(), input),
        (out, value) => out.i32(form.store(value)),
      ),
    );
  const instant = name === 'TIMESTAMP_LTZ' && precision !== undefined ? timestampData(precision, true) : undefined;
  return instant?.length === internal.length ? instant : internal;
}

/** The nested snapshot of a row lacks the names of its own fields. */
function withFieldNames({ fields }: SqlType, internal: TypeSerializer): TypeSerializer {
  const dataType = (): DataType => {
    const row = typeOf(internal);
    if (row.kind !== 'record' || row.form !== 'row' || row.fields.length !== fields.length) return row;
    return { ...row, fields: row.fields.map(({ type }, index) => ({ name: fields[index]!.name, type })) };
  };
  return { ...internal, dataType };
}

/** A value of a user's function or a data view, stored in SQL's internal form. Flink compares only that form. */
export const EXTERNAL = defineComposite<ExternalType>({
  className: `${TYPE_UTILS}.ExternalSerializer$ExternalSerializerSnapshot`,
  outerVersion: 1,
  outer: {
    read(input) {
      const dataType = readEmbedded(input);
      const object = ofKind(dataType.root, 'object');
      return {
        dataType,
        type: sqlTypeOf(object && fieldOf(object, 'logicalType'), input),
        isInternalInput: input.boolean(),
      };
    },
    write(out, { dataType, isInternalInput }) {
      out.copy(dataType.bytes);
      out.boolean(isInternalInput);
    },
    resolve: () => 'as-is',
  },
  labels: ['value'],
  parts: 'wrapper',
  describe: (_, { type }) => ({
    type: typeText(type),
    family: 'sql',
    ...(isRowLike(type) && { columns: [KIND_COLUMN, ...fieldColumns(type.fields)] }),
  }),
  serializer: ([internal], { type }) => withFieldNames(type, shownAs(type, internal!)),
});
