import { ValueError } from '../../io/errors.ts';
import type { JavaType } from '../../java/model.ts';
import { OBJECT } from '../../java/primitives.ts';
import { typeText } from '../../java/type-text.ts';
import { EnumSnapshot } from '../enum/snapshot.ts';
import { nodeOfValue } from './from-value.ts';
import { BOXES, classOf, type KryoNode, type Part, parentNode } from './graph.ts';
import { jdkCollection } from './known-classes.ts';
import type { KryoSetup } from './setup.ts';
import type { TypeSerializerSnapshot } from '../../model/snapshot.ts';
import type { FindClass } from '../extraction/class-hierarchy.ts';
import { BASIC_TYPES } from '../extraction/platform.ts';
import { converter } from '../evolution/convert-value.ts';

/** Flink's own snapshot for a class whose values are single numbers, texts, times or constants. */
export function scalarSnapshot(setup: KryoSetup, className: string): TypeSerializerSnapshot | undefined {
  const constants = setup.model(className)?.constants;
  return BASIC_TYPES.get(className) ?? (constants && new EnumSnapshot(className, constants));
}

/** The classes of the single values in a collection of this type, at any depth. Nothing if it may hold anything else. */
export function scalarElements(type: JavaType | undefined, find: FindClass): string[] | undefined {
  if (type?.kind !== 'class' || !jdkCollection(type.name) || type.args.length === 0) return undefined;
  const found = type.args.map((argument) =>
    argument.kind === 'class' && (BASIC_TYPES.has(argument.name) || find(argument.name)?.kind === 'enum')
      ? [argument.name]
      : scalarElements(argument, find),
  );
  return found.every((names) => names !== undefined) ? found.flat() : undefined;
}

/** Whether the node is a collection that is a `Set`, a `List` and so on, going by the names of the JDK's classes. */
export function isCollectionOf(setup: KryoSetup, node: KryoNode, kind: string): boolean {
  const names = [...setup.supertypes(node.className)].filter(jdkCollection);
  return names.some((name) =>
    /^(Collection|Iterable)$/.test(kind) ? node.shape === 'items' : new RegExp(`${kind}\\d*N?$`).test(name),
  );
}

/** An object of the new job's classes as one of `type`, by the conversions that POJO fields have. Throws `ValueError`. */
export function convertNode(setup: KryoSetup, node: Part, type: JavaType | undefined): Part {
  const declared = type && classOf(type.kind === 'wildcard' ? (type.upper ?? type) : type);
  if (!node || !type || declared === undefined || declared === OBJECT) return node;
  const className = BOXES.get(declared) ?? declared;
  const isInstance = setup.supertypes(node.className).has(className);
  const kind = /^java\.\w+\.(Iterable|Collection|List|Set|Map)$/.exec(className)?.[1];

  if (node.shape === 'scalar' && !isInstance) {
    const [from, to] = [scalarSnapshot(setup, node.className), scalarSnapshot(setup, className)];
    const convert = from && to && converter(from, to);
    if (convert) return nodeOfValue(setup, convert(node.value), type);
  } else if (node.shape === 'items' || node.shape === 'entries') {
    if (
      type.kind === 'class' &&
      node.data === undefined &&
      (isInstance || (kind && isCollectionOf(setup, node, kind)))
    ) {
      const argument = (index: number): JavaType | undefined => type.args[node.shape === 'entries' ? index % 2 : 0];
      const parts = node.parts.map((part, index) => convertNode(setup, part, argument(index)));
      return Object.assign(parentNode(node.className, node.shape, parts), { header: node.header });
    }
  } else if (isInstance && (type.kind !== 'class' || type.args.length === 0)) {
    return node;
  }
  throw new ValueError(`there is no conversion of a ${node.className} under Kryo to ${typeText(type)}`);
}
