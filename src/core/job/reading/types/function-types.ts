import { LIMITS } from '../../../io/limits.ts';
import { erasedName, Lambda } from '../../../java/evaluation/objects.ts';
import { nativeOf, type Value } from '../../../java/evaluation/values.ts';
import { OBJECT } from '../../../java/primitives.ts';
import { classType, shortName } from '../../../java/type-text.ts';
import { gapOf, isFlinkClass, simpleName } from '../flink-objects.ts';
import type { Reading } from '../reading.ts';
import { named, reflect, type Type } from './extraction.ts';
import { type TypeInformation, missingType, unknownType } from './type-information.ts';

// Mirrors TypeExtractor's work on functions: the type argument of a function's class, or a lambda's signature.

type Named = Extract<Type, { kind: 'class' }>;

/** The place of the output among the type parameters of each function, where that is not 1. */
const OUTPUTS: readonly (readonly [RegExp, number])[] = [
  [/^(Source|SourceFunction|TypeHint|OutputTag|AbstractDeserializationSchema)$/, 0],
  [/^Keyed(CoProcess|BroadcastProcess)Function$/, 3],
  [/^(KeyedProcess|Co[A-Z]\w+|BroadcastProcess|\w*Join|Aggregate)Function$/, 2],
];
/** Those that give their output to their last parameter. */
const COLLECTING = /^(FlatMap|FlatJoin|CoGroup|Async|Window|AllWindow|PatternFlat\w+)Function$/;
const GENERIC_PLATFORM =
  /^java\.util\.(concurrent\.)?\w*(List|Set|Map|Collection|Queue|Deque|Optional|Iterator|Entry|Future|Vector|Stack)$|^java\.util\.Map\$Entry$|^java\.lang\.(Iterable|Comparable|Class)$/;

/** `RichMapFunction` and its kin pass their type parameters on as they are. */
const isBase = (name: string, base: string): boolean =>
  isFlinkClass(name) && simpleName(name).replace(/^(Rich)?(Parallel)?/, '') === base;

/** The supertypes that lead from a class to Flink's `base`, which is last. */
function pathTo(reading: Reading, type: Named, base: string, seen = new Set<string>()): Named[] | undefined {
  if (isBase(type.name, base)) return [type];
  const model = reading.evaluator.classes.find(type.name)?.model;
  if (!model || seen.has(type.name) || seen.size > LIMITS.nesting) return undefined;
  seen.add(type.name);
  for (const supertype of [...(model.interfaces ?? []), ...(model.superclass ? [model.superclass] : [])]) {
    const rest = pathTo(reading, reflect(supertype, model) as Named, base, seen);
    if (rest) return [type, ...rest];
  }
  return undefined;
}

/** Mirrors createTypeInfoFromInput: learns the variables in `written` from the type that it is known to have. */
function bind(
  reading: Reading,
  written: Type,
  actual: TypeInformation,
  path: readonly Type[],
  bound: Map<string, TypeInformation>,
): void {
  const type = reading.extraction.resolve(written, path);
  const within = (part: Type, known: TypeInformation | undefined): void => {
    const reason = `a type argument of the input ${actual.javaType} is not followed`;
    bind(reading, part, known ?? (actual.kind === 'unknown' ? actual : unknownType(reading.gap(reason))), path, bound);
  };
  const parts = 'parts' in actual ? actual.parts : [];
  if (type.kind === 'variable' && !bound.has(type.name)) bound.set(type.name, actual);
  if (type.kind === 'array') within(type.component, actual.kind === 'array' ? parts[0] : undefined);
  if (type.kind !== 'class') return;
  const model = reading.extraction.find(type.name);
  for (const [at, argument] of type.args.entries()) {
    const variable = model?.typeParameters?.[at]?.name;
    const holder = model?.fields.find(({ type: held }) => held.kind === 'variable' && held.name === variable);
    const field = actual.kind === 'pojo' ? actual.fields.find(({ name }) => name === holder?.name) : undefined;
    within(argument, isFlinkClass(type.name) && /^(tuple|either)$/.test(actual.kind) ? parts[at] : field?.type);
  }
}

function ofLambda(reading: Reading, { handle, type }: Lambda, base: string): TypeInformation {
  const { evaluator, extraction } = reading;
  const method =
    evaluator.classes.find(handle.owner) &&
    evaluator.classes.method(handle.owner, handle.name, handle.descriptor).found;
  const { parameters, returns } = (method || undefined)?.genericType ?? type;
  const isNew = handle.name === '<init>';
  const collector = COLLECTING.test(base) ? parameters.at(-1) : undefined;
  const output = collector
    ? collector.kind === 'class'
      ? collector.args[0]
      : undefined
    : isNew
      ? classType(handle.owner)
      : returns;
  const name = output && erasedName(output);
  const isRaw =
    output?.kind === 'class' &&
    output.args.length === 0 &&
    (GENERIC_PLATFORM.test(output.name) || Boolean(extraction.find(output.name)?.typeParameters?.length));
  if (!method && !isNew && (!output || isRaw || name === OBJECT))
    return unknownType(reading.gap(`the signature of ${shortName(handle.owner)}::${handle.name} is not known`));
  if (!output || isRaw)
    return missingType(`The lambda for a ${base} does not keep its type arguments. Give the type with returns(…).`);
  return extraction.ofArgument(reflect(output, method ? method.owner.model : undefined));
}

/** A type argument of Flink's class `base`, as a class of the job gives it. `inputs` are the types of its streams. */
export function typeArgument(
  reading: Reading,
  object: Value,
  base: string,
  inputs: readonly TypeInformation[] = [],
  place?: number,
): TypeInformation {
  const { extraction } = reading;
  if (object.kind !== 'object') return reading.located(unknownType(gapOf(`the ${base}`, object)));
  const path = object.isOpaque ? undefined : pathTo(reading, named(object.className), base);
  if (!path) return unknownType(reading.gap(`the type that ${shortName(object.className)} gives is not known`));
  const { args } = path.at(-1)!;
  const output = args[place ?? OUTPUTS.find(([pattern]) => pattern.test(base))?.[1] ?? 1];
  if (!output) return missingType(`${shortName(object.className)} does not give the type arguments of ${base}.`);
  // Flink takes the first type parameters for the inputs, even where a function has its key there.
  const bound = new Map<string, TypeInformation>();
  for (const [at, input] of inputs.entries()) if (args[at]) bind(reading, args[at], input, path, bound);
  const filled = (type: Type): Type => {
    if (type.kind === 'variable') return bound.has(type.name) ? extraction.placeholder(bound.get(type.name)!) : type;
    if (type.kind === 'array') return { ...type, component: filled(type.component) };
    return type.kind === 'class' ? named(type.name, type.args.map(filled)) : type;
  };
  return reading.located(extraction.ofArgument(filled(output), path.slice(0, -1).map(filled)));
}

/** What a function gives, where `base` is the simple name of the interface that the call takes. */
export function outputType(
  reading: Reading,
  given: Value,
  base: string,
  inputs: readonly TypeInformation[],
): TypeInformation {
  const lambda = nativeOf(given, Lambda);
  if (lambda) return reading.located(ofLambda(reading, lambda, base));
  const stated = reading.flinkSupertypes(given).has('ResultTypeQueryable')
    ? (reading.evaluator.callMethod(given, 'getProducedType', []) ??
      reading.evaluator.unknown('getProducedType() is not followed'))
    : undefined;
  return stated ? reading.typeOf(stated) : typeArgument(reading, given, base, inputs);
}
