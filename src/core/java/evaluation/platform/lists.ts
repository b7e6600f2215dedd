import type { Evaluator } from '../evaluator.ts';
import { IS_FIXED } from '../objects.ts';
import type { Call } from '../runtime.ts';
import { boolean, type Instance, ITEMS, NULL, string, TRUE, type Value, wholeNumber } from '../values.ts';
import { collection, elementsOf, fixed, isList, LIST, ORDER } from './collections.ts';
import { isTrue } from './equality.ts';
import { sorted } from './functions.ts';

// What only lists and queues do: work by place.

function replace(
  evaluator: Evaluator,
  list: Instance,
  values: readonly Value[] | undefined,
  result: Value = NULL,
): Value | undefined {
  if (!values || list.slots.has(IS_FIXED)) return undefined;
  evaluator.heap.set(list, ITEMS, evaluator.held(values));
  return result;
}

function sort(evaluator: Evaluator, list: Instance, comparator: Value): Value | undefined {
  // Equal items keep their order, so only the natural order of a list in any order is sure.
  const held = comparator.kind === 'null' ? evaluator.itemsOf(list) : elementsOf(evaluator, list);
  const result = replace(evaluator, list, held && sorted(evaluator, held, comparator));
  if (result) evaluator.heap.set(list, ORDER, string('insertion'));
  return result;
}

export function listCall(
  evaluator: Evaluator,
  { owner, name, descriptor, target, args: given }: Call,
): Value | undefined {
  const [list, ...args] = owner === 'java.util.Collections' ? given : [target, ...given];
  if (list?.kind !== 'object' || !list.slots.has(ITEMS) || !isList(evaluator, list)) return undefined;
  const [first = NULL, second = NULL] = args;
  if (name === 'sort') return sort(evaluator, list, first);
  const held = evaluator.orderDoubt ? undefined : elementsOf(evaluator, list);
  if (!held) return undefined;
  const place = descriptor.startsWith('(I') ? wholeNumber(first) : name.endsWith('Last') ? held.length - 1 : 0;
  const item = held[place ?? -1];
  switch (name.replace(/(First|Last)$/, '')) {
    case 'reverse':
      return replace(evaluator, list, held.toReversed());
    case 'removeIf': {
      const answers = held.map((each) => isTrue(evaluator.apply(first, [each], 'test')));
      const kept = answers.includes(undefined) ? undefined : held.filter((_, at) => !answers[at]);
      return replace(evaluator, list, kept, boolean(answers.includes(true)));
    }
    case 'subList': {
      const end = wholeNumber(second);
      if (place === undefined || end === undefined || place < 0 || place > end || end > held.length) return undefined;
      return fixed(collection(evaluator, LIST, evaluator.held(held.slice(place, end))));
    }
    case 'set':
      return item && replace(evaluator, list, held.with(place!, second), item);
    case 'add':
    case 'offer':
    case 'push': {
      const at = args.length === 2 ? place : name === 'push' || name.endsWith('First') ? 0 : held.length;
      return at === undefined || at < 0 || at > held.length
        ? undefined
        : replace(evaluator, list, held.toSpliced(at, 0, args.at(-1)!), TRUE);
    }
    case 'get':
    case 'peek':
      return item ?? (name.startsWith('peek') ? NULL : undefined);
    case 'poll':
    case 'pop':
    case 'remove':
      if (descriptor.startsWith('(L')) return undefined;
      return item
        ? replace(evaluator, list, held.toSpliced(place!, 1), item)
        : name.startsWith('poll')
          ? NULL
          : undefined;
    default:
      return undefined;
  }
}
