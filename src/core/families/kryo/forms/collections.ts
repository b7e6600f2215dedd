import { ValueError } from '../../../io/errors.ts';
import { LIMITS } from '../../../io/limits.ts';
import { OBJECT } from '../../../java/primitives.ts';
import type { Slot } from '../generics.ts';
import { componentOf, type Form, type KryoNode, type Reading, scalarNode, type Writing } from '../graph.ts';
import { peek, readFlagged, writeFlagged } from '../wire.ts';

export interface CollectionTraits {
  /** A comparator is stored with the elements. */
  readonly isSorted?: boolean;
  /** Kryo 5 writes no null markers for the JDK's immutable collections. */
  readonly isNeverNull?: boolean;
  readonly isUnreadable?: boolean;
}

function readParts(from: Reading, node: KryoNode, size: number, slot: (index: number) => Slot | undefined): void {
  node.size = from.input.checkCount(size);
  for (let index = 0; index < size; index++) from.part(node.parts, slot(index));
}

/** The comparator comes before the size in Kryo 2, and after it in Kryo 5. */
function readHead<T>(from: Reading, node: KryoNode, { isSorted }: CollectionTraits, readSize: () => T): T {
  if (isSorted && from.facts.version === 2) from.part(node.header);
  const size = readSize();
  if (isSorted && from.facts.version === 5) from.part(node.header);
  return size;
}

function writeHead(to: Writing, node: KryoNode, { isSorted }: CollectionTraits, writeSize: () => void): void {
  if (!isSorted && node.header[0]) throw new ValueError(`Kryo would lose the comparator of a ${node.className}`);
  if (isSorted && to.facts.version === 2) to.part(node.header[0] ?? null);
  writeSize();
  if (isSorted && to.facts.version === 5) to.part(node.header[0] ?? null);
}

const NULLS_SO_FAR = Symbol('elements that take no bytes');

/** Kryo 5 names the class of the elements once if they share it, and flags whether any is null. */
function readKryo5Items(from: Reading, node: KryoNode, traits: CollectionTraits, slot: Slot): void {
  const { input } = from;
  const isFinal = peek(input) !== 1 && slot.declared !== undefined && from.facts.isFinal(slot.declared);
  const [flag, stored] = readHead(from, node, traits, () =>
    isFinal && traits.isNeverNull ? ([false, input.varint()] as const) : readFlagged(input),
  );
  const size = stored - 1;
  let each: Slot = isFinal ? { ...slot, isNeverNull: !flag } : { hint: slot.hint };
  if (!isFinal && flag && size > 0) {
    const declared = from.className();
    if (declared === null) {
      from.kept.set(NULLS_SO_FAR, size + Number(from.kept.get(NULLS_SO_FAR) ?? 0));
      if (Number(from.kept.get(NULLS_SO_FAR)) > LIMITS.emptyItems)
        throw input.error('limit', `a list of ${size} nulls`);
      node.parts = Array.from({ length: (node.size = size) }, () => null);
      return;
    }
    each = { hint: slot.hint, declared, isExact: true, isNeverNull: traits.isNeverNull || !input.boolean() };
  }
  readParts(from, node, size, () => each);
}

function writeKryo5Items(to: Writing, node: KryoNode, traits: CollectionTraits, slot: Slot): void {
  const { out } = to;
  const { parts } = node;
  const hasNull = parts.includes(null);
  const isFinal = parts.length > 0 && slot.declared !== undefined && to.facts.isFinal(slot.declared);
  const declared = parts.find((part) => part !== null)?.className ?? null;
  const isUniform = !isFinal && parts.length > 0 && parts.every((part) => !part || part.className === declared);
  writeHead(to, node, traits, () =>
    isFinal && traits.isNeverNull
      ? out.varint(parts.length + 1)
      : writeFlagged(out, isFinal ? hasNull : isUniform, parts.length + 1),
  );
  const isNeverNull = traits.isNeverNull || !hasNull;
  let each: Slot = isFinal ? { ...slot, isNeverNull } : { hint: slot.hint };
  if (isUniform) {
    to.className(declared);
    if (declared === null) return;
    if (!traits.isNeverNull) out.boolean(hasNull);
    each = { hint: slot.hint, declared, isExact: true, isNeverNull };
  }
  for (const part of parts) to.part(part, each);
}

