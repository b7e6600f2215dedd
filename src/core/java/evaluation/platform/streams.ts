import { LIMITS } from '../../../io/limits.ts';
import { OBJECT } from '../../primitives.ts';
import { classType } from '../../type-text.ts';
import type { Evaluator } from '../evaluator.ts';
import { anyOf, causeOf, firstUnknown } from '../joins.ts';
import type { Call } from '../runtime.ts';
import { boolean, type Instance, items, ITEMS, nativeOf, NULL, primitive, string, type Value } from '../values.ts';
import { collection, elementsOf, forEach, insert, LIST, lookUp, MAP, ORDER, SET, unsettle } from './collections.ts';
import { concatenated, isTrue } from './equality.ts';
import { order, sorted } from './functions.ts';
import { joined } from './text.ts';

// `Optional` and `java.util.stream`.

const HELD = 'held';
const OPTIONAL = 'java.util.Optional';

type Sink = (item: Value) => unknown;

/** A stream does nothing until it is drained, and then takes each item through all of its stages. */
class Pipeline {
  constructor(readonly drain: (sink: Sink) => void) {}
}

class Collecting {
  constructor(
    readonly name: string,
    readonly args: readonly Value[],
  ) {}
}

export const optionalOf = (evaluator: Evaluator, value: Value): Instance =>
  evaluator.heap.make(OPTIONAL, { isOpaque: true }, [[HELD, value]]);

function when(evaluator: Evaluator, condition: Value, then: () => Value, otherwise: () => Value): Value {
  if (condition.kind !== 'unknown') return condition.kind === 'primitive' && condition.value ? then() : otherwise();
  evaluator.undecided(condition);
  return evaluator.either({ ...causeOf(condition), expression: condition.expression }, [then, otherwise]);
}

function optionalCall(evaluator: Evaluator, { name, target, args }: Call): Value | undefined {
  const [first = NULL, second = NULL] = args;
  if (!target) return optionalOf(evaluator, first);
  const held = target.kind === 'object' ? target.slots.get(HELD) : undefined;
  if (!held) return undefined;
  const isPresent = held.kind === 'unknown' ? held : boolean(held.kind !== 'null');
  const either = (then: () => Value, otherwise = (): Value => NULL): Value =>
    when(evaluator, isPresent, then, otherwise);
  const own = (): Value => held;
  switch (name) {
    case 'isPresent':
    case 'isEmpty':
      return either(
        () => boolean(name === 'isPresent'),
        () => boolean(name === 'isEmpty'),
      );
    case 'get':
    case 'orElseThrow':
      return either(own, () => evaluator.raise('java.util.NoSuchElementException', 'an Optional is empty'));
    case 'orElse':
      return either(own, () => first);
    case 'orElseGet':
      return either(own, () => evaluator.apply(first, [], 'get'));
    case 'map':
      return optionalOf(
        evaluator,
        either(() => evaluator.apply(first, [held])),
      );
    case 'flatMap':
      return either(
        () => evaluator.apply(first, [held]),
        () => optionalOf(evaluator, NULL),
      );
    case 'or':
      return either(
        () => target,
        () => evaluator.apply(first, [], 'get'),
      );
    case 'stream':
      return streamOf(evaluator, (sink) => either(() => (sink(held), NULL)));
    case 'filter':
      return optionalOf(
        evaluator,
        either(() => when(evaluator, evaluator.apply(first, [held], 'test'), own, () => NULL)),
      );
    case 'ifPresent':
    case 'ifPresentOrElse':
      return either(
        () => evaluator.apply(first, [held], 'accept'),
        () => (second.kind === 'null' ? NULL : evaluator.apply(second, [], 'run')),
      );
    default:
      return undefined;
  }
}

export const streamOf = (evaluator: Evaluator, drain: Pipeline['drain']): Instance =>
  evaluator.heap.make('java.util.stream.Stream', { native: new Pipeline(drain) });

