import { LONG } from '../../../families/basic/primitives.ts';
import { GLOBAL_WINDOW, TIME_WINDOW } from '../../../families/basic/windows.ts';
import { NAME } from '../../../java/evaluation/platform/equality.ts';
import type { Call } from '../../../java/evaluation/runtime.ts';
import { type Instance, NULL, textOf, type Value } from '../../../java/evaluation/values.ts';
import {
  type DeclaredWindows,
  type Fact,
  type Gap,
  known,
  TIME_DOMAINS,
  type TimeDomain,
  unknown,
} from '../../../model/job-declaration.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../../model/snapshot.ts';
import { intervalJoinStates, mergingWindows, patternStates, streamElements, timers } from '../built-in-states.ts';
import {
  argumentOf,
  calledWith,
  gapOf,
  illegalArgument,
  parameterName,
  simpleName,
  unsupported,
} from '../flink-objects.ts';
import type { Reading } from '../reading.ts';
import {
  type BuiltInState,
  forceNonParallel,
  type Key,
  type Operation,
  propertyOf,
  setProperty,
  type Stream,
  transform,
  typeOfStream,
} from '../transformation.ts';
import { outputType, typeArgument } from '../types/function-types.ts';
import { compositeType, differ, serializerOf, type TypeInformation, usable } from '../types/type-information.ts';
import { configValue, TIME_CHARACTERISTIC } from './environment-api.ts';
import { constantKey, keyed, selectorKey } from './keys.ts';
import { checkSerializable } from './serializable.ts';
import { serializerSettings } from './settings.ts';
import { asyncStateGaps, checkSameKeys, operatorValue, resultType, streamOf, unionOf } from './stream-api.ts';

// Windows, joins and patterns: the operators that a chain of calls describes.

/** Streams on their way to an operator. What can still be set is in the slots `assigner`, `trigger` and `evictor`. */
export class Staged {
  constructor(
    readonly stage: 'window' | 'all-window' | 'join' | 'interval-join' | 'pattern',
    readonly inputs: readonly Stream[],
    /** Those of a windowed join, as far as they are given. */
    readonly keys: readonly Key[] = [],
  ) {}
}

const WINDOWING = 'org.apache.flink.streaming.api.windowing';

function staged(
  { evaluator }: Reading,
  native: Staged,
  slots: Iterable<[string | number, Value | undefined]> = [],
): Instance {
  const kept = [...slots].filter(
    (slot): slot is [string, Value] => /^(assigner|trigger|evictor)$/.test(`${slot[0]}`) && slot[1] !== undefined,
  );
  return evaluator.heap.make(
    `org.apache.flink.streaming.api.datastream.${native.stage === 'join' ? 'JoinedStreams$WithWindow' : 'WindowedStream'}`,
    { native, isOpaque: true },
    kept,
  );
}

/** The calls on a stream that start one of these. */
export function stagingCall(reading: Reading, input: Stream, call: Call): Value | undefined {
  const { evaluator } = reading;
  const { name, args } = call;
  const [first = NULL] = args;
  if (name === 'join' || name === 'coGroup' || name === 'intervalJoin')
    return staged(
      reading,
      new Staged(name === 'intervalJoin' ? 'interval-join' : 'join', [input, streamOf(reading, first)]),
    );
  const [, kind, all] = /^(window|countWindow|timeWindow)(All)?$/.exec(name) ?? [];
  if (!kind) return undefined;
  const made = (className: string): Value => evaluator.heap.make(`${WINDOWING}.${className}`);
  const slots: [string, Value][] = [['assigner', first]];
  if (kind === 'countWindow') {
    slots.push(['assigner', made('assigners.GlobalWindows')], ['trigger', made('triggers.CountTrigger')]);
    if (args.length > 1) slots.push(['evictor', made('evictors.CountEvictor')]);
  } else if (kind === 'timeWindow') {
    const time = input.transformation.environment.slots.get(TIME_CHARACTERISTIC);
    const isProcessing = time?.kind === 'object' && textOf(time.slots.get(NAME)) === 'ProcessingTime';
    slots.push([
      'assigner',
      made(`assigners.${args.length > 1 ? 'Sliding' : 'Tumbling'}${isProcessing ? 'Processing' : 'Event'}TimeWindows`),
    ]);
  }
  return staged(
    reading,
    new Staged(all ? 'all-window' : 'window', [all ? keyed(reading, input, constantKey(reading)) : input]),
    slots,
  );
}

