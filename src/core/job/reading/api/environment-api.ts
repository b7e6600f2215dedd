import { DEAD_END } from '../../../java/evaluation/control-flow.ts';
import { firstItem } from '../../../java/evaluation/joins.ts';
import { iterated } from '../../../java/evaluation/platform/collections.ts';
import type { Call } from '../../../java/evaluation/runtime.ts';
import { type Instance, int, NULL, string, TRUE, type Value } from '../../../java/evaluation/values.ts';
import { known } from '../../../model/job-declaration.ts';
import { JAVA } from '../../../families/operators/java.ts';
import { INT, LONG } from '../../../families/basic/primitives.ts';
import { rawList } from '../built-in-states.ts';
import { argumentOf, parameterName, recorded } from '../flink-objects.ts';
import type { Reading } from '../reading.ts';
import {
  addTransformation,
  type BuiltInState,
  Environment,
  forceNonParallel,
  type Operation,
  parallelismOf,
  setProperty,
  Stream,
  streamValue,
  transform,
} from '../transformation.ts';
import { typeArgument } from '../types/function-types.ts';
import type { TypeInformation } from '../types/type-information.ts';
import { isParallelSource, producedType } from './connectors.ts';
import { CONFIGURATION } from './parameters.ts';
import {
  changeSetting,
  configure,
  ENVIRONMENT,
  JOB_PARAMETERS,
  KEYS,
  loseSettings,
  numberOf,
  setSetting,
  settingsOf,
} from './settings.ts';
import { typeOfValue } from './type-api.ts';

// `StreamExecutionEnvironment`: its settings, its sources, and `execute`.

export const ENVIRONMENT_CLASS = 'org.apache.flink.streaming.api.environment.StreamExecutionEnvironment';
/** Its methods that have no bearing on operators or states. */
const HARMLESS =
  /^(enable(Checkpointing|ChangelogStateBackend)|set(StateBackend|RestartStrategy|BufferTimeout|DefaultSavepointDirectory|NumberOfExecutionRetries)|register(CachedFile|JobListener|SlotSharingGroup)|clearJobListeners|getExecutionPlan|toString|close|(get|is)(?!StreamGraph|Transformations)\w+)$/;
export const TIME_CHARACTERISTIC = 'time characteristic';

export function newEnvironment(reading: Reading, configuration?: Value): Instance {
  const { evaluator, launch } = reading;
  const reason = "the job leaves it to the cluster's parallelism.default";
  const made = evaluator.heap.make(ENVIRONMENT_CLASS, {
    native: new Environment({ kind: 'unknown', reason, needs: 'settings' }),
  });
  const cluster = evaluator.heap.make(CONFIGURATION);
  for (const [key, value] of Object.entries(launch.settings)) setSetting(reading, cluster, key, string(value));
  configure(reading, made, cluster);
  if (configuration) configure(reading, made, configuration);
  return made;
}

export function environmentFactory(reading: Reading, call: Call): Value | undefined {
  const { name, args } = call;
  if (!/^(getExecution|createLocal)Environment(WithWebUI)?$/.test(name)) return undefined;
  if (name === 'getExecutionEnvironment') return newEnvironment(reading, args[0]);
  // Jobs choose this for an IDE. `flink run` refuses it, so this path is not the one that restores.
  reading.localEnvironment ??= {
    reason: 'main() makes a local environment, which `flink run` refuses',
    at: reading.at,
    needs: 'arguments',
  };
  throw DEAD_END;
}

export const configValue = ({ evaluator }: Reading, environment: Value, name = 'ExecutionConfig'): Instance =>
  evaluator.heap.make(`org.apache.flink.api.common.${name}`, {}, [[ENVIRONMENT, environment]]);

/** A call on an `ExecutionConfig` or a `SerializerConfig`. */
export function configCall(reading: Reading, environment: Instance, call: Call): Value | undefined {
  const { name, target } = call;
  if (changeSetting(reading, environment, call)) return target;
  if (name === 'getSerializerConfig') return configValue(reading, environment, 'serialization.SerializerConfigImpl');
  if (name === 'getParallelism') return parallelismOf(environment);
  if (name === 'getMaxParallelism') return numberOf(environment, KEYS.MAX_PARALLELISM) ?? int(-1);
  if (name === 'getGlobalJobParameters') return environment.slots.get(JOB_PARAMETERS);
  // These give the very collections that Flink reads.
  if (/^get(Registered|DefaultKryo)/.test(name) && !reading.operator)
    loseSettings(reading, environment, reading.evaluator.resultOf(call));
  return undefined;
}

const SOURCE: Operation = { states: () => [rawList('SourceReaderState')] };
const legacy = (...states: BuiltInState[]): Operation => ({ isLegacySource: true, states: () => states });