export function linesOf(evaluator: Evaluator, text: string): Instance {
  evaluator.spendText(text.length);
  const lines = text.split(/\r\n|\r|\n/);
  if (lines.at(-1) === '') lines.pop();
  const list = collection(evaluator, LIST, evaluator.held(lines.map(string)));
  return streamOf(evaluator, (sink) => forEach(evaluator, list, sink));
}

function drain(evaluator: Evaluator, stream: Value, sink: Sink): void {
  const pipeline = nativeOf(stream, Pipeline);
  if (pipeline) evaluator.nested(() => pipeline.drain(sink));
  else forEach(evaluator, stream, sink);
}

/** With `maySkip` the stream need not have taken every item, so what its stages did to other objects is not sure. */
function gathered(
  evaluator: Evaluator,
  stream: Value,
  into = collection(evaluator, LIST, items([])),
  maySkip = false,
): Instance {
  const { heap } = evaluator;
  const start = heap.version;
  drain(evaluator, stream, (item) => insert(evaluator, into, item));
  if (!maySkip) return into;
  const slots = [ITEMS, ORDER].map((key) => [key, into.slots.get(key)] as const);
  heap.merge(start, evaluator.unknown('it is done in a stream that may stop early'));
  for (const [key, value] of slots) heap.set(into, key, value);
  return into;
}

function collect(evaluator: Evaluator, stream: Value, collecting: Collecting | undefined): Value | undefined {
  const [first, second, third, fourth] = collecting?.args ?? [];
  switch (collecting?.name.replace('Unmodifiable', '')) {
    case 'toList':
      return gathered(evaluator, stream);
    case 'toSet':
      return gathered(
        evaluator,
        stream,
        collection(evaluator, SET, items([]), collecting!.name === 'toSet' ? 'hash' : 'any'),
      );
    case 'toCollection': {
      const made = evaluator.apply(first!, [], 'get');
      return made.kind === 'object' && made.slots.has(ITEMS) ? gathered(evaluator, stream, made) : undefined;
    }
    case 'toMap': {
      const ordering = collecting!.name === 'toMap' ? 'hash' : 'any';
      const map = fourth ? evaluator.apply(fourth, [], 'get') : collection(evaluator, MAP, items([]), ordering);
      if (map.kind !== 'object' || !map.slots.has(ITEMS)) return undefined;
      if (third) unsettle(evaluator, map);
      drain(evaluator, stream, (item) => {
        const [key, value] = [first!, second!].map((part) => evaluator.apply(part, [item])) as [Value, Value];
        const old = third && lookUp(evaluator, map, key);
        insert(evaluator, map, items([key, old ? evaluator.apply(third, [old, value]) : value]));
      });
      return map;
    }
    case 'groupingBy': {
      const [supplier, inner] = third ? [second, third] : [undefined, second];
      // HashMap.computeIfAbsent puts a key ahead of the others in its bucket.
      const map = supplier ? evaluator.apply(supplier, [], 'get') : collection(evaluator, MAP, items([]), 'any');
      const isOfLists = !inner || nativeOf(inner, Collecting)?.name === 'toList';
      if (map.kind !== 'object' || !map.slots.has(ITEMS) || !isOfLists) return undefined;
      unsettle(evaluator, map);
      drain(evaluator, stream, (item) => {
        const key = evaluator.apply(first!, [item]);
        const group = lookUp(evaluator, map, key) ?? collection(evaluator, LIST, items([]));
        if (group.kind === 'object') insert(evaluator, group, item);
        else evaluator.escape([map, group, item], evaluator.unknown('it groups by what is not known'));
        insert(evaluator, map, items([key, group.kind === 'unknown' ? anyOf([group, item], group) : group]));
      });
      return map;
    }
    case 'joining': {
      const text = joined(evaluator, first ?? string(''), elementsOf(evaluator, gathered(evaluator, stream)));
      if (!text) return evaluator.unknown('it joins what is not known');
      return third ? concatenated(evaluator, [second!, text, third]) : text;
    }
    default:
      return undefined;
  }
}

