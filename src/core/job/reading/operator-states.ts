import { LIMITS } from '../../io/limits.ts';
import { type CompiledMethod, has } from '../../java/evaluation/compiled-class.ts';
import { Stopped } from '../../java/evaluation/evaluator.ts';
import { erasedName } from '../../java/evaluation/objects.ts';
import type { Value } from '../../java/evaluation/values.ts';
import {
  type CodeLocation,
  type DeclaredOperator,
  type Fact,
  type JobFailure,
  unknown,
} from '../../model/job-declaration.ts';
import type { TypeSerializerSnapshot } from '../../model/snapshot.ts';
import { inheritedStates } from './api/connectors.ts';
import { selectorText } from './api/keys.ts';
import { shipFunctions } from './api/serializable.ts';
import { accessValue, declare, open, StateAccess } from './api/state-api.ts';
import { FlinkThrows, gapOf, simpleName } from './flink-objects.ts';
import type { Reading } from './reading.ts';
import { StateCollector } from './state-collector.ts';
import type { Node } from './stream-graph.ts';
import type { Key, Operation } from './transformation.ts';
import type { SerializerSettings } from './types/type-information.ts';

// Follows an operator through its life: `initializeState()`, `open()`, and then records and timers in any order.

/** The methods that Flink calls on a running function, trigger or operator. */
const WHILE_RUNNING =
  /^((map|flatMap|processElement|processWatermark)[12]?|filter|reduce|process|processBroadcastElement|apply|join|coGroup|invoke|run|on(Timer|Element|EventTime|ProcessingTime|Merge)|clear|snapshotState|notifyCheckpointComplete)$/;
/** A loop over what a record holds is summed up early. */
const PATIENCE_WHILE_RUNNING = 64;

/** The context that Flink passes as a parameter of this class, if state can be declared through it. */
function accessFor(className: string, { operation }: StateCollector): StateAccess | undefined {
  const name = simpleName(className);
  if (/^Process(All)?WindowFunction\$Context$/.test(name)) return new StateAccess('window');
  if (name.startsWith('Trigger$')) return new StateAccess('trigger', operation.window?.namespace);
  return /BroadcastProcessFunction\$\w*Context$/.test(name) ? new StateAccess('broadcast') : undefined;
}

const isOperator = (reading: Reading, object: Value): boolean =>
  /^(Abstract(Udf)?StreamOperator|Stream(Map|FlatMap|Filter)|\w*ProcessOperator)$/.test(reading.baseOf(object));

/** What Flink's own code declares, whatever the job's does. */
function addBuiltIn(reading: Reading, operator: StateCollector, at: CodeLocation | undefined): void {
  const { operation, settings, key } = operator;
  for (const state of operation.states?.(settings) ?? []) operator.add(state, at);
  for (const each of operation.functions ?? []) {
    const inherited = isOperator(reading, each) ? [] : inheritedStates(reading, each, settings, key !== undefined);
    if (Array.isArray(inherited)) for (const state of inherited) operator.add(state, at);
    else reading.addGap(inherited);
  }
}

function initialise(reading: Reading, operator: StateCollector, functions: readonly Value[]): void {
  const { evaluator } = reading;
  const { operation } = operator;
  for (const each of functions) {
    if (
      isOperator(reading, each) ||
      [...reading.flinkSupertypes(each)].some((name) => /^(CheckpointedFunction|TwoPhaseCommit|FlinkKafka)/.test(name))
    )
      evaluator.callMethod(each, 'initializeState', [accessValue(reading, new StateAccess('initialization'))]);
  }
  for (const each of functions) {
    if (isOperator(reading, each)) evaluator.callMethod(each, 'open', []);
    else if (reading.baseOf(each) !== 'Object' || reading.flinkSupertypes(each).has('RichFunction'))
      open(reading, each);
  }
  for (const descriptor of operation.broadcasts ?? [])
    declare(
      reading,
      operator,
      descriptor.kind === 'null' ? evaluator.unknown('the broadcast stream is not followed') : descriptor,
      'broadcast',
    );
}

/** A bridge may also be all that a public class has of a method that it inherits. */
const isBridgeTo = ({ owner, raw }: CompiledMethod, other: CompiledMethod): boolean =>
  has(raw.flags, 'synthetic') &&
  other.owner === owner &&
  other.raw.name === raw.name &&
  !has(other.raw.flags, 'synthetic');

