import { OBJECT } from '../../primitives.ts';
import { classType } from '../../type-text.ts';
import type { Evaluator } from '../evaluator.ts';
import { anyOf, causeOf, firstItem, firstUnknown } from '../joins.ts';
import { IS_FIXED } from '../objects.ts';
import type { Call } from '../runtime.ts';
import {
  boolean,
  type Instance,
  int,
  type Items,
  items,
  ITEMS,
  nativeOf,
  NULL,
  string,
  textOf,
  TRUE,
  type Unknown,
  type Value,
  wholeNumber,
} from '../values.ts';
import { areEqual, compared, constantsOf, hashOf, ORDINAL } from './equality.ts';

// Lists, sets and maps. A map's items are pairs. The order of iteration matters, since it is the order of operators.

export const LIST = 'java.util.ArrayList';
export const SET = 'java.util.HashSet';
export const MAP = 'java.util.HashMap';
export const ORDER = 'order';
const POSITION = 'position';
/** The slot of a `Properties`. */
const DEFAULTS = 'defaults';
/** Keys are compared one by one. */
const MOST_SEARCHED = 1000;

/** `hash` is that of a `HashMap` of the default capacity. */
export type Order = 'insertion' | 'hash' | 'sorted' | 'any';

const LISTS = /^java\.util\.(ArrayList|LinkedList|ArrayDeque|Vector|concurrent\.CopyOnWriteArrayList)$/;
const SETS = /^java\.util\.(Hash|LinkedHash|Tree|Enum)Set$/;
const MAPS = /^java\.util\.((Hash|LinkedHash|Tree|Enum|concurrent\.ConcurrentHash)Map|Properties|Hashtable)$/;

export const isList = ({ classes }: Evaluator, { className }: Instance): boolean =>
  LISTS.test(classes.outside(className));

/** What `keySet()`, `values()` and `entrySet()` give. */
class View {
  constructor(readonly part: 0 | 1 | 'entry') {}
}

const ORIGIN = 'origin';
const originOf = (object: Instance): Instance => object.slots.get(ORIGIN) as Instance;

export function collection(
  evaluator: Evaluator,
  className: string,
  contents: Value,
  order: Order = 'insertion',
): Instance {
  return evaluator.heap.make(className, {}, [
    [ITEMS, contents],
    [ORDER, string(order)],
  ]);
}

export function fixed(object: Instance): Instance {
  object.slots.set(IS_FIXED, TRUE);
  return object;
}

export const entryOf = (evaluator: Evaluator, pair: Value): Instance =>
  evaluator.heap.make('java.util.Map$Entry', {}, [[ITEMS, pair]]);

const partOf = (pair: Value, part: 0 | 1): Value => (pair.kind === 'items' ? pair.items[part]! : pair);

function inOrder(
  evaluator: Evaluator,
  held: readonly Value[],
  order: string | undefined,
): readonly Value[] | undefined {
  if (order === 'insertion' || held.length < 2) return held;
  if (order !== 'hash' && order !== 'sorted') return undefined;
  let buckets = 16;
  while (held.length > buckets * 0.75) buckets *= 2;
  const ranked = held.map((item) => {
    const key = partOf(item, 0);
    if (order === 'sorted') return { item, rank: (key.kind === 'object' && key.slots.get(ORDINAL)) || key };
    const hash = wholeNumber(hashOf(evaluator, key));
    return { item, rank: hash === undefined ? NULL : int((hash ^ (hash >>> 16)) & (buckets - 1)) };
  });
  if (ranked.some(({ rank }) => compared(rank, ranked[0]!.rank) === undefined)) return undefined;
  return ranked.sort((left, right) => compared(left.rank, right.rank)!).map(({ item }) => item);
}