function reduce(evaluator: Evaluator, stream: Value, args: readonly Value[]): Value {
  const combine = args[args.length === 1 ? 0 : 1]!;
  const result = optionalOf(evaluator, args.length === 1 ? NULL : args[0]!);
  drain(evaluator, stream, (item) => {
    const held = result.slots.get(HELD)!;
    const next = args.length === 1 && held.kind === 'null' ? item : evaluator.apply(combine, [held, item]);
    evaluator.heap.set(result, HELD, held.kind === 'unknown' ? anyOf([next, item], held) : next);
  });
  return args.length === 1 ? result : result.slots.get(HELD)!;
}

function pipelineCall(evaluator: Evaluator, stream: Instance, call: Call): Value | undefined {
  const { name, args } = call;
  const [first = NULL] = args;
  const stage = (each: (item: Value, sink: Sink) => unknown): Value =>
    streamOf(evaluator, (sink) => drain(evaluator, stream, (item) => (evaluator.spend(1), each(item, sink))));
  const test = (item: Value, then: () => unknown): Value =>
    when(
      evaluator,
      evaluator.apply(first, [item], 'test'),
      () => (then(), NULL),
      () => NULL,
    );
  switch (name) {
    case 'boxed':
    case 'sequential':
      return stage((item, sink) => sink(item.kind === 'primitive' ? { ...item, boxed: true } : item));
    case 'peek':
      return stage((item, sink) => (evaluator.apply(first, [item], 'accept'), sink(item)));
    case 'map':
    case 'mapToInt':
    case 'mapToLong':
    case 'mapToObj':
      return stage((item, sink) => sink(evaluator.apply(first, [item])));
    case 'flatMap':
      return stage((item, sink) => drain(evaluator, evaluator.apply(first, [item]), sink));
    case 'filter':
      return stage((item, sink) => test(item, () => sink(item)));
    case 'distinct':
    case 'sorted': {
      if (args.length > 0) return wholeCall(evaluator, stream, call);
      const seen = collection(
        evaluator,
        name === 'sorted' ? LIST : SET,
        items([]),
        name === 'sorted' ? 'sorted' : 'insertion',
      );
      return streamOf(evaluator, (sink) => forEach(evaluator, gathered(evaluator, stream, seen), sink));
    }
    case 'forEach':
    case 'forEachOrdered':
      return (drain(evaluator, stream, (item) => evaluator.apply(first, [item], 'accept')), NULL);
    case 'toList':
      return gathered(evaluator, stream);
    case 'collect':
      return collect(evaluator, stream, nativeOf(first, Collecting));
    case 'reduce':
      return reduce(evaluator, stream, args);
    default:
      return wholeCall(evaluator, stream, call);
  }
}

/** Equal items keep their order, so one that is not known matters only to them. */
function inSortedOrder(evaluator: Evaluator, list: Instance, comparator: Value): Value[] | undefined {
  const held = evaluator.itemsOf(list);
  const result = held && sorted(evaluator, held, comparator);
  const isAhead = (item: Value, at: number): boolean =>
    at === 0 || (order(evaluator, comparator, result![at - 1]!, item) ?? 0) < 0;
  return elementsOf(evaluator, list) || result?.every(isAhead) ? result : undefined;
}

/** What needs all the items at once. */
function wholeCall(evaluator: Evaluator, stream: Instance, call: Call): Value | undefined {
  const { name, args } = call;
  if (!/^(toArray|findFirst|count|sorted|limit|skip|(any|all|none)Match)$/.test(name)) return undefined;
  const [first = NULL] = args;
  const list = gathered(evaluator, stream, undefined, /^(findFirst|limit|count|\w+Match)$/.test(name));
  const known = elementsOf(evaluator, list);
  const contents = list.slots.get(ITEMS);
  const lost = anyOf([contents, undefined], firstUnknown([contents, first]) ?? evaluator.resultOf(call));
  if (name === 'findFirst') return optionalOf(evaluator, known ? (known[0] ?? NULL) : lost);
  if (name === 'toArray') return evaluator.arrayOf(classType(OBJECT), known ? items(known) : lost);
  if (name === 'count')
    return contents?.kind === 'items' ? primitive('long', BigInt(contents.items.length)) : causeOf(lost);
  if (name.endsWith('Match')) {
    const answers =
      contents?.kind === 'items'
        ? contents.items.map((item) => isTrue(evaluator.apply(first, [item], 'test')))
        : [undefined];
    if (answers.includes(name !== 'allMatch')) return boolean(name === 'anyMatch');
    return answers.includes(undefined) ? causeOf(lost) : boolean(name !== 'anyMatch');
  }
  const count = first.kind === 'primitive' ? Number(first.value) : undefined;
  const cut = count === undefined ? undefined : name === 'limit' ? known?.slice(0, count) : known?.slice(count);
  const kept = name === 'sorted' ? inSortedOrder(evaluator, list, first) : cut;
  const source = collection(evaluator, LIST, kept ? items(kept) : lost);
  return streamOf(evaluator, (sink) => forEach(evaluator, source, sink));
}