export function collectionForm(traits: CollectionTraits = {}): Form {
  return {
    kind: 'collection',
    allowsCycles: true,
    isUnreadable: traits.isUnreadable ?? false,
    read(from, node, hint) {
      node.shape = 'items';
      const slot = from.generics.argument(hint, 0, false);
      if (from.facts.version === 5) return readKryo5Items(from, node, traits, slot);
      readParts(
        from,
        node,
        readHead(from, node, traits, () => from.input.varint()),
        () => slot,
      );
    },
    write(to, node, hint) {
      const slot = to.generics.argument(hint, 0, false);
      if (to.facts.version === 5) return writeKryo5Items(to, node, traits, slot);
      writeHead(to, node, traits, () => to.out.varint(node.parts.length));
      for (const part of node.parts) to.part(part, slot);
    },
  };
}

export function mapForm(traits: CollectionTraits = {}): Form {
  const slotsOf = ({ generics }: Reading | Writing, hint: Slot['hint']): Slot[] =>
    [0, 1].map((index) => ({ ...generics.argument(hint, index, true), isNeverNull: traits.isNeverNull ?? false }));
  const bias = ({ facts }: Reading | Writing): number => (facts.version === 5 ? 1 : 0);
  return {
    kind: 'map',
    allowsCycles: true,
    isUnreadable: traits.isUnreadable ?? false,
    read(from, node, hint) {
      node.shape = 'entries';
      const slots = slotsOf(from, hint);
      const size = readHead(from, node, traits, () => from.input.varint() - bias(from));
      readParts(from, node, size * 2, (index) => slots[index % 2]);
    },
    write(to, node, hint) {
      const slots = slotsOf(to, hint);
      writeHead(to, node, traits, () => to.out.varint(node.parts.length / 2 + bias(to)));
      node.parts.forEach((part, index) => to.part(part, slots[index % 2]));
    },
  };
}

/** A fixed number of objects, each with its class. */
export function fixedForm(shape: 'items' | 'entries', size: number): Form {
  return {
    read(from, node) {
      node.shape = shape;
      readParts(from, node, size, () => undefined);
    },
    write: (to, node) => node.parts.forEach((part) => to.part(part)),
  };
}

/** Chill's serializers take no notice of type arguments. That of `Arrays.asList` also names its array's class. */
export function chillForm(traits: CollectionTraits & { readonly namesComponent?: boolean } = {}): Form {
  return {
    read(from, node) {
      node.shape = 'items';
      const size = readHead(from, node, traits, () => from.input.varint());
      if (traits.namesComponent) from.className();
      readParts(from, node, size, () => undefined);
    },
    write(to, node) {
      writeHead(to, node, traits, () => to.out.varint(node.parts.length));
      if (traits.namesComponent) to.className(OBJECT);
      for (const part of node.parts) to.part(part);
    },
  };
}

function elementSlot({ generics }: Reading | Writing, { className }: KryoNode, hint: Slot['hint']): Slot {
  const declared = componentOf(className);
  // To the JVM, every array class is final.
  return { ...generics.element(hint), declared, isExact: declared.startsWith('[') };
}

export const OBJECT_ARRAY_FORM: Form = {
  allowsCycles: true,
  read(from, node, hint) {
    node.shape = 'items';
    const slot = elementSlot(from, node, hint);
    readParts(from, node, from.input.varint() - 1, () => slot);
  },
  write(to, node, hint) {
    to.out.varint(node.parts.length + 1);
    const slot = elementSlot(to, node, hint);
    for (const part of node.parts) to.part(part, slot);
  },
};

/** The set's `data` is the name of its enum. */
export const ENUM_SET_FORM: Form = {
  read(from, node) {
    const type = from.className();
    const form = type === null ? undefined : from.facts.formOf(type);
    if (form?.kind !== 'enum') throw from.input.error('bad-value', 'an EnumSet does not name an enum');
    node.shape = 'items';
    node.data = type;
    node.size = from.input.checkCount(from.input.varint());
    while (node.parts.length < node.size) {
      const constant = scalarNode(type!, null);
      form.read(from, constant, undefined);
      node.parts.push(constant);
    }
  },
  write(to, node) {
    const type = node.data as string;
    to.className(type);
    to.out.varint(node.parts.length);
    for (const part of node.parts) to.facts.formOf(type).write(to, part!, undefined);
  },
};