/** What iterating gives. With a `doubt`, the items are right but their order may not be. */
export function iterated(
  evaluator: Evaluator,
  value: Value | undefined,
): { contents: Value; doubt?: Unknown | undefined } {
  const view = nativeOf(value, View);
  const source = view ? originOf(value as Instance) : value;
  const contents = evaluator.contentsOf(source);
  const order = source?.kind === 'object' && source.slots.has(ORDER) ? textOf(source.slots.get(ORDER)) : 'insertion';
  if (contents.kind === 'unknown' && (view ?? order !== 'insertion'))
    return { contents: { ...contents, first: undefined } };
  if (contents.kind !== 'items') return { contents };
  const ordered = inOrder(evaluator, contents.items, order);
  const shown = (item: Value): Value =>
    !view ? item : view.part === 'entry' ? entryOf(evaluator, item) : partOf(item, view.part);
  if (view ?? order !== 'insertion') evaluator.spend(contents.items.length);
  return {
    contents: items(view ? (ordered ?? contents.items).map(shown) : (ordered ?? contents.items)),
    doubt: ordered ? undefined : evaluator.unknown('it goes through a set or a map whose order is not fixed'),
  };
}

/** The items, if they and their order are known. */
export function elementsOf(evaluator: Evaluator, value: Value | undefined): readonly Value[] | undefined {
  const { contents, doubt } = iterated(evaluator, value);
  return contents.kind === 'items' && !doubt ? contents.items : undefined;
}

export function forEach(evaluator: Evaluator, value: Value | undefined, action: (item: Value) => unknown): void {
  const { contents, doubt } = iterated(evaluator, value);
  if (contents.kind === 'unknown')
    return evaluator.repeatedly(causeOf(contents), [() => action(anyOf([contents], contents))]);
  const before = evaluator.orderDoubt;
  evaluator.orderDoubt ??= doubt;
  evaluator.spend((contents as Items).items.length);
  for (const item of (contents as Items).items) action(item);
  evaluator.orderDoubt = before;
}

/** The place of an item or a key: -1 if it is absent, and unknown if that cannot be told. */
function search(evaluator: Evaluator, contents: Value, key: Value): number | Unknown {
  if (contents.kind !== 'items') return causeOf(contents as Unknown);
  if (contents.items.length > MOST_SEARCHED)
    return evaluator.unknown(`it looks among more than ${MOST_SEARCHED} items`);
  evaluator.spend(contents.items.length >> 1);
  let doubt: Unknown | undefined;
  for (const [at, item] of contents.items.entries()) {
    const isIt = areEqual(evaluator, key, partOf(item, 0));
    if (isIt) return doubt ?? at;
    if (isIt === undefined)
      doubt ??= causeOf(firstUnknown([key, partOf(item, 0)]) ?? evaluator.unknown('its keys cannot be compared'));
  }
  return doubt ?? -1;
}

/** A map's value for the key, or undefined if it has none. */
export function lookUp(evaluator: Evaluator, map: Value | undefined, key: Value): Value | undefined {
  const contents = evaluator.contentsOf(map);
  const at = search(evaluator, contents, key);
  if (typeof at !== 'number') return anyOf([contents], at);
  return at < 0 ? undefined : partOf((contents as Items).items[at]!, 1);
}

/** Adds an item to a list or a set, or a pair to a map. */
export function insert(evaluator: Evaluator, target: Instance, item: Value): void {
  const { heap } = evaluator;
  const contents = evaluator.contentsOf(target);
  const at = isList(evaluator, target) && contents.kind === 'items' ? -1 : search(evaluator, contents, partOf(item, 0));
  const held = (contents as Items).items;
  const next =
    typeof at === 'number'
      ? evaluator.held(at < 0 ? [...held, item] : held.with(at, item))
      : anyOf([contents, item], at);
  // A source of test data takes its type from the first item, however many follow.
  const keepsFirst = next.kind === 'unknown' && isList(evaluator, target);
  heap.set(target, ITEMS, keepsFirst ? { ...next, first: firstItem(contents) } : next);
  if (evaluator.orderDoubt && textOf(target.slots.get(ORDER)) !== 'sorted') heap.set(target, ORDER, string('any'));
}

