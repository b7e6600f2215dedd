import { has } from './compiled-class.ts';
import type { Evaluator } from './evaluator.ts';
import { anyOf, causeOf, referencesIn } from './joins.ts';
import { IS_FIXED, Lambda } from './objects.ts';
import { type Instance, ITEMS, nativeOf, type Unknown, type Value } from './values.ts';

/** What code that is not followed can do with the objects that it is handed: change all that is not final, and call back. */
export class Escapes {
  private readonly calledBack = new Set<Instance>();

  constructor(private readonly evaluator: Evaluator) {}

  hand(values: readonly (Value | undefined)[], cause: Unknown): void {
    const { evaluator } = this;
    const reached = new Set(values.flatMap(referencesIn));
    const callbacks: Instance[] = [];
    const lose = (object: Instance, key: string, isFixed: boolean): void => {
      const held = object.slots.get(key);
      for (const inner of referencesIn(held)) reached.add(inner);
      if (held && !isFixed && !(held.kind === 'unknown' && !held.isClosed && !held.first))
        evaluator.heap.set(object, key, anyOf([held, undefined], cause));
    };
    for (const object of reached) {
      evaluator.spend(object.slots.size);
      if (evaluator.nested(() => evaluator.ask((model) => model.escaped?.(object, cause)))) continue;
      const fields = evaluator.classes.allFields(object.className).filter(({ raw }) => !has(raw.flags, 'static'));
      // What a lambda or an inner class has captured is reached only through its code.
      for (const { raw, key } of fields) if (!has(raw.flags, 'synthetic')) lose(object, key, has(raw.flags, 'final'));
      if (object.native instanceof Lambda || fields.some(({ raw }) => has(raw.flags, 'synthetic')))
        callbacks.push(object);
      lose(object, ITEMS, object.slots.has(IS_FIXED));
    }
    for (const object of callbacks) evaluator.nested(() => this.callBack(object, cause));
  }

  /** Code that is not followed may call the object's methods at any time, with anything, and keep what they return. */
  private callBack(object: Instance, cause: Unknown): void {
    if (this.calledBack.has(object)) return;
    const { evaluator } = this;
    const anything = (count: number): Value[] => Array.from({ length: count }, () => causeOf(cause));
    const lambda = nativeOf(object, Lambda);
    const owner = evaluator.classes.find(object.className);
    const methods = (owner?.methods ?? [])
      .filter(({ flags, name }) => has(flags, 'public') && !has(flags, 'static') && name !== '<init>')
      .flatMap(({ name, descriptor }) => owner!.method(name, descriptor) ?? [])
      .filter(({ body }) => body);
    const calls = lambda
      ? [(): Value => evaluator.apply(object, anything(lambda.type.parameters.length + 1))]
      : methods.map(
          (method) => (): Value => evaluator.run(method, [object, ...anything(method.type.parameters.length)]),
        );
    this.calledBack.add(object);
    try {
      evaluator.repeatedly(
        cause,
        calls.map((call) => () => this.hand([call()], cause)),
      );
    } finally {
      this.calledBack.delete(object);
    }
  }
}