export function patternCall(reading: Reading, call: Call): Value | undefined {
  return call.name === 'pattern'
    ? staged(reading, new Staged('pattern', [streamOf(reading, call.args[0])]))
    : undefined;
}

interface Windowing {
  readonly namespace: Fact<Snapshot>;
  readonly states: BuiltInState[];
  readonly triggers: Value[];
  readonly gaps: Gap[];
}

/** Notes the states of one of Flink's triggers, or else that it is the job's own. */
export function addTrigger(reading: Reading, trigger: Value, into: Windowing): void {
  const { namespace, states } = into;
  const base = reading.baseOf(trigger);
  const add = (name: string, kind: BuiltInState['kind'], value: Fact<Snapshot> = known(LONG)): unknown =>
    states.push({ name, kind, namespace, value, isLazy: true });
  const given = calledWith(trigger, 'of') ?? [];
  if (base === 'Trigger' && trigger.kind === 'object' && !trigger.isOpaque) into.triggers.push(trigger);
  else if (base === 'CountTrigger') add('count', 'reducing');
  else if (/^Continuous(Event|Processing)TimeTrigger$/.test(base)) add('fire-time', 'reducing');
  else if (base === 'DeltaTrigger')
    add('last-element', 'value', serializerOf(reading.typeOf(given[2]), serializerSettings(reading, undefined)));
  else if (base === 'PurgingTrigger' || base === 'ProcessingTimeoutTrigger') {
    if (base !== 'PurgingTrigger') add('timeout', 'value');
    addTrigger(reading, given[0] ?? NULL, into);
  } else if (!/^((Event|Processing)TimeTrigger|GlobalWindows\$\w+)$/.test(base))
    into.gaps.push({ ...gapOf('the trigger', trigger), at: reading.at });
}

const timeOf = (className: string): TimeDomain | undefined =>
  TIME_DOMAINS.find((time) => className.toLowerCase().includes(`${time}time`));

/** The timers on which one of Flink's triggers fires. */
function firingTimes(reading: Reading, trigger: Value | undefined): TimeDomain[] | undefined {
  const base = reading.baseOf(trigger);
  if (base === 'PurgingTrigger' || base === 'ProcessingTimeoutTrigger') {
    const nested = firingTimes(reading, calledWith(trigger!, 'of')?.[0]);
    return nested && base !== 'PurgingTrigger' ? [...new Set([...nested, 'processing' as const])] : nested;
  }
  if (/^(Continuous)?(Event|Processing)TimeTrigger$/.test(base)) return [timeOf(base)!];
  return base === 'CountTrigger' || base === 'DeltaTrigger' ? [] : undefined;
}

function declaredWindows(reading: Reading, { slots }: Instance): DeclaredWindows | undefined {
  const [assigner, trigger] = [slots.get('assigner'), slots.get('trigger')];
  const base = reading.baseOf(assigner);
  // A subclass may have another default trigger.
  if (assigner?.kind !== 'object' || simpleName(assigner.className) !== base) return undefined;
  const time = timeOf(base);
  if (!time && base !== 'GlobalWindows') return undefined;
  const firesOn = trigger && trigger.kind !== 'null' ? firingTimes(reading, trigger) : time && [time];
  return firesOn && { time, firesOn };
}

function windowingOf(reading: Reading, { slots }: Instance, environment: Instance): Windowing {
  const { evaluator } = reading;
  const assigner = slots.get('assigner') ?? NULL;
  const base = reading.baseOf(assigner);
  const own = evaluator.callMethod(assigner, 'getWindowSerializer', [configValue(reading, environment)]);
  const isFlinks = /^((Tumbling|Sliding)\w+TimeWindows|\w+SessionWindows|GlobalWindows)$/.test(base);
  const gap = { ...gapOf('the window assigner', assigner), at: reading.at };
  const namespace = own
    ? serializerOf(reading.typeOf(own), serializerSettings(reading, environment))
    : isFlinks
      ? known(base === 'GlobalWindows' ? GLOBAL_WINDOW : TIME_WINDOW)
      : unknown(gap);
  const windowing: Windowing = {
    namespace,
    states: timers('window-timers', namespace),
    triggers: [],
    gaps: own || isFlinks ? [] : [gap],
  };
  if (/SessionWindows$|^MergingWindowAssigner$/.test(base)) windowing.states.push(mergingWindows(namespace));
  const trigger =
    slots.get('trigger') ??
    evaluator.callMethod(assigner, 'getDefaultTrigger', []) ??
    evaluator.callMethod(assigner, 'getDefaultTrigger', [environment]);
  if (trigger && trigger.kind !== 'null') addTrigger(reading, trigger, windowing);
  return windowing;
}