export function insertAll(evaluator: Evaluator, target: Instance, source: Value | undefined): void {
  const { contents } = iterated(evaluator, source);
  if (contents.kind === 'unknown')
    evaluator.heap.set(target, ITEMS, anyOf([target.slots.get(ITEMS), contents], contents));
  else forEach(evaluator, source, (item) => insert(evaluator, target, item));
}

/** A hash table's order is known only as far as plain insertions made it. */
export function unsettle({ heap }: Evaluator, table: Instance): void {
  if (textOf(table.slots.get(ORDER)) === 'hash') heap.set(table, ORDER, string('any'));
}

function construct(evaluator: Evaluator, target: Instance, { owner, args, descriptor }: Call): Value | undefined {
  const isCopy = /^\(Ljava\/util\/(Collection|Map);\)/.test(descriptor);
  const [first] = args;
  const hasDefaults =
    descriptor.startsWith('(Ljava/util/Properties;') && first?.kind === 'object' && !first.slots.has(DEFAULTS);
  if (hasDefaults) target.slots.set(DEFAULTS, first);
  if (!isCopy && !hasDefaults && !/^\((IF?|Ljava\/lang\/Class;)?\)/.test(descriptor)) return undefined;
  const isPlainHash = (owner === SET || owner === MAP) && args.length === 0;
  const order = /Tree|Enum/.test(owner)
    ? 'sorted'
    : /List|Linked|Vector|Deque/.test(owner)
      ? 'insertion'
      : isPlainHash
        ? 'hash'
        : 'any';
  target.slots.set(ITEMS, items([])).set(ORDER, string(order));
  if (isCopy) insertAll(evaluator, target, args[0]);
  return NULL;
}

function mapCall(evaluator: Evaluator, target: Instance, call: Call): Value | undefined {
  const { name, args } = call;
  const [key = NULL, value = NULL] = args;
  const part = name === 'values' ? 1 : name === 'entrySet' ? 'entry' : 0;
  const put = (made: Value): Value => (insert(evaluator, target, items([key, made])), made);
  switch (name) {
    case 'get':
    case 'getProperty':
    case 'getOrDefault': {
      const defaults = name === 'getProperty' ? target.slots.get(DEFAULTS) : undefined;
      const found = lookUp(evaluator, target, key) ?? (defaults && lookUp(evaluator, defaults, key));
      if (found?.kind === 'unknown' && value.kind === 'object') return anyOf([found, value], found);
      // `Properties` passes over what is not a string.
      return !found || (name === 'getProperty' && found.kind !== 'string' && found.kind !== 'unknown') ? value : found;
    }
    case 'put':
    case 'setProperty': {
      const old = lookUp(evaluator, target, key) ?? NULL;
      put(value);
      return old;
    }
    case 'putIfAbsent':
    case 'computeIfAbsent': {
      const old = lookUp(evaluator, target, key) ?? NULL;
      const add = (): Value => (name === 'putIfAbsent' ? (put(value), NULL) : put(evaluator.apply(value, [key])));
      return old.kind === 'unknown'
        ? evaluator.either(causeOf(old), [add, () => old])
        : old.kind === 'null'
          ? add()
          : old;
    }
    case 'merge': {
      const old = lookUp(evaluator, target, key) ?? NULL;
      const merged = old.kind === 'null' ? value : evaluator.apply(args[2] ?? NULL, [old, value]);
      return merged.kind === 'null' ? undefined : put(old.kind === 'unknown' ? anyOf([merged, value], old) : merged);
    }
    case 'forEach':
      forEach(evaluator, target, (pair) => evaluator.apply(key, [partOf(pair, 0), partOf(pair, 1)], 'accept'));
      return NULL;
    case 'keySet':
    case 'stringPropertyNames':
    case 'values':
    case 'entrySet':
      if (name === 'stringPropertyNames' && target.slots.has(DEFAULTS)) return undefined;
      return evaluator.heap.make(part === 1 ? LIST : SET, { native: new View(part) }, [[ORIGIN, target]]);
    default:
      return undefined;
  }
}