function sourceOf(reading: Reading, environment: Instance, call: Call): Stream | undefined {
  const { evaluator, extraction } = reading;
  const { name, args } = call;
  const [first = NULL] = args;
  const given = argumentOf(call, /^(TypeInformation|Class)$/);
  const stated = given && given.kind !== 'null' ? reading.typeOf(given) : undefined;
  const add = (label: Value | string, type: TypeInformation, operation: Operation, parallelism?: Value): Stream => {
    const made = addTransformation(reading, environment, {
      shape: { kind: 'source', operation },
      name: label,
      type,
      chaining: 'HEAD',
    });
    if (parallelism) setProperty(reading, made, 'parallelism', parallelism);
    if (parallelism?.kind === 'primitive' && operation.isLegacySource) setProperty(reading, made, 'nonParallel', TRUE);
    return new Stream(made);
  };
  switch (name) {
    case 'fromSource':
      return add(args[2]!, stated ?? producedType(reading, first) ?? typeArgument(reading, first, 'Source'), {
        ...SOURCE,
        connector: first,
      });
    case 'fromSequence':
      return add('Sequence Source', extraction.ofClass('long'), {
        ...SOURCE,
        connector: evaluator.heap.make('org.apache.flink.api.connector.source.lib.NumberSequenceSource'),
      });
    case 'generateSequence': {
      const state: BuiltInState = { name: 'stateful-sequence-source-state', kind: 'operator-list', value: known(LONG) };
      return add('Sequence Source (Deprecated)', extraction.ofClass('long'), legacy(state));
    }
    case 'socketTextStream':
      return add('Socket Stream', extraction.ofClass('java.lang.String'), legacy(), int(1));
    case 'addSource': {
      const type = stated ?? producedType(reading, first) ?? typeArgument(reading, first, 'SourceFunction');
      const isParallel = isParallelSource(reading, first);
      const parallelism = isParallel
        ? undefined
        : isParallel === false
          ? int(1)
          : evaluator.unknown('the source may not be parallel');
      return add(
        argumentOf(call, /^String$/) ?? 'Custom Source',
        type,
        { isLegacySource: true, functions: [first] },
        parallelism,
      );
    }
    case 'fromData':
    case 'fromElements':
    case 'fromCollection': {
      const { contents } = iterated(
        evaluator,
        args.find((arg) => arg !== given),
      );
      const type = stated ?? typeOfValue(reading, firstItem(contents) ?? contents);
      const state: BuiltInState = { name: 'from-elements-state', kind: 'operator-list', value: known(INT) };
      const operation = name === 'fromData' ? SOURCE : parameterName(call, 0) === 'Iterator' ? legacy() : legacy(state);
      return add('Collection Source', type, operation, int(1));
    }
    case 'readTextFile': {
      const type = extraction.ofClass('java.lang.String');
      const monitor = add(
        'Custom File Source',
        type,
        legacy({ name: 'file-monitoring-state', kind: 'operator-list', value: known(LONG) }),
      );
      forceNonParallel(reading, monitor);
      const states = (): BuiltInState[] => [{ name: 'splits', kind: 'operator-list', value: known(JAVA) }];
      return transform(
        reading,
        [monitor],
        'Split Reader: Custom File Source',
        type,
        { states, yields: true },
        { chaining: 'HEAD' },
      );
    }
    default:
      return undefined;
  }
}

/** The job is what the environment holds now. What `main()` does later is not looked at. */
export function execute(reading: Reading, environment: Value): never {
  reading.executions.push({ environment, version: reading.evaluator.heap.version });
  throw DEAD_END;
}

export function environmentCall(reading: Reading, environment: Instance, call: Call): Value | undefined {
  const { evaluator } = reading;
  const { name, args } = call;
  if (name === 'execute' || name === 'executeAsync') return execute(reading, environment);
  if (name === 'getConfig') return configValue(reading, environment);
  if (name === 'clean') return args[0];
  if (name === 'setStreamTimeCharacteristic')
    return (evaluator.heap.set(environment, TIME_CHARACTERISTIC, args[0]), NULL);
  if (name === 'getConfiguration') {
    // The cluster may have any setting that was not given.
    const view = evaluator.heap.make(CONFIGURATION);
    loseSettings(reading, view, evaluator.unknown('it reads a setting of the cluster that is not given', 'settings'));
    for (const [key, value] of settingsOf(environment).entries) setSetting(reading, view, key, value);
    return view;
  }
  const source = sourceOf(reading, environment, call);
  if (source) return streamValue(reading, 'DataStreamSource', source);
  const result = configCall(reading, environment, call);
  if (result || !HARMLESS.test(name)) return result;
  return call.descriptor.endsWith('/StreamExecutionEnvironment;') ? environment : recorded(evaluator, call);
}