function keepRunning(reading: Reading, operator: StateCollector, objects: readonly Value[]): void {
  const { evaluator } = reading;
  const record = (): Value => ({ kind: 'unknown', reason: 'it depends on the records' });
  const events = objects.flatMap((object) =>
    evaluator
      .methodsOf(object, (name) => WHILE_RUNNING.test(name))
      .filter((method, _, all) => !all.some((other) => isBridgeTo(method, other)))
      .map((method) => () => {
        const accesses = method.type.parameters.map((type) => accessFor(erasedName(type), operator));
        evaluator.run(method, [
          object,
          ...accesses.map((access) => (access ? accessValue(reading, access) : record())),
        ]);
      }),
  );
  evaluator.patience = PATIENCE_WHILE_RUNNING;
  try {
    evaluator.repeatedly({ kind: 'unknown', reason: 'it changes while records are processed' }, events);
  } finally {
    evaluator.patience = Number.POSITIVE_INFINITY;
  }
}

/** The steps that the next piece of work may take. */
export const stepsLeft = ({ evaluator }: Reading): number =>
  Math.max(1, Math.min(LIMITS.evaluation.steps, LIMITS.jobSteps - evaluator.steps));

function follow(reading: Reading, operator: StateCollector, node: Node): JobFailure | undefined {
  const { evaluator, failures } = reading;
  const { operation, key } = operator;
  const { at } = node.transformation;
  const functions = operation.functions ?? [];
  const objects = [...functions, ...(operation.window?.triggers ?? [])];
  addBuiltIn(reading, operator, at);
  const opened = evaluator.attempt(stepsLeft(reading), () =>
    evaluator.unlessDeadEnd(() => {
      shipFunctions(reading, objects);
      initialise(reading, operator, functions);
      return true;
    }),
  );
  const [failure] = failures.values();
  if (opened instanceof Stopped) {
    reading.addGap(gapOf('what it declares on opening', opened.cause));
    return undefined;
  }
  if (
    !opened &&
    failure &&
    evaluator.raised.every(({ exception }) => failures.has(exception) || exception.kind === 'unknown')
  )
    return failure;
  if (!opened)
    reading.addGap({ reason: 'it throws on opening, as far as that could be followed', at, needs: 'flink-lib' });
  operator.doubt(() => true);
  operator.isRunning = true;
  const holdsStore = (): boolean =>
    [...evaluator.reachable(functions)].some(({ native }) => native instanceof StateAccess);
  const ran =
    opened &&
    evaluator.attempt(
      stepsLeft(reading),
      () => (key || operation.broadcasts || holdsStore()) && keepRunning(reading, operator, objects),
    );
  // Any record may come, but a setting decides once and for all.
  operator.doubt((cause) => cause?.isAmbient === true);
  if (ran instanceof Stopped) reading.addGap(gapOf('what it declares while it runs', ran.cause));
  for (const { message, at: where } of failures.values())
    reading.addGap({ reason: `it may throw: ${message}`, at: where, needs: 'flink-lib' });
  return undefined;
}

function selectorOf(reading: Reading, selector: Key['selector']): Fact<string> {
  if ('known' in selector) return selector;
  const { evaluator } = reading;
  const text = evaluator.attempt(Math.min(LIMITS.evaluation.librarySteps, stepsLeft(reading)), () =>
    selectorText(reading, selector),
  );
  return text instanceof Stopped ? unknown(gapOf('what the key selector computes', text.cause)) : text;
}

function classNameOf({ connector, functions = [] }: Operation): string | undefined {
  const object = connector ?? functions[0];
  // What a model stands behind, such as a lambda, has only the name of its interface.
  if (object?.kind !== 'object' || (!connector && (object.native !== undefined || object.isOpaque))) return undefined;
  return /\$\d/.test(object.className) ? undefined : object.className;
}

export function statesOf(
  reading: Reading,
  node: Node,
  settings: SerializerSettings,
  keyType: Fact<TypeSerializerSnapshot> | undefined,
): Pick<DeclaredOperator, 'key' | 'states' | 'gaps' | 'failure' | 'className' | 'windows'> {
  const { evaluator } = reading;
  const { operation, transformation, keys } = node;
  const { at, environment } = transformation;
  const operator = (reading.operator = new StateCollector(evaluator.heap, environment, operation, settings, keyType));
  const selectors = keys
    .flatMap(({ selector, others = [] }) => [selector, ...others])
    .map((selector) => selectorOf(reading, selector));
  reading.failures.clear();
  evaluator.raised.length = 0;
  let failure: JobFailure | undefined;
  try {
    failure = follow(reading, operator, node);
  } catch (error) {
    if (!(error instanceof FlinkThrows)) throw error;
    failure = { exception: error.exception, message: error.message, at };
  }
  const gaps = [...(operation.gaps ?? []), ...operator.gaps].map((gap) => ({ ...gap, at: gap.at ?? at }));
  const located = selectors.map((fact) => (fact.known ? fact : { ...fact, at: fact.at ?? at }));
  return {
    key: keyType ? { type: keyType, selectors: located } : null,
    states: operator.states,
    gaps,
    failure,
    className: classNameOf(operation),
    windows: operation.windows,
  };
}
