import type { Evaluator } from '../evaluator.ts';
import { derived } from '../joins.ts';
import { IS_FIXED, ModelledFunction } from '../objects.ts';
import type { Call } from '../runtime.ts';
import { boolean, int, ITEMS, items, NULL, TRUE, type Value, wholeNumber } from '../values.ts';
import { compared, isTrue, ORDINAL } from './equality.ts';

// The functions that the JDK makes of other functions, comparators among them.

/** What a comparator says, or without one the natural order. Undefined if that is not known. */
export function order(evaluator: Evaluator, comparator: Value, left: Value, right: Value): number | undefined {
  if (comparator.kind !== 'null') return wholeNumber(evaluator.apply(comparator, [left, right], 'compare'));
  const rank = (value: Value): Value => (value.kind === 'object' && value.slots.get(ORDINAL)) || value;
  return compared(rank(left), rank(right));
}

export function sorted(evaluator: Evaluator, values: readonly Value[], comparator: Value): Value[] | undefined {
  let isKnown = true;
  const result = values.toSorted(
    (left, right) => order(evaluator, comparator, left, right) ?? Number((isKnown = false)),
  );
  evaluator.spend(values.length);
  return isKnown ? result : undefined;
}

type Apply = ModelledFunction['apply'];

function comparatorOf(evaluator: Evaluator, { name, target = NULL, args, descriptor }: Call): Apply | undefined {
  const [first = NULL, second = NULL] = args;
  const of =
    (compare: (left: Value, right: Value) => number | undefined): Apply =>
    (given) => {
      const answer = compare(given[0] ?? NULL, given[1] ?? NULL);
      return answer === undefined ? derived('compare', given) : int(answer);
    };
  const isByKey = !descriptor.startsWith('(Ljava/util/Comparator;');
  const byArguments = (left: Value, right: Value): number | undefined =>
    isByKey
      ? order(evaluator, second, evaluator.apply(first, [left]), evaluator.apply(first, [right]))
      : order(evaluator, first, left, right);
  if (name === 'naturalOrder') return of((left, right) => order(evaluator, NULL, left, right));
  if (name === 'reverseOrder' || name === 'reversed') return of((left, right) => order(evaluator, target, right, left));
  if (name === 'comparingByKey' || name === 'comparingByValue') {
    const part = (entry: Value): Value => evaluator.itemsOf(entry)?.[name === 'comparingByKey' ? 0 : 1] ?? entry;
    return of((left, right) => order(evaluator, first, part(left), part(right)));
  }
  if (name.startsWith('comparing')) return of(byArguments);
  if (!name.startsWith('thenComparing')) return undefined;
  return of((left, right) => {
    const answer = order(evaluator, target, left, right);
    return answer === 0 ? byArguments(left, right) : answer;
  });
}

function combined(evaluator: Evaluator, { name, target, args, descriptor }: Call): Apply | undefined {
  const [first = NULL] = args;
  if (name === 'identity') return ([value = NULL]) => value;
  if (name === 'negate' || name === 'not') {
    return (given) => {
      const answer = evaluator.apply(target ?? first, given, 'test');
      return isTrue(answer) === undefined ? derived('!', [answer]) : boolean(!isTrue(answer));
    };
  }
  if (!target || (name !== 'andThen' && name !== 'compose')) return undefined;
  if (descriptor.endsWith('Consumer;'))
    return (given) => (evaluator.apply(target, given, 'accept'), evaluator.apply(first, given, 'accept'));
  const [inner, outer] = name === 'andThen' ? [target, first] : [first, target];
  return (given) => evaluator.apply(outer, [evaluator.apply(inner, given)]);
}

export function functionCall(evaluator: Evaluator, call: Call): Value | undefined {
  const { target, args, descriptor } = call;
  const returns = /\)L(java\/util\/(function\/\w+|Comparator));$/.exec(descriptor)?.[1]?.replaceAll('/', '.');
  if (!returns || (!target && !/^java\.util\.(function\.|Comparator$|Map\$Entry$)/.test(call.owner))) return undefined;
  const apply = returns.endsWith('Comparator') ? comparatorOf(evaluator, call) : combined(evaluator, call);
  // Whoever has it can reach the functions that it is made of.
  const parts: [string, Value][] = [
    [ITEMS, items([target ?? NULL, ...args])],
    [IS_FIXED, TRUE],
  ];
  return apply && evaluator.heap.make(returns, { native: new ModelledFunction(apply) }, parts);
}
