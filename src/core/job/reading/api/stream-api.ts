import { has } from '../../../java/evaluation/compiled-class.ts';
import { causeOf } from '../../../java/evaluation/joins.ts';
import { NAME } from '../../../java/evaluation/platform/equality.ts';
import type { Call } from '../../../java/evaluation/runtime.ts';
import { type Instance, int, nativeOf, NULL, type Value, wholeNumber } from '../../../java/evaluation/values.ts';
import { shortName } from '../../../java/type-text.ts';
import { COMMITTER_STATE, rawList, streamElements, userTimers } from '../built-in-states.ts';
import { argumentOf, calledWith, gapOf, illegalArgument, parameterName, unsupported } from '../flink-objects.ts';
import type { Reading } from '../reading.ts';
import {
  addTransformation,
  COMMITTABLE,
  type Draft,
  forceNonParallel,
  type Operation,
  partitioned,
  propertyOf,
  setProperty,
  Stream,
  streamValue,
  transform,
  typeOfStream,
} from '../transformation.ts';
import { outputType } from '../types/function-types.ts';
import { type TypeInformation, differ, serializerOf, tupleType, unknownType } from '../types/type-information.ts';
import { sinkPlan } from './connectors.ts';
import { execute, newEnvironment } from './environment-api.ts';
import { fieldsKey, keyed, selectorKey } from './keys.ts';
import { checkSerializable } from './serializable.ts';
import { propertyCall } from './stream-properties.ts';

// `DataStream`, `KeyedStream`, `DataStreamSink` and connected streams.

/** What `connect` gives. */
export class Connected {
  constructor(readonly inputs: readonly [Stream, Stream]) {}
}

/** The stream that a value is. One that is not known still lets the operators behind it be described. */
export function streamOf(reading: Reading, value: Value | undefined): Stream {
  const stream = nativeOf(value, Stream);
  if (stream) return stream;
  const { evaluator } = reading;
  const gap = { ...gapOf('a stream', value), ...(value?.kind !== 'unknown' && { at: reading.at }) };
  reading.addGap(gap);
  evaluator.escape([value], evaluator.unknown('it may be any of several streams'));
  const environment = reading.transformations.at(-1)?.environment ?? newEnvironment(reading);
  return new Stream(
    addTransformation(reading, environment, { shape: { kind: 'unknown', gap }, type: unknownType(gap) }),
  );
}

export const operatorValue = (reading: Reading, stream: Stream): Instance =>
  streamValue(reading, 'SingleOutputStreamOperator', stream);

/** The type that the call states last, or else that of its function at `place`. */
export function resultType(
  reading: Reading,
  call: Call,
  inputs: readonly TypeInformation[],
  place = 0,
): TypeInformation {
  const stated = call.args.findLast((_, at) => parameterName(call, at) === 'TypeInformation');
  return stated ? reading.typeOf(stated) : outputType(reading, call.args[place]!, parameterName(call, place), inputs);
}

function applyFunction(
  reading: Reading,
  inputs: readonly Stream[],
  call: Call,
  name: string,
  operation: Operation = {},
): Instance {
  checkSerializable(reading, call.args[0]!);
  const type = resultType(
    reading,
    call,
    inputs.map((input) => typeOfStream(reading, input)),
  );
  return operatorValue(reading, transform(reading, inputs, name, type, { functions: [call.args[0]!], ...operation }));
}

