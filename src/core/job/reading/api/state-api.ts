import { LONG } from '../../../families/basic/primitives.ts';
import { TTL } from '../../../families/basic/ttl.ts';
import { causeOf } from '../../../java/evaluation/joins.ts';
import { collection, insertAll, MAP } from '../../../java/evaluation/platform/collections.ts';
import { NAME } from '../../../java/evaluation/platform/equality.ts';
import { millisOf } from '../../../java/evaluation/platform/numbers.ts';
import type { Call } from '../../../java/evaluation/runtime.ts';
import { type Instance, items, NULL, string, textOf, TRUE, type Value } from '../../../java/evaluation/values.ts';
import { type Fact, known, unknown } from '../../../model/job-declaration.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../../model/snapshot.ts';
import { isKeyed, type StateKind } from '../../../model/state-schema.ts';
import { timers } from '../built-in-states.ts';
import {
  argumentOf,
  calledWith,
  FlinkThrows,
  gapOf,
  illegalArgument,
  parameterName,
  simpleName,
  unsupported,
  whenKnown,
} from '../flink-objects.ts';
import type { Reading } from '../reading.ts';
import type { StateCollector } from '../state-collector.ts';
import { serializerOf, usable } from '../types/type-information.ts';
import { inheritedStates } from './connectors.ts';
import { configValue } from './environment-api.ts';
import { JOB_PARAMETERS } from './settings.ts';
import { serializerType } from './type-api.ts';

// State descriptors, and the contexts and stores that take them.

/** Something through which state can be declared. */
export class StateAccess {
  constructor(
    readonly through: 'runtime' | 'initialization' | 'keyed' | 'operator' | 'window' | 'trigger' | 'broadcast',
    /** Of the keyed state that it declares. */
    readonly namespace?: Fact<Snapshot> | undefined,
  ) {}
}

export function accessValue({ evaluator }: Reading, access: StateAccess): Instance {
  return evaluator.heap.make('org.apache.flink.api.common.functions.RuntimeContext', {
    native: access,
    isOpaque: true,
  });
}

const DESCRIPTOR = /^(Value|List|Map|Reducing|Aggregating)StateDescriptor$/;
/** The slots of a descriptor. */
export const TTL_CONFIG = 'ttl';
const STATE_NAME = 'state name';

export const isDescriptor = ({ slots }: Instance): boolean => slots.has(STATE_NAME);

export function descriptorCall(reading: Reading, call: Call): Value | undefined {
  const { owner, name, target, args } = call;
  if (target?.kind !== 'object' || !DESCRIPTOR.test(simpleName(owner))) return undefined;
  if (name === 'getName' || name === 'getStateId') return target.slots.get(STATE_NAME);
  if (name === 'enableTimeToLive') return (reading.evaluator.heap.set(target, TTL_CONFIG, args[0]), NULL);
  const held = target.slots.get('types');
  if (
    name === 'initializeSerializerUnlessSet' &&
    held?.kind === 'items' &&
    parameterName(call, 0) === 'ExecutionConfig'
  ) {
    const made = held.items.map((each) => reading.typeValue(serializerType(reading, reading.typeOf(each), args[0])));
    return (reading.evaluator.heap.set(target, 'types', items(made)), NULL);
  }
  if (name !== '<init>') return undefined;
  const types = args.filter((_, at) => /^(Class|TypeInformation|TypeSerializer)$/.test(parameterName(call, at)));
  const given = types.map((each) => reading.typeValue(usable(reading.typeOf(each))));
  target.slots.set(STATE_NAME, args[0]).set('types', items(given)).set(TTL_CONFIG, NULL).set('class', string(owner));
  return NULL;
}

/** The time to live of a `StateTtlConfig`, null if it is switched off, and unknown if even that is not known. */
function ttlOf(config: Value): Fact<Fact<bigint> | null> {
  if (config.kind === 'null' || (config.kind === 'object' && config.slots.has(NAME))) return known(null);
  const [span] = ['setTimeToLive', 'newBuilder', '<init>'].flatMap((name) => calledWith(config, name) ?? []);
  const [update] = calledWith(config, 'setUpdateType') ?? [];
  if (!span || (update && update.kind !== 'object'))
    return unknown(gapOf('whether the state has a TTL', update ?? config));
  if (update && textOf(update.slots.get(NAME)) === 'Disabled') return known(null);
  const millis = millisOf(span);
  return known(millis?.kind === 'primitive' ? known(BigInt(millis.value)) : unknown(gapOf('the time to live', span)));
}