function readingCall(evaluator: Evaluator, target: Instance, call: Call): Value | undefined {
  const { name, args, descriptor } = call;
  if (name === 'forEach')
    return (forEach(evaluator, target, (item) => evaluator.apply(args[0]!, [item], 'accept')), NULL);
  if (!/^(size|isEmpty|contains(Key)?|indexOf|get|iterator|toArray)$/.test(name)) return undefined;
  const { contents, doubt } = iterated(evaluator, target);
  const cause = firstUnknown([contents]) ?? doubt;
  if (name === 'iterator') {
    const slots: [string, Value][] = [
      [ITEMS, contents],
      [POSITION, int(0)],
      [ORIGIN, target],
    ];
    return evaluator.heap.make('java.util.Iterator', { native: doubt }, slots);
  }
  if (name === 'toArray') return evaluator.arrayOf(classType(OBJECT), cause ? anyOf([contents], cause) : contents);
  if (name === 'get' && descriptor.startsWith('(I)'))
    return cause ? anyOf([contents], cause) : evaluator.itemOf(target, args[0]!);
  if (contents.kind !== 'items' || (name === 'indexOf' && doubt)) return causeOf(cause!);
  if (name === 'size' || name === 'isEmpty')
    return name === 'size' ? int(contents.items.length) : boolean(contents.items.length === 0);
  const at = search(evaluator, contents, args[0]!);
  return typeof at !== 'number' ? at : name === 'indexOf' ? int(at) : boolean(at >= 0);
}

function remove(evaluator: Evaluator, target: Instance, key: Value, isMap: boolean): Value | undefined {
  const contents = evaluator.contentsOf(target);
  const at = search(evaluator, contents, key);
  if (typeof at !== 'number' || contents.kind !== 'items') return undefined;
  unsettle(evaluator, target);
  evaluator.heap.set(target, ITEMS, evaluator.held(contents.items.filter((_, place) => place !== at)));
  return isMap ? partOf(contents.items[at] ?? NULL, 1) : boolean(at >= 0);
}

function changingCall(evaluator: Evaluator, target: Instance, call: Call): Value | undefined {
  const { name, args, descriptor, owner } = call;
  const [first = NULL] = args;
  if (name === 'clear') {
    unsettle(evaluator, target);
    return (evaluator.heap.set(target, ITEMS, items([])), NULL);
  }
  if (args.length !== 1) return undefined;

  if (name === 'remove' && descriptor.startsWith('(L')) return remove(evaluator, target, first, MAPS.test(owner));
  if (name === 'addAll' || name === 'putAll') return (insertAll(evaluator, target, first), evaluator.resultOf(call));
  if (name !== 'add') return undefined;
  const at = LISTS.test(owner) ? -1 : search(evaluator, evaluator.contentsOf(target), first);
  insert(evaluator, target, first);
  return typeof at === 'number' ? boolean(at < 0) : at;
}

function iteratorCall(evaluator: Evaluator, target: Instance, { name }: Call): Value | undefined {
  if (name !== 'hasNext' && name !== 'next') return undefined;
  const [contents, position] = [target.slots.get(ITEMS)!, target.slots.get(POSITION)!];
  const at = wholeNumber(position);
  const doubt = target.native as Unknown | undefined;
  if (contents.kind !== 'items' || at === undefined) {
    const cause = firstUnknown([contents, position])!;
    return name === 'next' ? anyOf(contents.kind === 'items' ? contents.items : [contents], cause) : causeOf(cause);
  }
  if (name === 'hasNext') {
    if (at === contents.items.length && evaluator.orderDoubt === doubt) evaluator.orderDoubt = undefined;
    return boolean(at < contents.items.length);
  }
  evaluator.orderDoubt ??= doubt;
  evaluator.heap.set(target, POSITION, int(at + 1));
  return contents.items[at] ?? evaluator.raise('java.util.NoSuchElementException', 'an iterator has no more items');
}