function sinkCall(reading: Reading, input: Stream, call: Call): Value | undefined {
  const { name, args } = call;
  const [first = NULL] = args;
  const add = (label: string, shape: Draft['shape']): Instance => {
    const draft = { shape, name: label, type: typeOfStream(reading, input), inputs: [input] };
    return streamValue(
      reading,
      'DataStreamSink',
      new Stream(addTransformation(reading, input.transformation.environment, draft)),
    );
  };
  const legacy = (label: string, operation: Operation = {}): Instance => add(label, { kind: 'legacy-sink', operation });
  if (/^(addSink|sinkTo)$/.test(name) && first.kind === 'unknown' && first.isClosed && first.options?.length) {
    const choices = first.options.map((sink) => () => sinkCall(reading, input, { ...call, args: args.with(0, sink) })!);
    return reading.evaluator.either(causeOf(first), choices);
  }
  switch (name) {
    case 'print':
    case 'printToErr':
      return legacy(`Print to Std. ${name === 'print' ? 'Out' : 'Err'}`);
    case 'writeAsText':
    case 'writeAsCsv':
    case 'writeUsingOutputFormat':
      return legacy('Unnamed');
    case 'writeToSocket': {
      const sink = legacy('Unnamed');
      setProperty(reading, nativeOf(sink, Stream)!.transformation, 'parallelism', int(1));
      return sink;
    }
    case 'addSink':
      checkSerializable(reading, first);
      return legacy('Unnamed', { functions: [first] });
    case 'sinkTo':
      return add('Sink', {
        kind: 'sink',
        plan: sinkPlan(reading, first, call.descriptor.includes('/connector/sink/Sink;'), args[1]),
      });
    case 'executeAndCollect':
      reading.addGap(reading.gap('the sink that collects the results is not followed'));
      legacy('Data stream collect sink', {
        gaps: [reading.gap('the states of the sink that collects the results are not followed')],
      });
      return execute(reading, input.transformation.environment);
    default:
      return undefined;
  }
}

/** `transform`, with an operator that the job wrote or made itself. */
function customOperator(reading: Reading, inputs: readonly Stream[], { args }: Call): Instance {
  const [name, type, operator] = args as [Value, Value, Value];
  const base = reading.baseOf(operator);
  const [wrapped] = calledWith(operator, '<init>') ?? [];
  const isOwn = /^Abstract(Udf)?StreamOperator$/.test(base);
  const isKnown = isOwn || /^(Stream(Map|FlatMap|Filter)|(Keyed)?(Co)?ProcessOperator)$/.test(base);
  const stated = operator.kind === 'object' ? operator.slots.get('chainingStrategy') : undefined;
  const byDefault = reading.flink.major === 1 && isOwn ? 'HEAD' : 'ALWAYS';
  const isOverridden = reading.evaluator
    .methodsOf(operator, (each) => each === 'getChainingStrategy')
    .some(({ raw }) => has(raw.flags, 'public'));
  const doubt = reading.evaluator.unknown(
    `the operator ${operator.kind === 'object' ? `${shortName(operator.className)} ` : ''}is not followed`,
  );
  const chaining =
    !isKnown || isOverridden
      ? doubt
      : stated?.kind === 'object'
        ? (stated.slots.get(NAME) ?? doubt)
        : (stated ?? byDefault);
  const operation: Operation = isKnown
    ? { functions: [...(wrapped ? [wrapped] : []), operator], ...(base.startsWith('Keyed') && { states: userTimers }) }
    : { gaps: [gapOf('what it declares', operator.kind === 'unknown' ? operator : doubt)] };
  return operatorValue(reading, transform(reading, inputs, name, reading.typeOf(type), operation, { chaining }));
}

export function unionOf(reading: Reading, inputs: readonly Stream[]): Stream {
  const [type, ...others] = inputs.map((input) => typeOfStream(reading, input)) as [
    TypeInformation,
    ...TypeInformation[],
  ];
  const other = others.find((each) => differ(type, each));
  if (other)
    throw illegalArgument(
      `Streams of ${type.javaType} and of ${other.javaType} have different types, and cannot be united.`,
    );
  const first = inputs[0]!.transformation;
  const made = addTransformation(reading, first.environment, { shape: { kind: 'union' }, type, inputs });
  setProperty(reading, made, 'parallelism', propertyOf(first, 'parallelism')!);
  return new Stream(made);
}

function keyCall(reading: Reading, input: Stream, call: Call, place: number): Stream {
  const given = call.args[place]!;
  if (parameterName(call, place) === 'KeySelector') {
    checkSerializable(reading, given);
    return keyed(reading, input, selectorKey(reading, input, given, argumentOf(call, /^TypeInformation$/)));
  }
  const fields = call.parameters[place]!.kind === 'array' ? reading.evaluator.itemsOf(given) : [given];
  return keyed(reading, input, fieldsKey(reading, input, fields));
}