/** Mirrors WindowOperatorBuilder, which makes its serializers at once, with the settings as they are then. */
function windowOperator(
  reading: Reading,
  holder: Instance,
  input: Stream,
  contents: { kind: BuiltInState['kind']; type: TypeInformation },
  type: TypeInformation,
  functions: Value[],
  name?: string,
): Stream {
  const { environment } = input.transformation;
  const settings = serializerSettings(reading, environment);
  const { namespace, states, triggers, gaps } = windowingOf(reading, holder, environment);
  const evictor = holder.slots.get('evictor') ?? NULL;
  const records = typeOfStream(reading, input);
  const own: Omit<BuiltInState, 'name'> =
    evictor.kind === 'null'
      ? { kind: contents.kind, value: serializerOf(contents.type, settings), javaType: contents.type.javaType }
      : { kind: 'list', value: streamElements(serializerOf(records, settings)), javaType: records.javaType };
  const doubt = evictor.kind === 'unknown' && gapOf('whether the window has an evictor', evictor);
  const all = [{ ...own, name: 'window-contents', namespace, ...(doubt && { value: unknown(doubt) }) }, ...states];
  for (const each of functions) checkSerializable(reading, each);
  const operation: Operation = {
    functions,
    states: () => all,
    window: { namespace, triggers },
    windows: declaredWindows(reading, holder),
    gaps: [...gaps, ...(asyncStateGaps(reading, [input]).gaps ?? [])],
  };
  const assigner = holder.slots.get('assigner');
  const label =
    name ?? (assigner?.kind === 'object' ? simpleName(assigner.className).replace(/.*\$\d*/, '') : 'Window');
  return transform(reading, [input], label, type, operation);
}

function windowCall(reading: Reading, holder: Instance, { stage, inputs }: Staged, call: Call): Value | undefined {
  const { name, args } = call;
  if (!/^(reduce|aggregate|apply|process|sum|(min|max)(By)?)$/.test(name)) return undefined;
  const input = inputs[0]!;
  const records = typeOfStream(reading, input);
  const place = call.parameters.findIndex((_, at) => parameterName(call, at).endsWith('WindowFunction'));
  const stated = args
    .filter((_, at) => parameterName(call, at) === 'TypeInformation')
    .map((each) => reading.typeOf(each));
  const incremental = argumentOf(call, /^(Reduce|Aggregate)Function$/);
  if ([...reading.flinkSupertypes(incremental)].some((each) => each.startsWith('Rich')))
    throw unsupported('The function that reduces or aggregates a window cannot be a RichFunction.');
  let contents: { kind: BuiltInState['kind']; type: TypeInformation } = {
    kind: place === 0 ? 'list' : 'reducing',
    type: records,
  };
  let passed = records;
  if (name === 'aggregate') {
    const isStating = reading.flinkSupertypes(incremental).has('ResultTypeQueryable');
    // Flink asks such a function for its one type, for the accumulator too.
    const accumulator = (): TypeInformation =>
      isStating
        ? outputType(reading, incremental!, 'AggregateFunction', [records])
        : typeArgument(reading, incremental!, 'AggregateFunction', [records], 1);
    contents = { kind: 'aggregating', type: stated[0] ?? usable(accumulator()) };
    passed = stated.at(-1) ?? usable(outputType(reading, incremental!, 'AggregateFunction', [records]));
  }
  const type = place < 0 ? passed : resultType(reading, call, [passed], place);
  const made = windowOperator(reading, holder, input, contents, type, place < 0 ? [] : [args[place]!]);
  if (stage === 'all-window') forceNonParallel(reading, made);
  return operatorValue(reading, made);
}

/** A join passes on only the selectors, so a type that was stated for the key is lost. */
const extractedAgain = (reading: Reading, input: Stream, key: Key): Key =>
  'known' in key.selector ? key : selectorKey(reading, input, key.selector, undefined);

