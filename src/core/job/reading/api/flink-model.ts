import type { Member } from '../../../java/evaluation/constant-pool.ts';
import type { Model } from '../../../java/evaluation/evaluator.ts';
import { anyOf, causeOf, referencesIn } from '../../../java/evaluation/joins.ts';
import { erasedName, Lambda, MESSAGE } from '../../../java/evaluation/objects.ts';
import type { Call } from '../../../java/evaluation/runtime.ts';
import { type Instance, nativeOf, NULL, string, type Unknown, type Value } from '../../../java/evaluation/values.ts';
import { shortName } from '../../../java/type-text.ts';
import { argumentOf, FlinkThrows, flinkConstant, gapOf, isFlinkClass, recorded, simpleName } from '../flink-objects.ts';
import { chosenStream } from '../presence.ts';
import { type Reading, TYPE, TypeObject } from '../reading.ts';
import { Environment, setProperty, Stream, streamValue } from '../transformation.ts';
import { outputCall } from '../types/custom-snapshot.ts';
import { versionText } from '../types/extraction.ts';
import { producedType } from './connectors.ts';
import { configCall, ENVIRONMENT_CLASS, environmentCall, environmentFactory, execute } from './environment-api.ts';
import { CONFIGURATION, optionField, parameterCall } from './parameters.ts';
import { ENVIRONMENT, loseSettings } from './settings.ts';
import { accessCall, descriptorCall, inheritedCall, isDescriptor, StateAccess, TTL_CONFIG } from './state-api.ts';
import { Connected, connectedCall, streamCall, streamOf, streamUtility } from './stream-api.ts';
import { typeCall, typeField } from './type-api.ts';
import { addTrigger, patternCall, Staged, stagedCall, stagingCall } from './window-api.ts';

const STREAM_CLASS =
  /\.datastream\.(DataStream(Source|Sink)?|SingleOutputStreamOperator|KeyedStream|SideOutputDataStream)$/;
const STAGED_CLASS =
  /\.datastream\.((All)?WindowedStream|(Broadcast)?ConnectedStreams?|(Joined|CoGrouped)Streams.*|KeyedStream\$.*)$|\.cep\.PatternStream$/;
/** The methods that add something behind a stream, and leave the stream itself as it is. */
const ADDS_BEHIND =
  /^(keyBy|map|flatMap|filter|process|transform|union|connect|join|coGroup|\w*[wW]indowAll|assignTimestampsAndWatermarks|broadcast|shuffle|rebalance|rescale|print|addSink|sinkTo)$/;
