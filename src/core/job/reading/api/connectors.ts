import { firstUnknown } from '../../../java/evaluation/joins.ts';
import { elementsOf } from '../../../java/evaluation/platform/collections.ts';
import { textOf, type Value } from '../../../java/evaluation/values.ts';
import { shortName } from '../../../java/type-text.ts';
import { type Gap, known } from '../../../model/job-declaration.ts';
import { JAVA } from '../../../families/operators/java.ts';
import { KAFKA_CONTEXT, KAFKA_ID_HINT, KAFKA_TRANSACTION } from '../../../families/operators/kafka-producer.ts';
import { TWO_PHASE_COMMIT_FAMILIES } from '../../../families/operators/two-phase-commit.ts';
import { BOOLEAN, LONG } from '../../../families/basic/primitives.ts';
import { TUPLE } from '../../../families/basic/tuple.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../../model/snapshot.ts';
import { COMMITTER_STATE, rawList, TUPLE_2 } from '../built-in-states.ts';
import { calledWith, gapOf, isFlinkClass, simpleName, whenKnown } from '../flink-objects.ts';
import type { Reading } from '../reading.ts';
import type { BuiltInState, SinkPlan } from '../transformation.ts';
import { typeArgument } from '../types/function-types.ts';
import {
  type TypeInformation,
  kryoSnapshot,
  type SerializerSettings,
  serializerOf,
  unknownType,
} from '../types/type-information.ts';

// What is known of sources and sinks: the type that they give, the states that they declare, and how a sink expands.

const FIXED_TYPES: readonly (readonly [RegExp, string])[] = [
  [/^(SimpleStringSchema|TextLineInputFormat|TextInputFormat|SocketTextStreamFunction)$/, 'java.lang.String'],
  [/^NumberSequenceSource$/, 'java.lang.Long'],
];

/** Classes whose constructor or builder is given the type, or a part that has it, and that argument's place. */
const TYPE_GIVERS: readonly (readonly [RegExp, string, number])[] = [
  [/^DataGeneratorSource$/, '<init>', -1],
  [/^(Json|Abstract)DeserializationSchema$|^TypeInformationSerializationSchema$/, '<init>', 0],
  [/^FlinkKafkaConsumer$/, '<init>', 1],
  [/^RMQSource$/, '<init>', -1],
  [/Source$/, 'setValueOnlyDeserializer', 0],
  [/Source$/, 'setDeserializer', 0],
  [/Source$/, 'setDeserializationSchema', 0],
  [/Source$/, 'deserializer', 0],
  [/^FileSource$/, 'forRecordStreamFormat', 0],
  [/^KafkaRecordDeserializationSchema$/, 'valueOnly', 0],
  [/^KafkaRecordDeserializationSchema$/, 'of', 0],
  [/AvroDeserializationSchema$/, 'forSpecific', 0],
  [/^CsvReaderFormat$/, 'forPojo', 0],
  [/^CsvReaderFormat$/, 'forSchema', -1],
];

/** What `getProducedType` gives for a source, a format or a deserialization schema. */
export function producedType(reading: Reading, object: Value): TypeInformation | undefined {
  const { evaluator, extraction } = reading;
  if (object.kind !== 'object') return reading.located(unknownType(gapOf('the type of the source', object)));
  const own = evaluator.callMethod(object, 'getProducedType', []);
  if (own) return reading.typeOf(own);
  const base = reading.baseOf(object);
  const fixed = FIXED_TYPES.find(([pattern]) => pattern.test(base));
  if (fixed) return extraction.ofClass(fixed[1]);
  const [given] = TYPE_GIVERS.flatMap(
    ([pattern, method, place]) => (pattern.test(base) && calledWith(object, method)?.at(place)) || [],
  );
  if (!given) return base === 'AbstractDeserializationSchema' ? typeArgument(reading, object, base) : undefined;
  // A class given to a Kafka source is that of a deserializer, and not that of the records.
  const isType =
    /^(Class|TypeInformation|TypeHint|\w+TypeInfo)$/.test(reading.baseOf(given)) && !base.startsWith('Kafka');
  return isType ? reading.typeOf(given) : producedType(reading, given);
}

