import type { Evaluator } from '../../java/evaluation/evaluator.ts';
import { erasedName } from '../../java/evaluation/objects.ts';
import { NAME } from '../../java/evaluation/platform/equality.ts';
import type { Call } from '../../java/evaluation/runtime.ts';
import { type Instance, items, NULL, string, type Unknown, type Value } from '../../java/evaluation/values.ts';
import { OBJECT } from '../../java/primitives.ts';
import { type Fact, type Gap, known, unknown } from '../../model/job-declaration.ts';

// Flink's objects that need no model of their own, such as builders: each keeps the calls that made it.

const FLINK_PACKAGES =
  /^org\.apache\.flink\.(api|streaming\.(api|runtime|connectors|util)|core|configuration|runtime|util|types|table|cep|connectors?|formats|metrics|contrib|state|shaded|client|cdc|datastream|queryablestate|fs|orc|avro|hadoopcompatibility)\./;

/** Flink's examples, and jobs that began as copies of them, are below its package too. */
export const isFlinkClass = (name: string): boolean => FLINK_PACKAGES.test(name) && !name.includes('.examples.');

/** Without its package, since Flink 2 moved many classes. A nested class keeps its outer one's name. */
export const simpleName = (className: string): string => className.slice(className.lastIndexOf('.') + 1);

/** The simple name of the declared type of a call's parameter. */
export function parameterName({ parameters }: Call, at: number): string {
  const type = parameters.at(at);
  return type ? simpleName(erasedName(type)) : '';
}

/** The argument whose declared type has such a simple name. */
export function argumentOf(call: Call, type: RegExp): Value | undefined {
  return call.args.find((_, at) => type.test(parameterName(call, at)));
}

/** An exception that Flink throws at the job. */
export class FlinkThrows extends Error {
  constructor(
    readonly exception: string,
    message: string,
  ) {
    super(message);
  }
}

export const illegalArgument = (message: string): FlinkThrows =>
  new FlinkThrows('java.lang.IllegalArgumentException', message);
export const illegalState = (message: string): FlinkThrows =>
  new FlinkThrows('java.lang.IllegalStateException', message);
export const unsupported = (message: string): FlinkThrows =>
  new FlinkThrows('java.lang.UnsupportedOperationException', message);
export const invalidTypes = (message: string): FlinkThrows =>
  new FlinkThrows('org.apache.flink.api.common.functions.InvalidTypesException', message);

/** `what` is not known, because of `value`. */
export function gapOf(what: string, value: Value | undefined): Gap {
  const cause: Partial<Unknown> = value?.kind === 'unknown' ? value : {};
  const reason = `${what} is not known${cause.reason ? `: ${cause.reason}` : ''}`;
  return { reason, at: cause.at, needs: cause.needs ?? 'flink-lib' };
}

export function textFact(what: string, value: Value | undefined): Fact<string> {
  return value?.kind === 'string' ? known(value.text) : unknown(gapOf(what, value));
}

/** The result of `make` if all the facts are known, and otherwise the first that is not. */
export function whenKnown<T, R>(facts: readonly Fact<T>[], make: (values: T[]) => R): Fact<R> {
  return facts.find((fact) => !fact.known) ?? known(make(facts.flatMap((fact) => (fact.known ? [fact.value] : []))));
}

/** A constant of one of Flink's enums, or a class's own instance such as `StateTtlConfig.DISABLED`. */
export const flinkConstant = (evaluator: Evaluator, className: string, name: string): Instance =>
  evaluator.constant(`${className}.${name}`, className, undefined, [[NAME, string(name)]]);

const CALL = 'call ';

/** The arguments of the last call of that name on the way to this object. */
export function calledWith(value: Value | undefined, name: string): readonly Value[] | undefined {
  const held = value?.kind === 'object' ? value.slots.get(CALL + name) : undefined;
  return held && (held.kind === 'items' ? held.items : [held]);
}

/** Records a call that is not modelled. Its result has the history of its receiver. */
export function recorded(evaluator: Evaluator, call: Call): Value {
  const { heap } = evaluator;
  const { name, target, args } = call;
  const receiver = target?.kind === 'object' ? target : undefined;
  const made = (className: string, history: [string | number, Value | undefined][]): Instance =>
    heap.make(className, { isOpaque: name !== '<init>' }, [
      ...history.filter((slot): slot is [string, Value] => `${slot[0]}`.startsWith(CALL) && slot[1] !== undefined),
      [CALL + name, items(args)],
    ]);
  if (name === '<init>') return (receiver?.slots.set(CALL + name, items(args)), NULL);
  const returns = erasedName(call.returns);
  const isBuilder = receiver !== undefined && /Builder(Base)?$/.test(receiver.className);
  if (isBuilder) heap.set(receiver, CALL + name, items(args));
  // A builder that subclasses extend returns a type variable.
  if (isBuilder && (/Builder(Base)?$/.test(returns) || (returns === OBJECT && /^(set|with)/.test(name))))
    return receiver;
  const isMade = isFlinkClass(returns) && !name.startsWith('get') && target?.kind !== 'unknown';
  return isMade ? made(returns, [...(receiver?.slots ?? [])]) : evaluator.resultOf(call);
}
