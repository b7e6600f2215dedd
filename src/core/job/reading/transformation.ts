import { BYTE_ARRAY } from '../../families/basic/arrays.ts';
import { LIMITS } from '../../io/limits.ts';
import { type Instance, int, nativeOf, string, TRUE, type Value } from '../../java/evaluation/values.ts';
import type { CodeLocation, DeclaredWindows, Fact, Gap } from '../../model/job-declaration.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import type { StateKind } from '../../model/state-schema.ts';
import { KEYS, numberOf } from './api/settings.ts';
import { gapOf } from './flink-objects.ts';
import { type Reading, TYPE } from './reading.ts';
import {
  fixedType,
  type SerializerSettings,
  type TypeInformation,
  unknownType,
  usable,
} from './types/type-information.ts';

// Mirrors Flink's Transformation: what `main()` builds, before it becomes a graph.

/** A state that one of Flink's operators declares. */
export interface BuiltInState {
  readonly name: string;
  readonly kind: StateKind;
  /** For keyed state, the void namespace unless this says otherwise. */
  readonly namespace?: Fact<Snapshot> | undefined;
  readonly mapKey?: Fact<Snapshot> | undefined;
  readonly value?: Fact<Snapshot> | undefined;
  readonly javaType?: string | undefined;
  readonly isLazy?: boolean | undefined;
}

export type Chaining = 'ALWAYS' | 'HEAD' | 'NEVER';

/** What an operator is made of. */
export interface Operation {
  /** The job's functions that it opens. */
  readonly functions?: readonly Value[];
  readonly states?: (settings: SerializerSettings) => readonly BuiltInState[];
  /** The descriptors of its broadcast states. */
  readonly broadcasts?: readonly Value[];
  /** For a window operator: the serializer of its windows, and a trigger of the job's own. */
  readonly window?: { readonly namespace: Fact<Snapshot>; readonly triggers: readonly Value[] };
  readonly windows?: DeclaredWindows | undefined;
  /** The source or the sink that it runs. */
  readonly connector?: Value;
  /** Its functions get a context that refuses keyed state. */
  readonly refusesKeyedState?: boolean;
  /** Its functions take the descriptors of Flink 2's asynchronous state API, and no others. */
  readonly usesAsyncState?: boolean;
  /** Why it may declare more states. */
  readonly gaps?: readonly Gap[];
  readonly isLegacySource?: boolean;
  /** It is not chained behind a legacy source. */
  readonly yields?: boolean;
}

export interface Key {
  readonly type: TypeInformation;
  /** A function, or what Flink's own selector computes. */
  readonly selector: Value | Fact<string>;
  /** The selectors of further inputs, where a join has united them. */
  readonly others?: readonly Key['selector'][];
}

export interface SinkPlan {
  readonly sink: Value;
  readonly writer: Operation;
  readonly commits: boolean;
  /** The methods by which it adds operators of its own. */
  readonly topologies: readonly string[];
  /** A `FileSink`'s. `placeholder`: it was switched off. */
  readonly compaction?: 'on' | 'placeholder' | undefined;
  /** What `CustomSinkOperatorUidHashes` was given by the setter of that name. */
  uidHash(setter: string): Value | undefined;
  /** Why it may expand into other operators. */
  readonly gap?: Gap | undefined;
}

/** The type of the streams within a sink, which no state has. */
export const COMMITTABLE = fixedType('org.apache.flink.streaming.api.connector.sink2.CommittableMessage', BYTE_ARRAY);

export type Shape =
  | { readonly kind: 'source' | 'operator' | 'legacy-sink'; readonly operation: Operation }
  | { readonly kind: 'sink'; readonly plan: SinkPlan }
  /** These become edges. */
  | { readonly kind: 'partition'; readonly isForward: boolean }
  | { readonly kind: 'union' | 'side-output' }
  /** A stream that came from code that is not followed. */
  | { readonly kind: 'unknown'; readonly gap: Gap };

/** The slots of what can still be set on a transformation. */
export type Property =
  | 'name'
  | 'uid'
  | 'hasUid'
  | 'uidHash'
  | 'parallelism'
  | 'maxParallelism'
  | 'group'
  | 'chaining'
  | typeof TYPE
  | 'typeUsed'
  | 'nonParallel';

export interface Transformation {
  readonly id: number;
  readonly shape: Shape;
  readonly environment: Instance;
  readonly inputs: readonly Transformation[];
  /** One for each input that is keyed. */
  readonly keys: readonly Key[];
  readonly properties: Instance;
  /** Whether the environment lists it. The others count only as inputs. */
  readonly isListed: boolean;
  readonly at: CodeLocation | undefined;
}