/** Flink's base classes for functions, which declare nothing. */
const PLAIN_BASE = /^((Abstract)?Rich\w*(Function|Condition)|\w*Process\w*Function|Trigger)$/;
const STATELESS =
  /^(PrintSinkFunction|DiscardingSink|SocketClientSink|SocketTextStreamFunction|OutputFormatSinkFunction|InputFormatSourceFunction)$/;

function legacyStates(reading: Reading, object: Value, settings: SerializerSettings): BuiltInState[] | undefined {
  const transactions = (parts: Snapshot[]): Snapshot =>
    TWO_PHASE_COMMIT_FAMILIES[reading.flink.major - 1]!.create(parts, true);
  switch (reading.baseOf(object)) {
    case 'FlinkKafkaConsumer': {
      const partition = kryoSnapshot(
        'org.apache.flink.streaming.connectors.kafka.internals.KafkaTopicPartition',
        settings,
      );
      const value = whenKnown([partition], ([each]) => TUPLE.create([each!, LONG], TUPLE_2));
      return [{ name: 'topic-partition-offset-states', kind: 'union', value }];
    }
    case 'FlinkKafkaProducer':
      return [
        { name: 'next-transactional-id-hint-v2', kind: 'union', value: known(KAFKA_ID_HINT) },
        { name: 'state', kind: 'operator-list', value: known(transactions([KAFKA_TRANSACTION, KAFKA_CONTEXT])) },
      ];
    case 'StreamingFileSink':
      return [rawList('bucket-states'), { name: 'max-part-counter', kind: 'union', value: known(LONG) }];
    case 'TwoPhaseCommitSinkFunction': {
      const parts = (calledWith(object, '<init>') ?? [object, object])
        .slice(0, 2)
        .map((each) => serializerOf(reading.typeOf(each), settings));

      return [{ name: 'state', kind: 'operator-list', value: whenKnown(parts, transactions) }];
    }
    default:
      return undefined;
  }
}

/** The states that a function declares in code that is not followed, or why they are not known. */
export function inheritedStates(
  reading: Reading,
  object: Value,
  settings: SerializerSettings,
  isKeyed: boolean,
): BuiltInState[] | Gap {
  if (object.kind !== 'object') return gapOf("the operator's function", object);
  const { classes } = reading.evaluator;
  const outside = classes.outside(object.className);
  const supertypes = reading.flinkSupertypes(object);
  const listed: BuiltInState[] =
    supertypes.has('ListCheckpointed') && !supertypes.has('CheckpointedFunction')
      ? [{ name: '_default_', kind: 'operator-list', value: known(JAVA) }]
      : [];
  const base = simpleName(outside);
  const isPlain =
    object.native !== undefined ||
    outside.startsWith('java.') ||
    (isFlinkClass(outside) && (PLAIN_BASE.test(base) || STATELESS.test(base)));
  if (isPlain && !(object.isOpaque && !STATELESS.test(base))) return listed;
  // JdbcSink.sink(…) gives a function that flushes on a checkpoint and stores nothing.
  if (
    base === 'SinkFunction' &&
    calledWith(object, 'sink')?.some((arg) => reading.baseOf(arg) === 'JdbcConnectionOptions')
  )
    return [];
  const states = legacyStates(reading, object, settings);
  if (states) return states;
  const isBundled = !object.isOpaque && isAllBundled(reading, object.className);
  if (isBundled && !isKeyed && ![...supertypes].some((name) => name.includes('Checkpointed'))) return [];
  return {
    reason: `the states that ${shortName(outside)} declares are not known`,
    needs: classes.isMissing(outside) ? 'classes' : 'flink-lib',
  };
}

/** Whether every supertype is in the jar, or is an interface or a base class that Flink's distribution has. */
function isAllBundled({ evaluator: { classes } }: Reading, className: string): boolean {
  const isApi = (name: string): boolean =>
    /^org\.apache\.flink\.(api|streaming\.api\.(lineage|connector|checkpoint)|runtime|connector\.base\.sink)\./.test(
      name,
    ) ||
    (isFlinkClass(name) && /^(Rich)?(Parallel)?(Sink|Source)Function$/.test(simpleName(name)));
  return [...classes.ancestry(className).names].every(
    (name) => name.startsWith('java.') || isApi(name) || classes.definitions.find(name)?.compiled,
  );
}