/** Mirrors CoGroupedStreams: each input is tagged, and their union goes through one window. */
function joinCall(reading: Reading, holder: Instance, { inputs, keys }: Staged, call: Call): Value | undefined {
  const { name, args } = call;
  const [first = NULL] = args;
  if (name === 'where' || name === 'equalTo') {
    const key = selectorKey(reading, inputs[keys.length]!, first, args[1]);
    if (keys[0] && differ(keys[0].type, key.type))
      throw illegalArgument(`The keys of the two inputs differ: ${keys[0].type.javaType} and ${key.type.javaType}.`);
    return staged(reading, new Staged('join', inputs, [...keys, key]));
  }
  if (/^(window|trigger|evictor)$/.test(name))
    return staged(reading, new Staged('join', inputs, keys), [
      ...holder.slots,
      [name === 'window' ? 'assigner' : name, first],
    ]);
  if ((name !== 'apply' && name !== 'with') || !keys[1]) return undefined;
  const types = inputs.map((input) => typeOfStream(reading, input));
  const type = usable(resultType(reading, call, types));
  const union = compositeType('tagged-union', 'TaggedUnion', types);
  const tagged = inputs.map((input) => {
    const made = transform(reading, [input], 'Map', union, {});
    setProperty(reading, made.transformation, 'parallelism', propertyOf(input.transformation, 'parallelism')!);
    return made;
  });
  const [left, right] =
    parameterName(call, 0) === 'CoGroupFunction'
      ? keys
      : keys.map((key, at) => extractedAgain(reading, inputs[at]!, key));
  const united = keyed(reading, unionOf(reading, tagged), { ...left!, others: [right!.selector] });
  return operatorValue(reading, windowOperator(reading, holder, united, { kind: 'list', type: union }, type, [first]));
}

function intervalJoinCall(reading: Reading, { inputs }: Staged, call: Call): Value {
  const types = inputs.map((input) => typeOfStream(reading, input));
  const settings = serializerSettings(reading, inputs[0]!.transformation.environment);
  const [left, right] = types.map((type) => serializerOf(type, settings));
  const rekeyed = inputs.map((input) =>
    input.key ? keyed(reading, input, extractedAgain(reading, input, input.key)) : input,
  );
  checkSameKeys(rekeyed);
  const operation: Operation = {
    functions: [call.args[0]!],
    states: () => intervalJoinStates(left!, right!),
    ...asyncStateGaps(reading, inputs),
  };
  return operatorValue(
    reading,
    transform(reading, rekeyed, 'Interval Join', resultType(reading, call, types), operation),
  );
}

function matchCall(reading: Reading, { inputs }: Staged, call: Call): Value | undefined {
  // Without a tag, timed-out matches go through further operators.
  if (argumentOf(call, /TimeoutFunction$/) && !argumentOf(call, /^OutputTag$/)) return undefined;
  const input = inputs[0]!;
  const events = typeOfStream(reading, input);
  const serializer = serializerOf(events, serializerSettings(reading, input.transformation.environment));
  const place = call.parameters.findIndex((_, at) => /(Select|Process)Function$/.test(parameterName(call, at)));
  const type = usable(resultType(reading, call, [events], place));
  const operation: Operation = {
    functions: [call.args[place]!],
    states: () => patternStates(serializer, reading.flink.major),
    refusesKeyedState: true,
  };
  const chaining = reading.flink.major === 1 ? 'HEAD' : 'ALWAYS';
  const source = input.key ? input : keyed(reading, input, constantKey(reading));
  const made = transform(reading, [source], input.key ? 'CepOperator' : 'GlobalCepOperator', type, operation, {
    chaining,
  });
  if (!input.key) forceNonParallel(reading, made);
  return operatorValue(reading, made);
}

export function stagedCall(reading: Reading, holder: Instance, native: Staged, call: Call): Value | undefined {
  const { name, args } = call;
  if (
    /^(allowedLateness|sideOutput\w*LateData|in(Event|Processing)Time|between|(lower|upper)BoundExclusive)$/.test(name)
  )
    return holder;
  if (name === 'enableAsyncState')
    return (reading.addGap(reading.gap('an operator with asynchronous state is not followed')), holder);
  if (name === 'getExecutionEnvironment') return native.inputs[0]!.transformation.environment;
  switch (native.stage) {
    case 'join':
      return joinCall(reading, holder, native, call);
    case 'interval-join':
      return name === 'process' ? intervalJoinCall(reading, native, call) : undefined;
    case 'pattern':
      return /^(process|select|flatSelect)$/.test(name) ? matchCall(reading, native, call) : undefined;
    default:
      if (name !== 'trigger' && name !== 'evictor') return windowCall(reading, holder, native, call);
      reading.evaluator.heap.set(holder, name, args[0]);
      return holder;
  }
}
