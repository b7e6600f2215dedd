import { type CompositeDefinition, defineComposite } from '../shared/composite.ts';
import { unionOf } from '../../model/data-type.ts';
import { record } from '../shared/layouts.ts';
import { typeOf, type TypeSerializer, VARIABLE_LENGTH } from '../../model/snapshot.ts';
import { readLast } from '../../model/undecodable.ts';
import { asObject, misfit } from '../../model/value.ts';

/** A boolean that picks one of two types. The value is an object with the one member that was picked. */
export function oneOfTwo(
  names: readonly [whenTrue: string, whenFalse: string],
  sides: readonly TypeSerializer[],
): TypeSerializer {
  const serializer: TypeSerializer = {
    length: VARIABLE_LENGTH,
    dataType: () => unionOf(names.map((name, side) => typeOf(record([[name, sides[side]!]])))),
    read(input) {
      const side = input.boolean() ? 0 : 1;
      return readLast(serializer, sides[side]!, input, (value) => ({ [names[side]]: value }));
    },
    skip: (input) => sides[input.boolean() ? 0 : 1]!.skip(input),
    write(out, value) {
      const members = Object.entries(asObject(value));
      const side = members.length === 1 ? names.indexOf(members[0]![0]) : -1;
      if (side < 0) throw misfit(value, `an object with either "${names[0]}" or "${names[1]}"`);
      out.boolean(side === 0);
      sides[side]!.write(out, members[0]![1]);
    },
  };
  return serializer;
}

/** All of an Either but its class name, which differs between Java and Scala. */
export const EITHER_SHAPE: Omit<CompositeDefinition<void>, 'className'> = {
  outerVersion: 1,
  labels: ['left', 'right'],
  describe: ([left, right]) => ({
    type: `Either<${left!.type}, ${right!.type}>`,
    columns: [
      { label: 'left', path: ['left'], type: left!.type },
      { label: 'right', path: ['right'], type: right!.type },
    ],
  }),
  serializer: (sides) => oneOfTwo(['left', 'right'], sides),
};

export const EITHER = defineComposite({
  ...EITHER_SHAPE,
  className: 'org.apache.flink.api.java.typeutils.runtime.JavaEitherSerializerSnapshot',
});