/** What a `DataStream` or a `DataStreamSink` stands for. */
export class Stream {
  /** Whether any path has called `enableAsyncState`. */
  usesAsyncState = false;

  constructor(
    readonly transformation: Transformation,
    readonly key?: Key | undefined,
    /** For a broadcast stream. */
    readonly descriptors?: readonly Value[] | undefined,
  ) {}
}

export class Environment {
  /** It stands for the cluster's default, so that operators that run with it are known to run alike. */
  constructor(readonly defaultParallelism: Value) {}
}

export const propertyOf = ({ properties }: Transformation, name: Property): Value | undefined =>
  properties.slots.get(name);

export function setProperty(
  { evaluator }: Reading,
  { properties }: Transformation,
  name: Property,
  value: Value,
): void {
  evaluator.heap.set(properties, name, value);
}

/** -1 stands for whatever the environment has when the job is executed. */
export function parallelismOf(environment: Instance): Value {
  return numberOf(environment, KEYS.DEFAULT_PARALLELISM) ?? nativeOf(environment, Environment)!.defaultParallelism;
}

export interface Draft {
  readonly shape: Shape;
  readonly name?: Value | string;
  readonly type?: TypeInformation | undefined;
  readonly inputs?: readonly Stream[];
  readonly keys?: readonly Key[];
  readonly chaining?: Value | Chaining;
}

export function addTransformation(reading: Reading, environment: Instance, draft: Draft): Transformation {
  const { evaluator, transformations } = reading;
  const { shape, name = '', type, inputs = [], chaining = 'ALWAYS' } = draft;
  if (transformations.length >= LIMITS.operators) evaluator.stop(`it builds more than ${LIMITS.operators} operators`);
  if (evaluator.orderDoubt) reading.orderDoubt ??= gapOf('the order of the operators', evaluator.orderDoubt);
  const properties = evaluator.heap.make('', {}, [
    ['name', typeof name === 'string' ? string(name) : name],
    ['chaining', typeof chaining === 'string' ? string(chaining) : chaining],
    ['parallelism', parallelismOf(environment)],
    ['maxParallelism', int(-1)],
    [TYPE, reading.typeValue(type ?? unknownType(reading.gap('the type of a stream is not followed')))],
  ]);
  const isListed = shape.kind === 'operator' || shape.kind === 'sink' || shape.kind === 'legacy-sink';
  const keys = draft.keys ?? inputs.flatMap(({ key }) => key ?? []);
  const id = transformations.length;
  const made = {
    id,
    shape,
    environment,
    inputs: inputs.map((input) => input.transformation),
    keys,
    properties,
    isListed,
    at: reading.at,
  };
  transformations.push(made);
  // A mark, by which it is known at `execute` whether every path has made it.
  evaluator.heap.set(environment, id, TRUE);
  return made;
}

/** Mirrors Transformation.getOutputType. */
export function typeOfStream(reading: Reading, { transformation }: Stream): TypeInformation {
  const type = usable(reading.typeOf(propertyOf(transformation, TYPE)));
  setProperty(reading, transformation, 'typeUsed', TRUE);
  return type;
}

const PACKAGE = 'org.apache.flink.streaming.api.datastream';

export function streamValue({ evaluator }: Reading, className: string, stream: Stream): Instance {
  return evaluator.heap.make(`${PACKAGE}.${className}`, { native: stream });
}

/** Adds an operator on these inputs. */
export function transform(
  reading: Reading,
  inputs: readonly Stream[],
  name: Value | string,
  type: TypeInformation,
  operation: Operation,
  more: Partial<Draft> = {},
): Stream {
  for (const input of inputs) typeOfStream(reading, input);
  const usesAsyncState = inputs.some((input) => input.usesAsyncState);
  const draft: Draft = {
    shape: { kind: 'operator', operation: { ...operation, usesAsyncState } },
    name,
    type,
    inputs,
    ...more,
  };
  return new Stream(addTransformation(reading, inputs[0]!.transformation.environment, draft));
}

export function partitioned(reading: Reading, input: Stream, isForward = false): Transformation {
  const draft: Draft = { shape: { kind: 'partition', isForward }, type: typeOfStream(reading, input), inputs: [input] };
  const made = addTransformation(reading, input.transformation.environment, draft);
  setProperty(reading, made, 'parallelism', propertyOf(input.transformation, 'parallelism')!);
  return made;
}

export function forceNonParallel(reading: Reading, { transformation }: Stream): void {
  for (const name of ['parallelism', 'maxParallelism'] as const) setProperty(reading, transformation, name, int(1));
  setProperty(reading, transformation, 'nonParallel', TRUE);
}