/** What the model of the JDK answers for any object. */
const OF_OBJECT = /^(getClass\(\)|toString\(\)|hashCode\(\)|name\(\)|equals\(Ljava\/lang\/Object;\))/;
const ONLY_IN_FLINK_1 = new RegExp(
  [
    /\.(functions\.(source\.\w*SourceFunction|sink\.\w*SinkFunction)|(windowing|common)\.time\.Time)\b/,
    /\.(api\.java\.utils\.\w*ParameterTool|restartstrategy\.\w+)\b/,
    /\.(StreamExecutionEnvironment|ExecutionConfig)#(register\w*Type\w*|addDefaultKryoSerializer|setStateBackend|readTextFile|\w+able(GenericTypes|ForceKryo|ForceAvro))\b/,
    /\.\w+#(keyBy(?=\(\[)|timeWindow(All)?\b)/,
    /\.(Joined|CoGrouped)Streams\$WithWindow#apply(?=.*\.DataStream;$)/,
  ]
    .map(({ source }) => source)
    .join('|'),
);
const ONLY_IN_FLINK_2 =
  /\.(functions\.(source|sink)\.legacy\.\w+|flink\.util\.\w*ParameterTool|\w+Streams\$WithWindow#apply(?=.*Operator;$))\b/;

const carriesJob = ({ native }: Instance): boolean =>
  [Stream, Connected, Staged, Environment, StateAccess].some((model) => native instanceof model);

/** Stands in for all of Flink's classes, whether or not the jar has them. */
export class FlinkModel implements Model {
  /** Flink's own code adds operators, but leaves the job's settings and the operators before it alone. */
  private isHandedToFlink = false;

  constructor(private readonly reading: Reading) {}

  invoke(call: Call): Value | undefined {
    const { reading } = this;
    const { evaluator } = reading;
    if (
      !isFlinkClass(call.owner) ||
      /\.shaded\.|\.util\.(Preconditions|StringUtils)$|(Exception|Error)$/.test(call.owner)
    )
      return undefined;
    this.checkVersion(call);
    try {
      return (
        this.modelled(call) ??
        (call.target && OF_OBJECT.test(call.name + call.descriptor) ? undefined : this.unmodelled(call))
      );
    } catch (error) {
      if (!(error instanceof FlinkThrows)) throw error;
      const { exception, message } = error;
      const thrown = evaluator.heap.make(exception, {}, [[MESSAGE, string(message)]]);
      reading.failures.set(thrown, { exception, message, at: reading.at });
      return evaluator.throwValue(thrown);
    }
  }

  standIn({ owner, name }: Call, target: Unknown): Instance | undefined {
    const stream = STREAM_CLASS.test(owner) && ADDS_BEHIND.test(name) ? chosenStream(this.reading, target) : undefined;
    return stream && streamValue(this.reading, 'DataStream', stream);
  }

  private checkVersion({ owner, name, descriptor }: Call): void {
    const { reading } = this;
    const [found] =
      (reading.flink.major === 1 ? ONLY_IN_FLINK_2 : ONLY_IN_FLINK_1).exec(
        `${owner}#${name}${descriptor.replaceAll('/', '.')}`,
      ) ?? [];
    if (found)
      reading.addGap({
        reason: `the job is built for another Flink: ${versionText(reading.flink)} has no such ${simpleName(found).replace('#', '.')}`,
        at: reading.at,
      });
  }

  private modelled(call: Call): Value | undefined {
    const { reading } = this;
    const { evaluator, operator } = reading;
    const { owner, name, target, args } = call;
    const holder = simpleName(owner);
    if (!target) {
      if (owner === ENVIRONMENT_CLASS && !operator) return environmentFactory(reading, call);
      if (/^(AsyncDataStream|DataStreamUtils|StandardSinkTopologies)$/.test(holder))
        return streamUtility(reading, call);
      if (holder === 'CEP') return patternCall(reading, call);
      if (name === 'valueOf' && args[0]?.kind === 'string' && erasedName(call.returns) === owner)
        return flinkConstant(evaluator, owner, args[0].text);
    }
    if (target && STREAM_CLASS.test(owner) && name !== '<init>' && !OF_OBJECT.test(name + call.descriptor)) {
      const stream = streamOf(reading, target);
      return streamCall(reading, stream, call) ?? stagingCall(reading, stream, call);
    }
    if (
      target &&
      !nativeOf(target, Environment) &&
      holder.endsWith('ExecutionEnvironment') &&
      name.startsWith('execute')
    )
      return execute(reading, target);
    if (target?.kind === 'object') {
      const { native } = target;
      const environment = target.slots.get(ENVIRONMENT);
      if (native instanceof Environment) return environmentCall(reading, target, call);
      if (native instanceof Connected) return connectedCall(reading, native, call);
      if (native instanceof Staged) return stagedCall(reading, target, native, call);
      if (native instanceof StateAccess) return operator && accessCall(reading, operator, native, call);
      if (environment?.kind === 'object') return configCall(reading, environment, call);
      if (name === '<init>' && /^(ExecutionConfig|SerializerConfigImpl)$/.test(holder) && args.length === 0)
        return (target.slots.set(ENVIRONMENT, evaluator.heap.make('')), NULL);
      const produced =
        name === 'getProducedType' &&
        !evaluator.classes.method(target.className, name, call.descriptor).found &&
        producedType(reading, target);
      if (produced) return reading.typeValue(produced);
      // A trigger of the job's own may pass its work on to one of Flink's.
      if (
        operator?.operation.window &&
        holder.endsWith('Trigger') &&
        holder !== 'Trigger' &&
        argumentOf(call, /^Trigger\$/)
      ) {
        const windowing = { ...operator.operation.window, states: [], triggers: [], gaps: operator.gaps };
        addTrigger(reading, target, windowing);
        for (const state of windowing.states) operator.add(state, reading.at);
        return windowing.triggers.length === 0 ? evaluator.resultOf(call) : undefined;
      }
    }
    return (
      outputCall(evaluator, call) ??
      typeCall(reading, call) ??
      descriptorCall(reading, call) ??
      parameterCall(reading, call) ??
      inheritedCall(reading, call)
    );
  }

  /** A call that has no model is harmless, unless it is handed something through which operators or states are added. */
  private unmodelled(call: Call): Value {
    const { reading } = this;
    const { evaluator, operator } = reading;
    const { owner, name, target, args } = call;
    const cause = evaluator.unknown(`it is handed to ${shortName(owner)}.${name}(…), which is not followed`);
    const handed = [...evaluator.reachable([target, ...args], (_, key) => key === 'items')];
    const isAdapter = /ContextAdapters$|InitializationContext$|\.metrics\./.test(owner);
    this.isHandedToFlink = true;
    try {
      evaluator.escape(isAdapter ? [] : handed.filter(carriesJob), cause);
    } finally {
      this.isHandedToFlink = false;
    }
    if (operator && !isAdapter)
      evaluator.escape(
        handed.filter(({ native }) => native instanceof Lambda),
        cause,
      );
    if (target?.kind === 'unknown') {
      // It may be an object of the job's own, or a descriptor or a configuration that is changed.
      evaluator.escape(/^(get|is|has)/.test(name) ? [] : referencesIn(target), causeOf(target));
      const descriptor = argumentOf(call, /StateDescriptor$/);
      if (operator && descriptor) reading.addGap(gapOf('what a state is declared through', target));
      else if (!operator && (STAGED_CLASS.test(owner) || owner.endsWith('.StreamExecutionEnvironment')))
        reading.addGap(gapOf('a part of the job', target));
    }
    if (/\.table\.api\.(\w+\.)*\w*(TableEnvironment|StatementSet)$/.test(owner))
      reading.addGap(reading.gap('it uses the Table API or SQL, which only Flink can plan'));
    const result = recorded(evaluator, call);
    // Such as `ExceptionUtils.rethrow`, or a method that gives back what it was handed.
    return result.kind === 'unknown' && erasedName(call.returns) === 'java.lang.Object' && !target
      ? anyOf([...args, undefined], result)
      : result;
  }

  staticField(field: Member): Value | undefined {
    const { owner, name, descriptor } = field;
    if (!isFlinkClass(owner)) return undefined;
    const isOwnConstant = descriptor === `L${owner.replaceAll('.', '/')};`;
    return (
      typeField(this.reading, field) ??
      optionField(this.reading, field) ??
      (isOwnConstant ? flinkConstant(this.reading.evaluator, owner, name) : undefined)
    );
  }

  escaped(object: Instance, cause: Unknown): boolean {
    const { reading } = this;
    const { evaluator, operator } = reading;
    const { native, slots, className } = object;
    const environment = native instanceof Environment ? object : slots.get(ENVIRONMENT);
    if (operator) {
      const isRich =
        evaluator.classes.find(className) &&
        [...reading.flinkSupertypes(object)].some((name) => /Rich|Process\w*Function|StreamOperator/.test(name));
      const mayDeclare =
        native instanceof StateAccess && (native.through === 'operator' || native.through === 'initialization');
      if (mayDeclare || (operator.key && (isRich || native instanceof StateAccess)))
        reading.addGap(gapOf('what is declared through a context', cause));
    } else if (carriesJob(object)) {
      reading.addGap(
        gapOf(native instanceof Environment ? 'what is added to the environment' : 'what is added to a stream', cause),
      );
    }
    if (!operator && !this.isHandedToFlink) {
      if (environment?.kind === 'object') loseSettings(reading, environment, cause);
      const mayBeSet =
        native instanceof Stream && /\.(SingleOutputStreamOperator|DataStreamSource|DataStreamSink)$/.test(className);
      if (mayBeSet)
        for (const property of [
          'uid',
          'hasUid',
          'uidHash',
          'parallelism',
          'maxParallelism',
          'chaining',
          'group',
        ] as const)
          setProperty(reading, native.transformation, property, { ...cause });
    }
    if (isDescriptor(object)) evaluator.heap.set(object, TTL_CONFIG, cause);
    if (className === CONFIGURATION) loseSettings(reading, object, cause);
    const isImmutable = native instanceof TypeObject || slots.has(TYPE) || className.endsWith('ParameterTool');
    return carriesJob(object) || isImmutable;
  }
}
