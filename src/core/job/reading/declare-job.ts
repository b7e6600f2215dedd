import { InputError } from '../../io/errors.ts';
import { LIMITS } from '../../io/limits.ts';
import { Stopped } from '../../java/evaluation/evaluator.ts';
import { join } from '../../java/evaluation/joins.ts';
import { MESSAGE, Thrown } from '../../java/evaluation/objects.ts';
import { Platform } from '../../java/evaluation/platform/platform.ts';
import { STRING_TYPE } from '../../java/evaluation/platform/text.ts';
import { type Instance, items, nativeOf, string, textOf, wholeNumber } from '../../java/evaluation/values.ts';
import type { ClassLibrary } from '../../java/model.ts';
import { shortName } from '../../java/type-text.ts';
import {
  type DeclaredOperator,
  type Fact,
  type Gap,
  type JobDeclaration,
  type JobLaunch,
  known,
  unknown,
} from '../../model/job-declaration.ts';
import { FlinkModel } from './api/flink-model.ts';
import { KEYS, modeOf, serializerSettings, settingOf } from './api/settings.ts';
import { FlinkThrows, gapOf, illegalState } from './flink-objects.ts';
import { MAIN_DESCRIPTOR } from './main-class.ts';
import { statesOf, stepsLeft } from './operator-states.ts';
import { submitted } from './presence.ts';
import { Reading, TYPE } from './reading.ts';
import { type Node, StreamGraph } from './stream-graph.ts';
import { Environment, propertyOf, type Transformation } from './transformation.ts';
import type { FlinkVersion } from './types/extraction.ts';
import { serializerOf, usable } from './types/type-information.ts';

type Outcome = Omit<JobDeclaration, 'mainClass'>;

/** Why no path of `main()` reaches `execute`. */
function withoutExecution(reading: Reading, hasReturned: boolean): Outcome {
  const { evaluator, failures, gaps, launch } = reading;
  const thrown = evaluator.raised.map(({ exception }) => exception).filter((exception) => exception.kind === 'object');
  const [failure] = failures.values();
  // A job that catches what Flink throws, and then ends, submits nothing either.
  const isSure = gaps.length === 0 && failures.size === 1 && !thrown.some((each) => nativeOf(each, Thrown)?.byJvm);
  if (failure && isSure) return { operators: [], gaps: [], failure };
  if (gaps.length > 0) return { operators: [], gaps };
  if (reading.localEnvironment) return { operators: [], gaps: [reading.localEnvironment] };
  const last = thrown.at(-1);
  const message = textOf(last?.slots.get(MESSAGE));
  const ending =
    last && !hasReturned ? `throws ${last.className}${message ? ` (${message})` : ''}` : 'ends, or never stops,';
  const cause = evaluator.skippedCall;
  if (cause) return { operators: [], gaps: [gapOf('where main() executes a job', cause)] };
  const needs = launch.args.length === 0 || last ? 'arguments' : 'flink-lib';
  return {
    operators: [],
    gaps: [{ reason: `main() ${ending} before it executes a job`, at: nativeOf(last, Thrown)?.at, needs }],
  };
}

/** Adds the gaps that are about the job as a whole. */
function checkWhole(reading: Reading, environment: Instance, transformations: readonly Transformation[]): void {
  const { evaluator } = reading;
  if (transformations.some(({ inputs }) => inputs.some((input) => input.environment !== environment)))
    reading.addGap({ reason: 'the job joins streams of several environments', needs: 'flink-lib' });
  const { skippedCall } = evaluator;
  if (
    skippedCall &&
    [...evaluator.reachable(evaluator.staticHolders)].some(({ native }) => native instanceof Environment)
  )
    reading.addGap(gapOf('what is added to the environment', skippedCall));
  for (const { message, at } of reading.failures.values())
    reading.addGap({ reason: `main() may throw: ${message}`, at, needs: 'flink-lib' });
  if (modeOf(environment) !== 'STREAMING')
    reading.addGap({
      ...gapOf('whether the job runs in streaming mode', settingOf(environment, KEYS.RUNTIME_MODE)),
      needs: 'settings',
    });
}

function parallelismOf(environment: Instance, { parallelism }: Node): Fact<number> {
  const overrides = settingOf(environment, KEYS.PARALLELISM_OVERRIDES);
  const number = overrides ? undefined : wholeNumber(parallelism);
  return number === undefined ? unknown(gapOf('the parallelism', overrides ?? parallelism)) : known(number);
}

/** A task manager may or may not share with `main()` the static fields, and the objects that they started with. */
function doubtStatics(reading: Reading): void {
  const { evaluator } = reading;
  for (const [object, slots] of evaluator.heap.changesToKept()) {
    if (object.native instanceof Environment || object.className === '') continue;
    const cause = evaluator.ambient(
      `main() changes a static ${shortName(object.className)} or its fields, which a task manager need not see`,
    );
    for (const [key, before] of slots) evaluator.heap.set(object, key, join(before, object.slots.get(key), cause));
  }
  reading.factoryDoubt ??= reading.staticFactory;
}

