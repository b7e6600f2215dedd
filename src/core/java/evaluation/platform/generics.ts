import type { JavaType } from '../../model.ts';
import { classType } from '../../type-text.ts';
import type { Evaluator } from '../evaluator.ts';
import { ClassName } from '../objects.ts';
import type { Call } from '../runtime.ts';
import { items, nativeOf, type Value } from '../values.ts';

// How a base class learns the type arguments that its subclass gave it.

class Parameterized {
  constructor(readonly type: Extract<JavaType, { kind: 'class' }>) {}
}

function reflected(evaluator: Evaluator, type: JavaType): Value {
  if (type.kind !== 'class') return evaluator.unknown('it reflects on a type that is no class');
  return type.args.length === 0
    ? evaluator.classObject(type.name)
    : evaluator.heap.make('java.lang.reflect.ParameterizedType', { native: new Parameterized(type), isOpaque: true });
}

export function genericsCall(evaluator: Evaluator, { name, target }: Call): Value | undefined {
  const { type } = nativeOf(target, Parameterized) ?? {};
  if (type && name === 'getRawType') return evaluator.classObject(type.name);
  if (type && name === 'getActualTypeArguments') {
    const given = type.args.map((each) => reflected(evaluator, each));
    return evaluator.arrayOf(classType('java.lang.reflect.Type'), items(given));
  }
  const className = name === 'getGenericSuperclass' ? nativeOf(target, ClassName)?.name : undefined;
  const superclass = className === undefined ? undefined : evaluator.classes.find(className)?.model.superclass;
  return superclass?.args.length ? reflected(evaluator, superclass) : undefined;
}
