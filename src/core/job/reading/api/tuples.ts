import type { Member } from '../../../java/evaluation/constant-pool.ts';
import type { Evaluator } from '../../../java/evaluation/evaluator.ts';
import { causeOf, derived, firstUnknown } from '../../../java/evaluation/joins.ts';
import { combinedHash } from '../../../java/evaluation/platform/equality.ts';
import type { Call } from '../../../java/evaluation/runtime.ts';
import { NULL, type Value, wholeNumber } from '../../../java/evaluation/values.ts';

export const TUPLE_CLASS = /^org\.apache\.flink\.api\.java\.tuple\.Tuple\d*$/;

export function tupleCall(evaluator: Evaluator, call: Call): Value | undefined {
  const { owner, name, target, args } = call;
  if (!TUPLE_CLASS.test(owner)) return undefined;
  const field = (place: number): Member => ({ owner, name: `f${place}`, descriptor: '' });
  const arity = Number(/\d*$/.exec(owner)![0]);
  const place = wholeNumber(args.at(-1));
  if (name === 'of' || name === '<init>' || name === 'setFields') {
    const tuple = target ?? evaluator.allocate(owner);
    for (let at = 0; at < arity; at++) evaluator.putField(field(at), tuple, args[at] ?? NULL);
    return target ? NULL : tuple;
  }
  if (name === 'getField')
    return place === undefined ? derived(name, [target!, ...args]) : evaluator.getField(field(place), target);
  if (name === 'hashCode' && target?.kind === 'object')
    return combinedHash(
      evaluator,
      Array.from({ length: arity }, (_, at) => evaluator.getField(field(at), target)),
      0,
    );
  if (name !== 'setField') return undefined;
  for (let at = 0; at < arity; at++)
    if (place === undefined || place === at)
      evaluator.putField(field(at), target, causeOf(firstUnknown(args) ?? evaluator.resultOf(call)));
  return NULL;
}