/** `kind` is that of operator state. Keyed state has its descriptor's. */
export function declare(
  reading: Reading,
  operator: StateCollector,
  descriptor: Value,
  kind?: StateKind,
  namespace?: Fact<Snapshot>,
): void {
  const { evaluator } = reading;
  if (descriptor.kind === 'unknown' && descriptor.isClosed && descriptor.options?.length) {
    const choices = descriptor.options.map(
      (option) => () => (declare(reading, operator, option, kind, namespace), NULL),
    );
    return void evaluator.either(causeOf(descriptor), choices);
  }
  evaluator.refuseNull(descriptor);
  if (!kind && (!operator.key || operator.operation.refusesKeyedState)) {
    if (operator.key) throw unsupported('This operator does not let its function have keyed state.');
    throw new FlinkThrows(
      'java.lang.NullPointerException',
      'Keyed state can be used only on a keyed stream, after keyBy().',
    );
  }
  const name = descriptor.kind === 'object' ? descriptor.slots.get(STATE_NAME) : descriptor;
  if (descriptor.kind !== 'object' || name?.kind !== 'string') {
    const gap = gapOf(descriptor.kind === 'object' ? 'the name of a state' : 'a state descriptor', name);
    return reading.addGap({ ...gap, at: gap.at ?? reading.at });
  }
  const className = textOf(descriptor.slots.get('class'))!;
  const held = descriptor.slots.get('types');
  const types = (held?.kind === 'items' && held.items.length > 0 ? held.items : [held]).map((each) =>
    reading.typeOf(each),
  );
  const serializers = types.map((type) => serializerOf(type, operator.settings));
  const ownKind = kind ?? (DESCRIPTOR.exec(simpleName(className))![1]!.toLowerCase() as StateKind);
  // Only keyed state expires.
  const ttl = isKeyed(ownKind) ? ttlOf(descriptor.slots.get(TTL_CONFIG)!) : known(null);
  const plain = serializers.at(-1)!;
  const isAsync = className.includes('.v2.');
  if (!kind && isAsync !== Boolean(operator.operation.usesAsyncState))
    reading.addGap(
      reading.gap(`the descriptor of ${name.text} does not fit whether the stream has asynchronous state`),
    );
  const expiring = isAsync
    ? unknown(reading.gap('how asynchronous state stores its TTL depends on the state backend'))
    : whenKnown([plain], ([each]) => TTL.create([LONG, each!]));
  const value = !ttl.known ? ttl : ttl.value ? expiring : plain;
  const state = {
    name: name.text,
    kind: ownKind,
    namespace,
    mapKey: serializers.at(-2),
    value,
    javaType: types.at(-1)!.javaType,
  };
  operator.add(state, reading.at, ttl.known ? (ttl.value ?? undefined) : ttl);
}

/** A broadcast function gets only the states that `broadcast(…)` named. */
function checkBroadcast(operator: StateCollector, descriptor: Value): void {
  const name = descriptor.kind === 'object' ? textOf(descriptor.slots.get(STATE_NAME)) : undefined;
  if (
    name !== undefined &&
    operator.gaps.length === 0 &&
    !operator.states.some((state) => state.kind === 'broadcast' && state.name === name)
  )
    throw illegalArgument(`The state ${name} was not given to broadcast(…).`);
}

/** Its methods that neither declare state nor give something that does. */
const HARMLESS = /^(?!get(Raw|KeyedStateBackend|OperatorStateBackend))/;

export function accessCall(
  reading: Reading,
  operator: StateCollector,
  access: StateAccess,
  call: Call,
): Value | undefined {
  const { evaluator } = reading;
  const { name, args } = call;
  const { through, namespace } = access;
  const { environment } = operator;
  const descriptor = argumentOf(call, /StateDescriptor$/);
  if (descriptor) {
    if (through === 'broadcast' && name === 'getBroadcastState') checkBroadcast(operator, descriptor);
    else if (through === 'operator')
      declare(
        reading,
        operator,
        descriptor,
        name === 'getBroadcastState' ? 'broadcast' : name.includes('Union') ? 'union' : 'operator-list',
      );
    else declare(reading, operator, descriptor, undefined, namespace);
    return evaluator.heap.make('org.apache.flink.api.common.state.State', { isOpaque: true });
  }
  switch (name) {
    case 'getKeyedStateStore':
    case 'globalState':
      return accessValue(reading, new StateAccess('keyed'));
    case 'windowState':
      return accessValue(reading, new StateAccess('keyed', operator.operation.window?.namespace));
    case 'getOperatorStateStore':
      return accessValue(reading, new StateAccess('operator'));
    case 'isRestored':
      return TRUE;
    case 'getExecutionConfig':
      return configValue(reading, environment);
    case 'createSerializer':
      return reading.typeValue(serializerType(reading, reading.typeOf(args[0]), environment));
    case 'getGlobalJobParameters': {
      const given = environment.slots.get(JOB_PARAMETERS);
      if (!reading.baseOf(given).endsWith('ParameterTool')) break;
      const map = collection(evaluator, MAP, items([]), 'any');
      return (insertAll(evaluator, map, given), map);
    }
    default:
  }
  return HARMLESS.test(name) ? evaluator.resultOf(call) : undefined;
}