function operatorsOf(reading: Reading, environment: Instance): DeclaredOperator[] {
  const { evaluator } = reading;
  const { heap } = evaluator;
  const { transformations, doubts } = submitted(reading, environment);
  [reading.presenceDoubt] = [...doubts.values(), ...reading.choices.values()];
  checkWhole(reading, environment, transformations);
  const graph = new StreamGraph(environment, transformations, doubts, reading.choices);
  const settings = serializerSettings(reading, environment);
  for (const gap of graph.gaps) reading.addGap(gap);
  if (graph.nodes.length === 0 && reading.gaps.length === 0) {
    if (!evaluator.skippedCall) throw illegalState('The job has no operators.');
    reading.addGap(gapOf('what is added to the environment', evaluator.skippedCall));
  }
  const ids = graph.ids(reading.gaps[0] ?? reading.orderDoubt ?? [...reading.choices.values()][0]);
  // Flink makes a serializer for every stream and key, which fails for a generic type where those are disabled.
  const keyTypes = graph.nodes.map(({ transformation, keys }) => {
    const { allowsGenericTypes } = settings;
    for (const stream of [transformation, ...transformation.inputs]) {
      const records = serializerOf(usable(reading.typeOf(propertyOf(stream, TYPE))), settings);
      if (!records.known && !(allowsGenericTypes.known && allowsGenericTypes.value))
        reading.addGap({
          ...records,
          reason: `a stream may have a generic type, which may be disabled: ${records.reason}`,
        });
    }
    return keys[0] && serializerOf(keys.at(-1)!.type, settings);
  });
  doubtStatics(reading);
  const { version } = heap;
  const places = new Map(graph.nodes.map((node, place) => [node, place]));
  return graph.nodes.map((node, place) => {
    const { transformation, uid, uidHash, name, inputs } = node;
    const { at } = transformation;
    const located = <T>(fact: Fact<T>): Fact<T> => (fact.known ? fact : { ...fact, at: fact.at ?? at });
    const id = uidHash && uidHash.kind !== 'string' ? unknown(gapOf('the uid hash', uidHash)) : ids.get(node)!;
    const keyType = keyTypes[place];
    heap.moveTo(version);
    const { failure, ...declared } = statesOf(reading, node, settings, keyType && located(keyType));
    const doubt = doubts.get(transformation);
    const [parallelism, max] = [parallelismOf(environment, node), graph.maxParallelismOf(node)];
    const isAboveMax = parallelism.known && max.known && parallelism.value > (max.value ?? Number.POSITIVE_INFINITY);
    // What would fail the job is no sure failure in an operator that the job may be without.
    if (doubt && (failure || isAboveMax)) reading.gaps.push(doubt);
    return {
      id: located(id),
      uid: textOf(uid),
      uidHash: doubt ? undefined : textOf(uidHash)?.toLowerCase(),
      name,
      inputs: inputs.map(({ from }) => places.get(from)!),
      parallelism: located(doubt && isAboveMax ? unknown(doubt) : parallelism),
      maxParallelism: located(max),
      ...declared,
      failure: doubt ? undefined : failure,
      at,
    };
  });
}

function executed(reading: Reading): Outcome {
  const { evaluator, executions } = reading;
  const [{ environment, version }, ...others] = executions as [(typeof executions)[number]];
  const several = evaluator.unknown('main() executes a job in several places, depending on what is not known');
  if (!nativeOf(environment, Environment) || executions.some((each) => each.environment !== environment))
    return { operators: [], gaps: [gapOf('the environment', environment.kind === 'unknown' ? environment : several)] };
  evaluator.heap.moveTo(version);
  for (const other of others as typeof executions) evaluator.heap.merge(other.version, several);
  try {
    return { operators: operatorsOf(reading, environment as Instance), gaps: reading.gaps };
  } catch (error) {
    if (!(error instanceof FlinkThrows)) throw error;
    const { exception, message } = error;
    // With a gap, the part that is not known may be what makes it right.
    if (reading.gaps.length === 0 && !reading.presenceDoubt)
      return { operators: [], gaps: [], failure: { exception, message } };
    return { operators: [], gaps: [...reading.gaps, { reason: `main() may throw: ${message}`, needs: 'flink-lib' }] };
  }
}

/** Follows `main()` up to `execute`, and then each operator. */
export function declareJob(
  library: ClassLibrary,
  mainClass: string,
  launch: JobLaunch,
  flink: FlinkVersion,
): JobDeclaration {
  const reading = new Reading(library, mainClass, launch, flink);
  const { evaluator } = reading;
  evaluator.models.push(new FlinkModel(reading), new Platform(evaluator));
  const { found: main } = evaluator.classes.method(mainClass, 'main', MAIN_DESCRIPTOR);
  if (!main?.isStatic) throw new InputError(`${mainClass} has no static method main(String[]).`);
  const outcome = evaluator.attempt(LIMITS.jobSteps, () => {
    const returned = evaluator.attempt(stepsLeft(reading), () =>
      evaluator.unlessDeadEnd(() => {
        evaluator.initialise(main.owner);
        return evaluator.run(main, [evaluator.arrayOf(STRING_TYPE, items(launch.args.map(string)))]);
      }),
    );
    if (returned instanceof Stopped) return returned;
    return reading.executions.length > 0 ? executed(reading) : withoutExecution(reading, returned !== undefined);
  });
  const stopped = (cause: Stopped['cause']): Gap[] => [gapOf('what main() builds', cause)];
  return { mainClass, ...(outcome instanceof Stopped ? { operators: [], gaps: stopped(outcome.cause) } : outcome) };
}
