import { TYPES } from '../../model/data-type.ts';
import { PRIMITIVES } from '../basic/primitives.ts';
import { basicSnapshotClass, defineSimple, fixedSize, type SimpleSnapshot } from '../shared/simple.ts';
import { readUnits, writeUnits } from '../basic/string.ts';
import { typed, type TypeSerializer, VARIABLE_LENGTH } from '../../model/snapshot.ts';
import { asString } from '../../model/value.ts';

function valueType(name: string, serializer: TypeSerializer): SimpleSnapshot {
  return defineSimple({ className: basicSnapshotClass(`${name}Value`), type: `${name}Value`, serializer });
}

/** Flink's mutable boxes, from `org.apache.flink.types`. */
export const VALUE_TYPES: readonly SimpleSnapshot[] = [
  ...Object.entries(PRIMITIVES)
    .filter(([keyword]) => keyword !== 'void')
    .map(([keyword, { serializer }]) => valueType(keyword.charAt(0).toUpperCase() + keyword.slice(1), serializer)),
  valueType(
    'Null',
    typed(
      TYPES.null,
      fixedSize(
        0,
        () => null,
        () => {},
      ),
    ),
  ),
  // Unlike a String, it cannot be null, so its length is stored as it is.
  valueType('String', {
    length: VARIABLE_LENGTH,
    dataType: () => TYPES.string,
    read: (input) => readUnits(input, input.varint()),
    skip: (input) => void readUnits(input, input.varint()),
    write(out, value) {
      const text = asString(value);
      out.varint(text.length);
      writeUnits(out, text);
    },
  }),
];