/** A call on a collection, a map, an entry or an iterator that was made here. */
export function collectionCall(evaluator: Evaluator, call: Call): Value | undefined {
  const { owner, name, target } = call;
  if (target?.kind !== 'object') return undefined;
  if (owner === 'java.util.Iterator') return iteratorCall(evaluator, target, call);
  if (owner === 'java.util.Map$Entry' && /^get(Key|Value)$/.test(name))
    return partOf(evaluator.contentsOf(target), name === 'getKey' ? 0 : 1);
  const isMap = MAPS.test(owner);
  if (!isMap && !LISTS.test(owner) && !SETS.test(owner)) return undefined;
  if (name === '<init>') return construct(evaluator, target, call);
  if (/^(merge|computeIfAbsent|putAll)$/.test(name)) unsettle(evaluator, target);
  const isView = target.native instanceof View;
  if (!isView && !target.slots.has(ITEMS)) return undefined;
  return (
    (isMap ? mapCall(evaluator, target, call) : undefined) ??
    (isMap && name === 'contains' ? undefined : readingCall(evaluator, target, call)) ??
    (isView || target.slots.has(IS_FIXED) ? undefined : changingCall(evaluator, target, call))
  );
}

/** Code that has a view or an iterator can change what it came from. */
export const escapesWith = (object: Instance): Value | undefined => object.slots.get(ORIGIN);

/** The static factories of the JDK, and those of Guava, which has the same names. */
export function factoryCall(evaluator: Evaluator, call: Call): Value | undefined {
  const { owner, name, args, parameters } = call;
  const [, family = ''] = /^java\.util\.(\w+)$/.exec(owner) ?? /\.common\.collect\.(\w+)$/.exec(owner) ?? [];
  const [first] = args;
  if (family === 'Collections' && /^(unmodifiable|synchronized)(List|Set|Map|Collection)$/.test(name)) return first;
  if (family === 'Collections' && name === 'addAll' && first?.kind === 'object' && first.slots.has(ITEMS))
    return (insertAll(evaluator, first, args[1]), evaluator.resultOf(call));

  if (family === 'EnumSet' && (name === 'allOf' || name === 'noneOf')) {
    const constants = name === 'allOf' ? constantsOf(evaluator, first) : [];
    return constants && collection(evaluator, SET, items(constants), 'sorted');
  }
  const copies = family === 'Collections' && name === 'nCopies' ? (wholeNumber(first) ?? -1) : -1;
  if (copies >= 0 && copies <= MOST_SEARCHED)
    return fixed(collection(evaluator, LIST, evaluator.held(Array.from({ length: copies }, () => args[1]!))));
  if (family === 'Map' && name === 'entry') return entryOf(evaluator, items(args));
  const isFactory =
    /^((Immutable|Enum)?(List|Set|Map)\.(of|ofEntries|copyOf)|Collections\.(empty|singleton)(List|Set|Map)?|Arrays\.asList|Lists\.newArrayList)$/;
  if (!isFactory.test(`${family}.${name}`)) return undefined;
  const kind = /List|Set|Map/.exec(family + name)?.[0] ?? 'Set';
  const order =
    family === 'EnumSet' ? 'sorted' : kind === 'List' || family.startsWith('Immutable') ? 'insertion' : 'any';
  const made = collection(evaluator, kind === 'List' ? LIST : kind === 'Set' ? SET : MAP, items([]), order);
  const isWhole = name === 'copyOf' || (family === 'Lists' && args.length === 1) || parameters.at(-1)?.kind === 'array';
  const listed = isWhole ? args.slice(0, -1) : args;
  for (let at = 0; at < listed.length; at += kind === 'Map' ? 2 : 1)
    insert(evaluator, made, kind === 'Map' ? items(listed.slice(at, at + 2)) : listed[at]!);
  if (name === 'ofEntries') forEach(evaluator, first, (entry) => insert(evaluator, made, evaluator.contentsOf(entry)));
  else if (isWhole) insertAll(evaluator, made, args.at(-1));
  return /^(Arrays|Lists|EnumSet)$/.test(family) ? made : fixed(made);
}
