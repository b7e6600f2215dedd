import { ValueError } from '../../io/errors.ts';
import type { JavaType } from '../../java/model.ts';
import { OBJECT } from '../../java/primitives.ts';
import { classType, typeText } from '../../java/type-text.ts';
import { asArray, asObject, asString, ELEMENTS_MEMBER, inField, isObject, type Value } from '../../model/value.ts';
import { BOXES, classOf, componentOf, parentNode, type Part } from './graph.ts';
import { jdkCollection } from './known-classes.ts';
import type { KryoSetup } from './setup.ts';

const IMPLEMENTATIONS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    Collection: 'ArrayList',
    List: 'ArrayList',
    Set: 'HashSet',
    SortedSet: 'TreeSet',
    NavigableSet: 'TreeSet',
    Queue: 'ArrayDeque',
    Deque: 'ArrayDeque',
    Map: 'HashMap',
    SortedMap: 'TreeMap',
    NavigableMap: 'TreeMap',
  }).map(([declared, made]) => [`java.util.${declared}`, `java.util.${made}`]),
);

/** The object for a value as it is shown. A value does not say its class, so the declared type must. Throws `ValueError`. */
export function nodeOfValue(setup: KryoSetup, value: Value, type: JavaType | undefined): Part {
  if (value === null) return null;
  const declared = isObject(value) && '@class' in value ? asString(value['@class']) : type && classOf(type);
  if (declared === undefined || declared === OBJECT)
    throw new ValueError(
      `Kryo needs the class of a value, which ${type ? typeText(type) : 'its collection'} does not tell`,
    );
  const className = BOXES.get(declared) ?? IMPLEMENTATIONS.get(declared) ?? declared;
  const form = setup.formOf(className);
  if (form.parse) return form.parse(className, value);

  const args = className.startsWith('[')
    ? [classType(componentOf(className))]
    : type?.kind === 'class'
      ? type.args
      : [];
  const collection = jdkCollection(className);
  const elements = isObject(value) && ELEMENTS_MEMBER in value ? value[ELEMENTS_MEMBER]! : value;
  if (collection?.isMap) {
    const parts = asArray(elements).flatMap((pair) =>
      asArray(pair, 2).map((each, side) => nodeOfValue(setup, each, args[side])),
    );
    return parentNode(className, 'entries', parts);
  }
  if ((collection && !collection.isUnreadable) || className.startsWith('['))
    return parentNode(
      className,
      'items',
      asArray(elements).map((item) => nodeOfValue(setup, item, args[0])),
    );

  const model = setup.model(className);
  if (!model || model.isAbstract || model.kind === 'interface' || !form.fields)
    throw new ValueError(`a ${className} cannot be made from a value`);
  const object = asObject(value);
  const { fields } = form;
  const stranger = Object.keys(object).find((name) => name !== '@class' && !fields.some(({ label }) => label === name));
  if (stranger !== undefined) throw new ValueError(`${className} has no field ${stranger}`);
  const parts = fields.map(({ label, type: fieldType }) => {
    if (!Object.hasOwn(object, label)) throw new ValueError(`the field ${label} of ${className} is not given`);
    try {
      return nodeOfValue(setup, object[label]!, fieldType);
    } catch (error) {
      throw inField(error, label);
    }
  });
  return Object.assign(parentNode(className, 'fields', parts), { fields });
}