/** Whether a legacy source may run in parallel. */
export function isParallelSource(reading: Reading, source: Value): boolean | undefined {
  const names = [...reading.flinkSupertypes(source)];
  if (names.some((name) => /ParallelSourceFunction$|^FlinkKafkaConsumer/.test(name))) return true;
  const isKnown = source.kind === 'object' && !source.isOpaque && isAllBundled(reading, source.className);
  return isKnown || names.some((name) => STATELESS.test(name)) ? false : undefined;
}

const KNOWN_SINKS: Readonly<Record<string, readonly string[]>> = {
  KafkaSink: ['SupportsWriterState', 'SupportsCommitter'],
  FileSink: ['SupportsWriterState', 'SupportsCommitter'],
  PrintSink: [],
  DiscardingSink: [],
};

function writerOf(
  { flink }: Reading,
  isStateful: boolean,
  commits: boolean,
  inherited: readonly string[],
): BuiltInState[] {
  // A writer also takes over what sinks of older APIs stored. Some releases note the end of the input.
  const taken = [...inherited, ...(commits ? [COMMITTER_STATE] : [])];
  const states = [...(isStateful ? [rawList('writer_raw_states')] : []), ...taken.map((name) => rawList(name, true))];
  if (commits && (flink.major === 1 ? flink.minor >= 19 : flink.minor === 0))
    states.push({ name: 'end_of_input_state', kind: 'operator-list', value: known(BOOLEAN), isLazy: true });
  return states;
}

/** Flink goes by the interfaces that a sink has. */
export function sinkPlan(reading: Reading, sink: Value, isOldApi: boolean, hashes: Value | undefined): SinkPlan {
  const { evaluator } = reading;
  const base = reading.baseOf(sink);
  const listed = Object.hasOwn(KNOWN_SINKS, base) ? KNOWN_SINKS[base] : undefined;
  const traits = listed ?? [...reading.flinkSupertypes(sink)];
  const has = (pattern: RegExp): boolean => traits.some((name) => pattern.test(name));
  const isConcrete =
    sink.kind === 'object' &&
    (!sink.isOpaque || evaluator.classes.definitions.find(sink.className)?.model.isAbstract === false);
  const isKnown = !isOldApi && (listed !== undefined || (isConcrete && isAllBundled(reading, sink.className)));
  const stated = has(/CompatibleState$/)
    ? (evaluator.callMethod(sink, 'getCompatibleWriterStateNames', []) ?? evaluator.unknown('it is not followed'))
    : undefined;
  const inherited = stated ? elementsOf(evaluator, stated)?.map(textOf) : base === 'FileSink' ? ['bucket-states'] : [];
  const [enabled, disabled] = ['enableCompact', 'disableCompact'].map((name) => calledWith(sink, name));
  const doubt = firstUnknown([
    enabled?.length === 1 ? enabled[0] : undefined,
    disabled?.[0],
    ...(inherited?.includes(undefined) === false
      ? []
      : [evaluator.unknown('the names of its states are not followed')]),
  ]);
  const gap =
    isKnown && !doubt
      ? undefined
      : { ...gapOf(`what the sink ${base && `${base} `}expands into`, doubt ?? sink), at: reading.at };
  const commits = has(/^(SupportsCommitter|TwoPhaseCommitting(Stateful)?Sink|With(Pre|Post)CommitTopology)$/);
  const isStateful = has(/^(SupportsWriterState|(TwoPhaseCommitting)?StatefulSink|AsyncSinkBase)$/);
  const states = writerOf(reading, isStateful, commits, inherited?.filter((name) => name !== undefined) ?? []);
  return {
    sink,
    gap,
    commits,
    writer: { connector: sink, states: () => states, yields: true, gaps: gap ? [gap] : [] },
    topologies: traits.flatMap((name) => /P\w+Topology$/.exec(name)?.[0].replace(/^/, 'add') ?? []),
    compaction: enabled ? 'on' : disabled && 'placeholder',
    uidHash: (setter) => (hashes?.kind === 'object' ? calledWith(hashes, setter)?.[0] : hashes),
  };
}