function routingCall(reading: Reading, input: Stream, call: Call): Value | undefined {
  const { evaluator } = reading;
  const { name, args } = call;
  const [first = NULL] = args;
  const listed = (): readonly Value[] => evaluator.itemsOf(first) ?? [evaluator.contentsOf(first)];
  switch (name) {
    case 'keyBy':
      return streamValue(reading, 'KeyedStream', keyCall(reading, input, call, 0));
    case 'enableAsyncState':
      input.usesAsyncState = true;
      return call.target;
    case 'union':
      return streamValue(
        reading,
        'DataStream',
        unionOf(reading, [input, ...listed().map((each) => streamOf(reading, each))]),
      );
    case 'connect':
      return evaluator.heap.make('org.apache.flink.streaming.api.datastream.ConnectedStreams', {
        native: new Connected([input, streamOf(reading, first)]),
      });
    case 'getSideOutput': {
      const draft: Draft = { shape: { kind: 'side-output' }, type: reading.typeOf(first), inputs: [input] };
      const made = addTransformation(reading, input.transformation.environment, draft);
      setProperty(reading, made, 'parallelism', propertyOf(input.transformation, 'parallelism')!);
      return streamValue(reading, 'SideOutputDataStream', new Stream(made));
    }
    default: {
      if (!/^(broadcast|shuffle|forward|rebalance|rescale|global|partitionCustom)$/.test(name)) return undefined;
      if (input.key) throw unsupported('The partitioning of a keyed stream cannot be changed.');
      const descriptors = name === 'broadcast' && args.length > 0 ? listed() : undefined;
      return streamValue(
        reading,
        descriptors ? 'BroadcastStream' : 'DataStream',
        new Stream(partitioned(reading, input, name === 'forward'), undefined, descriptors),
      );
    }
  }
}

export const asyncStateGaps = (reading: Reading, inputs: readonly Stream[]): Pick<Operation, 'gaps'> =>
  inputs.some(({ usesAsyncState }) => usesAsyncState)
    ? { gaps: [reading.gap("the states of Flink's operators with asynchronous state are not followed")] }
    : {};

function operatorCall(reading: Reading, input: Stream, call: Call): Value | undefined {
  const { name, args } = call;
  const [first = NULL] = args;
  const same = (label: string, operation: Operation, more?: Partial<Draft>): Stream =>
    transform(reading, [input], label, typeOfStream(reading, input), operation, more);
  switch (name) {
    case 'map':
    case 'flatMap':
      return applyFunction(reading, [input], call, name === 'map' ? 'Map' : 'Flat Map');
    case 'process': {
      const label = parameterName(call, 0) === 'KeyedProcessFunction' ? 'KeyedProcess' : 'Process';
      // Only Flink 1 gives a plain ProcessFunction on a keyed stream its timers.
      const hasTimers = label === 'KeyedProcess' || (input.key && reading.flink.major === 1);
      return applyFunction(reading, [input], call, label, hasTimers ? { states: userTimers } : {});
    }
    case 'filter':
      checkSerializable(reading, first);
      return operatorValue(reading, same('Filter', { functions: [first] }));
    case 'project': {
      const type = typeOfStream(reading, input);
      const parts = reading.evaluator
        .itemsOf(first)
        ?.map((place) => (type.kind === 'tuple' ? type.parts[wholeNumber(place) ?? -1] : undefined));
      const projected = parts?.every((part) => part !== undefined)
        ? tupleType(parts)
        : unknownType(reading.gap('the projection is not followed'));
      return operatorValue(reading, transform(reading, [input], 'Projection', projected, {}));
    }
    case 'assignTimestampsAndWatermarks': {
      const made = same('Timestamps/Watermarks', {}, { keys: [] });
      setProperty(reading, made.transformation, 'parallelism', propertyOf(input.transformation, 'parallelism')!);
      return operatorValue(reading, made);
    }
    case 'transform':
      return customOperator(reading, [input], call);
    default: {
      if (!/^(reduce|sum|(min|max)(By)?)$/.test(name)) return undefined;
      const type = typeOfStream(reading, input);
      const states: Operation['states'] = (settings) => [
        { name: '_op_state', kind: 'value', value: serializerOf(type, settings), javaType: type.javaType },
      ];
      const operation = { states, functions: name === 'reduce' ? [first] : [], ...asyncStateGaps(reading, [input]) };
      return operatorValue(reading, same(name === 'reduce' ? 'Keyed Reduce' : 'Keyed Aggregation', operation));
    }
  }
}