/** In a long range, one number that is not known stands for all but the first. */
function range(evaluator: Evaluator, { name, args }: Call): Value | undefined {
  const [from, to] = args;
  if (from?.kind !== 'primitive' || to?.kind !== 'primitive') return undefined;
  const count = Number(BigInt(to.value) - BigInt(from.value)) + Number(name === 'rangeClosed');
  return streamOf(evaluator, (sink) => {
    const isLong = count > LIMITS.evaluation.items;
    for (let at = 0; at < (isLong ? 1 : count); at++) {
      evaluator.spend(1);
      sink(primitive(from.type, typeof from.value === 'bigint' ? from.value + BigInt(at) : from.value + at));
    }
    const rest = evaluator.unknown('it depends on a range that is too long to follow');
    if (isLong) evaluator.repeatedly(rest, [() => sink(rest)]);
  });
}

export function streamCall(evaluator: Evaluator, call: Call): Value | undefined {
  const { owner, name, target, args, parameters } = call;
  const over = (source: Value): Value => streamOf(evaluator, (sink) => forEach(evaluator, source, sink));
  const list = (values: readonly Value[]): Value => collection(evaluator, LIST, evaluator.held(values));
  if (owner === OPTIONAL) return optionalCall(evaluator, call);
  if (target?.kind === 'string' && name === 'lines') return linesOf(evaluator, target.text);
  if (target?.kind === 'object') {
    if (target.native instanceof Pipeline) return pipelineCall(evaluator, target, call);
    return name === 'stream' && /^java\.util\.\w+(List|Set|Deque)$/.test(owner) ? over(target) : undefined;
  }
  if (target) return undefined;
  if (
    owner === 'java.util.stream.Collectors' &&
    /^(to(Unmodifiable)?(List|Set|Map)|toCollection|joining|groupingBy)$/.test(name)
  )
    return evaluator.heap.make('java.util.stream.Collector', { native: new Collecting(name, args) });
  if (owner === 'java.util.stream.Stream' && name === 'concat')
    return streamOf(evaluator, (sink) => args.forEach((part) => drain(evaluator, part, sink)));
  if (owner === 'java.util.stream.Stream' && name === 'empty') return over(list([]));
  if (owner === 'java.util.Arrays' && name === 'stream' && args.length === 1) return over(args[0]!);
  if (owner === 'java.util.stream.Stream' && name === 'of')
    return over(parameters[0]!.kind === 'array' ? args[0]! : list(args));
  if (owner === 'java.util.stream.IntStream' && name === 'of')
    return over(parameters[0]!.kind === 'array' ? args[0]! : list(args));
  const isRange = /^java\.util\.stream\.(Int|Long)Stream$/.test(owner) && name.startsWith('range');
  return isRange ? range(evaluator, call) : undefined;
}

/** Hands what an `Optional`, a stream or a collector holds to code that is not followed. */
export function releaseHeld(evaluator: Evaluator, object: Instance, release: Sink): void {
  const { native, slots } = object;
  if (native instanceof Pipeline) evaluator.unlessDeadEnd(() => native.drain(release));
  if (native instanceof Collecting) native.args.forEach(release);
  if (slots.has(HELD)) release(slots.get(HELD)!);
}
