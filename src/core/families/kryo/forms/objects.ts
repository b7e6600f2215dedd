import { ValueError } from '../../../io/errors.ts';
import type { JavaClass } from '../../../java/model.ts';
import { shortName } from '../../../java/type-text.ts';
import { asString, inField, misfit } from '../../../model/value.ts';
import type { Layout, Slot, StoredField } from '../generics.ts';
import { classOf, type Form, type Reading, scalarNode, type Writing } from '../graph.ts';

export function enumForm({ name, constants = [] }: JavaClass): Form {
  return {
    kind: 'enum',
    read({ input }, node) {
      const start = input.pos;
      const ordinal = input.varint() - 1;
      const constant = constants[ordinal];
      if (constant === undefined)
        throw input.error('bad-value', `${shortName(name)} has no constant number ${ordinal}`, start);
      Object.assign(node, { shape: 'scalar', value: constant, data: constant });
    },
    write({ out }, { value }) {
      const ordinal = constants.indexOf(value as string);
      if (ordinal < 0) throw misfit(value, `a constant of ${shortName(name)} (${constants.join(', ')})`);
      out.varint(ordinal + 1);
    },
    parse: (className, value) => scalarNode(className, asString(value)),
  };
}

/** The fields of a class and its superclasses in the order of their names, a hidden one after the one that hides it. */
export function storedFields(hierarchy: readonly JavaClass[]): StoredField[] {
  const seen = new Set<string>();
  return hierarchy
    .flatMap(({ name: owner, fields }) =>
      fields
        .filter(({ name, isStatic, isTransient }) => !isStatic && !isTransient && !/^(this|val)\$/.test(name))
        .map((field) => {
          const label = seen.has(field.name) ? `${owner}.${field.name}` : field.name;
          seen.add(field.name);
          return { ...field, owner, label };
        }),
    )
    .sort((left, right) => Number(left.name > right.name) - Number(left.name < right.name));
}

/** `slots` stand in for what Kryo would infer from type arguments, for serializers that take no notice of them. */
export function fieldsForm(layout: Layout, slots?: readonly Slot[]): Form {
  const { fields } = layout;
  const each = (session: Reading | Writing, hint: Slot['hint'], visit: (slot: Slot, index: number) => void): void =>
    slots ? slots.forEach(visit) : session.generics.within(layout, hint, (inferred) => inferred.forEach(visit));
  return {
    fields,
    allowsCycles: !slots,
    read(from, node, hint) {
      Object.assign(node, { shape: 'fields', fields, size: fields.length });
      each(from, hint, (slot) => from.part(node.parts, slot));
    },
    write(to, node, hint) {
      if (
        node.fields.length !== fields.length ||
        fields.some(({ label }, index) => label !== node.fields[index]!.label)
      )
        throw new ValueError(`the fields of ${node.className} are not those of its class`);
      each(to, hint, (slot, index) => {
        try {
          to.part(node.parts[index]!, slot);
        } catch (error) {
          throw inField(error, fields[index]!.label);
        }
      });
    },
  };
}

/** Kryo 5's serializer for records, which goes by the classes of the components alone. */
export function recordForm(layout: Layout): Form {
  return fieldsForm(
    layout,
    layout.fields.map(({ type }) => ({ declared: classOf(type) })),
  );
}