export function streamCall(reading: Reading, stream: Stream, call: Call): Value | undefined {
  return (
    propertyCall(reading, stream, call) ??
    routingCall(reading, stream, call) ??
    operatorCall(reading, stream, call) ??
    sinkCall(reading, stream, call)
  );
}

export function checkSameKeys(inputs: readonly Stream[]): void {
  const [left, right] = inputs.map(({ key }) => key?.type);
  if (left && right && differ(left, right))
    throw unsupported(`The keys of the two inputs differ: ${left.javaType} and ${right.javaType}.`);
}

export function connectedCall(reading: Reading, { inputs }: Connected, call: Call): Value | undefined {
  const { name, target } = call;
  const [left, right] = inputs;
  if (name === 'keyBy') {
    const native = new Connected([keyCall(reading, left, call, 0), keyCall(reading, right, call, 1)]);
    return reading.evaluator.heap.make((target as Instance).className, { native });
  }
  if (name === 'getExecutionEnvironment') return left.transformation.environment;
  checkSameKeys(inputs);
  if (name === 'transform') return customOperator(reading, inputs, call);
  if (name === 'map' || name === 'flatMap')
    return applyFunction(reading, inputs, call, name === 'map' ? 'Co-Map' : 'Co-Flat Map');
  if (name !== 'process') return undefined;
  const wantsKey = parameterName(call, 0).startsWith('Keyed');
  const isSure = inputs.every(({ transformation }) => transformation.shape.kind !== 'unknown');
  if (parameterName(call, 0).includes('Broadcast')) {
    if (isSure && wantsKey !== Boolean(left.key))
      throw illegalArgument(
        `A ${parameterName(call, 0)} does not fit a stream that is ${wantsKey ? 'not ' : ''}keyed.`,
      );
    const operation: Operation = { broadcasts: right.descriptors ?? [NULL], ...(wantsKey && { states: userTimers }) };
    return applyFunction(reading, inputs, call, `Co-Process-Broadcast${wantsKey ? '-Keyed' : ''}`, operation);
  }
  const areKeyed = Boolean(left.key && right.key);
  if (isSure && wantsKey && !areKeyed) throw unsupported('A KeyedCoProcessFunction needs two keyed streams.');
  return applyFunction(
    reading,
    inputs,
    call,
    wantsKey ? 'Co-Keyed-Process' : 'Co-Process',
    areKeyed ? { states: userTimers } : {},
  );
}

/** `AsyncDataStream`, `DataStreamUtils` and `StandardSinkTopologies`. */
export function streamUtility(reading: Reading, call: Call): Value | undefined {
  const { name, args } = call;
  const [given, second = NULL] = args;
  if (name === 'addGlobalCommitter') {
    const gathered = new Stream(partitioned(reading, streamOf(reading, given)));
    forceNonParallel(
      reading,
      transform(reading, [gathered], 'Global Committer', COMMITTABLE, { states: () => [rawList(COMMITTER_STATE)] }),
    );
    return NULL;
  }
  if (name === 'reinterpretAsKeyedStream') {
    const input = streamOf(reading, given);
    return streamValue(
      reading,
      'KeyedStream',
      keyed(reading, input, selectorKey(reading, input, second, args[2]), true),
    );
  }
  if (!/^(un)?orderedWait(WithRetry)?$/.test(name)) return undefined;
  const input = streamOf(reading, given);
  const type = typeOfStream(reading, input);
  checkSerializable(reading, second);
  const states: Operation['states'] = (settings) => [
    {
      name: '_async_wait_operator_state_',
      kind: 'operator-list',
      value: streamElements(serializerOf(type, settings)),
      javaType: type.javaType,
    },
  ];
  const operation: Operation = { functions: [second], states, yields: true, refusesKeyedState: true };
  return operatorValue(
    reading,
    transform(reading, [input], 'async wait operator', resultType(reading, call, [type], 1), operation),
  );
}