/** Follows whichever `open` Flink calls. With `skipsNewer`, it is the default of the newer one that is running. */
export function open(reading: Reading, object: Value, skipsNewer = false): void {
  const { evaluator, flink } = reading;
  const methods = evaluator.methodsOf(object, (name) => name === 'open');
  const [newer, older] = ['/OpenContext;)V', '/Configuration;)V'].map((end) =>
    methods.find(({ raw, type }) => type.parameters.length === 1 && raw.descriptor.endsWith(end)),
  );
  const hasNewer = flink.major === 2 || flink.minor > 18;
  if (!skipsNewer && (hasNewer ? flink.major === 2 && older && !newer : newer && !older))
    reading.addGap({
      reason: `its open(…) is that of another version of Flink, so ${flink.major}.${flink.minor} does not call it`,
      at: (older ?? newer)!.lineAt(0),
    });
  const method = (hasNewer && !skipsNewer ? newer : undefined) ?? (flink.major === 1 ? older : undefined);
  const given =
    method === older
      ? evaluator.heap.make('org.apache.flink.configuration.Configuration')
      : evaluator.heap.make('org.apache.flink.api.common.functions.OpenContext', { isOpaque: true });
  if (method) evaluator.run(method, [object, given]);
}

/** What a function or an operator of the job inherits from Flink's base classes. */
export function inheritedCall(reading: Reading, call: Call): Value | undefined {
  const { evaluator, operator } = reading;
  const { owner, name, target, args } = call;
  const [first = NULL] = args;
  if (name === 'setChainingStrategy' && target?.kind === 'object')
    return (evaluator.heap.set(target, 'chainingStrategy', first), NULL);
  if (name === 'getRuntimeContext') {
    if (!operator)
      throw new FlinkThrows('java.lang.IllegalStateException', 'The runtime context is not there before open().');
    return accessValue(reading, new StateAccess('runtime'));
  }
  if (!operator) return undefined;
  const delegate = name === 'setRuntimeContext' ? target : name === 'setFunctionRuntimeContext' ? first : undefined;
  const inherited = delegate && inheritedStates(reading, delegate, operator.settings, true);
  if (Array.isArray(inherited) && inherited.length === 0) return NULL;
  const opened =
    name === 'openFunction' ? first : name === 'open' && parameterName(call, 0) === 'OpenContext' ? target : undefined;
  if (opened?.kind === 'object' && evaluator.classes.find(opened.className))
    return (open(reading, opened, name === 'open'), NULL);
  const base = simpleName(owner);
  if (
    name === 'initializeState' &&
    operator.operation.functions?.includes(target!) &&
    /^(Abstract(Udf)?StreamOperator|TwoPhaseCommitSinkFunction|FlinkKafka(Consumer|Producer))$/.test(base)
  )
    return NULL;
  if (!/^Abstract(Udf)?StreamOperator$/.test(base)) return undefined;
  const serializer = argumentOf(call, /^TypeSerializer$/);
  const namespace = serializer && serializerOf(reading.typeOf(serializer), operator.settings);
  if (name === 'getOperatorStateBackend') return accessValue(reading, new StateAccess('operator'));
  if (name === 'getInternalTimerService' && first.kind === 'string') {
    for (const queue of timers(first.text, namespace)) operator.add(queue, reading.at);
    return evaluator.resultOf(call);
  }
  if (/^get(InternalTimerService|KeyedStateBackend|TimeServiceManager)$/.test(name)) {
    reading.addGap(reading.gap(`what is declared through ${name}(…) is not followed`));
    return evaluator.resultOf(call);
  }
  return accessCall(reading, operator, new StateAccess('keyed', namespace), call);
}
