import { descriptor, stateType, typeInformation } from './descriptors.ts';
import type { JobSource } from './job-source.ts';

// Each gives an expression that applies an operator to streams of events, and whose result is such a stream again.

export interface Inputs {
  /** A stream, now and then partitioned or a union. */
  readonly first: string;
  /** Another, for operators with two inputs. */
  readonly second: () => string;
}

export interface Operator {
  readonly weight: number;
  /** It takes no parallelism but 1. */
  readonly isSerial?: boolean;
  /** Its result is typed as a plain stream. */
  readonly needsCast?: boolean;
  make(job: JobSource, inputs: Inputs): string;
}

const KEYS = [
  ['String', 'e -> e.user'],
  ['String', 'Event::getUser'],
  ['String', 'new ByUser()'],
  ['Long', 'e -> e.id % 10'],
  ['Integer', 'new KeySelector<Event, Integer>() { public Integer getKey(Event e) { return e.amount; } }'],
  ['Account', 'e -> e.account'],
  ['Tuple2<String, Long>', 'e -> Tuple2.of(e.user, e.id), Types.<Tuple2<String, Long>>TUPLE(Types.STRING, Types.LONG)'],
  [
    'Tuple2<Account, Integer>',
    'new KeySelector<Event, Tuple2<Account, Integer>>() { public Tuple2<Account, Integer> getKey(Event e) { return Tuple2.of(e.account, e.amount); } }',
  ],
] as const;

/** A join drops the key's type that is given beside a lambda. */
const JOIN_KEYS = KEYS.filter(([, selector]) => !selector.includes('Types.'));

const KEYED = '.keyBy(e -> e.user)';
const MINUTE = 'Duration.ofMinutes(1)';
const FIXED_WINDOWS = [
  `TumblingEventTimeWindows.of(${MINUTE})`,
  `TumblingProcessingTimeWindows.of(${MINUTE})`,
  `SlidingEventTimeWindows.of(Duration.ofHours(1), ${MINUTE})`,
];
const WINDOWS = [
  ...FIXED_WINDOWS,
  `EventTimeSessionWindows.withGap(${MINUTE})`,
  `ProcessingTimeSessionWindows.withGap(${MINUTE})`,
];
const TRIGGERS = [
  'CountTrigger.of(5)',
  'PurgingTrigger.of(CountTrigger.of(5))',
  `ContinuousEventTimeTrigger.of(${MINUTE})`,
  `ContinuousProcessingTimeTrigger.of(${MINUTE})`,
  'EventTimeTrigger.create()',
];

const collecting = (name: string, ...parameters: string[]) =>
  `public void ${name}(${[...parameters, 'Collector<Event> out'].join(', ')}) {}`;

function windowFunction(job: JobSource, key: string, window: string): string {
  const { random } = job;
  const process = () =>
    job.function(
      `ProcessWindowFunction<Event, Event, ${key}, ${window}>`,
      `${random.oneIn(2) ? job.open() : ''} ${collecting('process', `${key} key`, 'Context context', 'Iterable<Event> all')}`,
    );
  const aggregate = () => {
    const type = stateType(random);
    return random.oneIn(2)
      ? `new Keep<${type.java}>(), ${typeInformation(random, type)}, Types.POJO(Event.class)`
      : `new Keep<${type.java}>() {}`;
  };
  return random.pick([
    () => '.reduce((left, right) -> left)',
    () => `.reduce(new First<Event>(), ${process()})`,
    () => `.aggregate(${aggregate()})`,
    () => `.aggregate(new Keep<${stateType(random).java}>() {}, ${process()})`,
    () => `.process(${process()})`,
    () => `.${random.pick(['sum', 'max', 'minBy'])}("amount")`,
  ])();
}

function keyed(weight: number, make: (job: JobSource, key: string) => string): Operator {
  return {
    weight,
    make(job, { first }) {
      const [key, selector] = job.random.pick(KEYS);
      return `${first}.keyBy(${selector})${make(job, key)}`;
    },
  };
}

const plain = (weight: number, make: (job: JobSource) => string): Operator => ({
  weight,
  make: (job, { first }) => first + make(job),
});

function operatorStates(job: JobSource): string {
  const declare = () =>
    `context.getOperatorStateStore().${job.random.pick(['getListState', 'getUnionListState'])}(${descriptor(job.random, 'List', job.text('list')).expression});`;
  const body = `public Event map(Event e) { return e; }
    public void snapshotState(FunctionSnapshotContext context) {}
    public void initializeState(FunctionInitializationContext context) throws Exception { ${job.random.repeat('', (text) => text + declare())} }`;
  return `.map(${job.function('RichMapFunction<Event, Event>', body, 'implements CheckpointedFunction')})`;
}

function broadcast(job: JobSource, { first, second }: Inputs): string {
  const { random } = job;
  const descriptors = random.repeat<string[]>([], (all) => {
    const { type, expression } = descriptor(random, 'Map', job.text('rules'));
    return [...all, job.constant(type, expression)];
  });
  const connected = `.connect(${second().replaceAll(KEYED, '')}.broadcast(${descriptors.join(', ')}))`;
  const body = `${collecting('processElement', 'Event e', 'ReadOnlyContext context')}
    public void processBroadcastElement(Event e, Context context, Collector<Event> out) throws Exception { context.getBroadcastState(${descriptors[0]}).clear(); }`;
  if (random.oneIn(2) && !first.endsWith(KEYED))
    return `${first}${connected}.process(${job.function('BroadcastProcessFunction<Event, Event, Event>', body)})`;
  const [key, selector] = random.pick(KEYS);
  const supertype = `KeyedBroadcastProcessFunction<${key}, Event, Event, Event>`;
  return `${first}.keyBy(${selector})${connected}.process(${job.function(supertype, job.open() + body)})`;
}

export const OPERATORS: Operator[] = [
  plain(6, ({ random }) =>
    random.pick([
      '.map(e -> e)',
      '.filter(e -> e.amount > 0)',
      '.flatMap((Event e, Collector<Event> out) -> out.collect(e)).returns(Event.class)',
      '.assignTimestampsAndWatermarks(WatermarkStrategy.<Event>forMonotonousTimestamps().withTimestampAssigner((e, at) -> e.id))',
    ]),
  ),
  plain(2, operatorStates),
  keyed(6, (job, key) => `.process(${job.keyedFunction(key)})`),
  keyed(
    2,
    (job) =>
      `.flatMap(${job.function('RichFlatMapFunction<Event, Event>', job.open() + collecting('flatMap', 'Event e'))})`,
  ),
  keyed(2, ({ random }) => random.pick(['.sum("amount")', '.maxBy("id")', '.reduce((left, right) -> right)'])),
  keyed(5, (job, key) => {
    const { random } = job;
    const trigger = random.oneIn(3) ? `.trigger(${random.pick(TRIGGERS)})` : '';
    const more = random.pick(['', '', '', '.evictor(CountEvictor.of(3))', `.allowedLateness(${MINUTE})`]);
    return `.window(${random.pick(WINDOWS)})${trigger}${more}${windowFunction(job, key, 'TimeWindow')}`;
  }),
  keyed(
    1,
    (job, key) => `.countWindow(${job.random.pick(['10', '10, 2'])})${windowFunction(job, key, 'GlobalWindow')}`,
  ),
  {
    ...plain(1, ({ random }) => `.windowAll(${random.pick(WINDOWS)}).reduce(new First<Event>())`),
    isSerial: true,
  },
  {
    weight: 2,
    make(job, { first }) {
      const type = stateType(job.random);
      const tuple = `Tuple2<String, ${type.java}>`;
      const to = job.random.oneIn(2)
        ? `.map(${job.function(`RichMapFunction<Event, ${tuple}>`, `public ${tuple} map(Event e) { return null; }`)})`
        : `.map(e -> new ${tuple}()).returns(Types.<${tuple}>TUPLE(Types.STRING, ${typeInformation(job.random, type)}))`;
      const window = job.random.oneIn(2) ? `.window(${job.random.pick(WINDOWS)})` : '';
      return `${first}${to}.keyBy(pair -> pair.f0)${window}.reduce((left, right) -> left).map(pair -> new Event())`;
    },
  },
  {
    weight: 1,
    make: ({ random }, { first }) =>
      `AsyncDataStream.${random.pick(['orderedWait', 'unorderedWait'])}(${first}, new AsyncFunction<Event, Event>() {
        public void asyncInvoke(Event e, ResultFuture<Event> result) {} }, 5, TimeUnit.SECONDS)`,
  },
  {
    weight: 1,
    make: (job, { first }) =>
      `CEP.pattern(${first}.keyBy(${job.random.pick(KEYS)[1]}), Pattern.<Event>begin("a").where(SimpleCondition.of(e -> e.amount > 1)).next("b"))
        .process(${job.function('PatternProcessFunction<Event, Event>', collecting('processMatch', 'Map<String, List<Event>> match', 'Context context'))})`,
  },
  {
    weight: 1,
    make: (_, { first, second }) =>
      `${first}.connect(${second()}).map(new CoMapFunction<Event, Event, Event>() {
        public Event map1(Event e) { return e; } public Event map2(Event e) { return e; } })`,
  },
  {
    weight: 2,
    make(job, { first, second }) {
      const [key, selector] = job.random.pick(KEYS);
      const body = [1, 2].map((side) => collecting(`processElement${side}`, 'Event e', 'Context context')).join(' ');
      const process = job.function(`KeyedCoProcessFunction<${key}, Event, Event, Event>`, job.open() + body);
      return `${first}.keyBy(${selector}).connect(${second()}.keyBy(${selector})).process(${process})`;
    },
  },
  { weight: 2, make: broadcast },
  {
    weight: 1,
    make(job, { first, second }) {
      const [, selector] = job.random.pick(JOIN_KEYS);
      const body = collecting('processElement', 'Event left', 'Event right', 'Context context');
      return `${first}.keyBy(${selector}).intervalJoin(${second()}.keyBy(${selector})).between(Duration.ZERO, ${MINUTE})
        .process(${job.function('ProcessJoinFunction<Event, Event, Event>', body)})`;
    },
  },
  {
    weight: 2,
    needsCast: true,
    make({ random }, { first, second }) {
      const [, selector] = random.pick(JOIN_KEYS);
      const [how, apply] = random.pick([
        [
          'join',
          'new JoinFunction<Event, Event, Event>() { public Event join(Event left, Event right) { return left; } }',
        ],
        [
          'coGroup',
          `new CoGroupFunction<Event, Event, Event>() { ${collecting('coGroup', 'Iterable<Event> left', 'Iterable<Event> right')} }`,
        ],
      ]);
      return `${first}.${how}(${second()}).where(${selector}).equalTo(${selector}).window(${random.pick(WINDOWS)}).apply(${apply})`;
    },
  },
];

export const SOURCES = [
  'env.fromSource(new DataGeneratorSource<>(n -> new Event(), 100, Types.POJO(Event.class)), WatermarkStrategy.noWatermarks(), "events")',
  'env.fromSequence(1, 100).map(n -> new Event())',
  'env.fromData(1, 2, 3).map(n -> new Event())',
  'env.addSource(new Ticker())',
];

/** Only these take a uid hash. */
export const SINK_FUNCTIONS = ['.print()', '.addSink(new Buffer())'];

export const SINKS = [
  ...SINK_FUNCTIONS,
  ...SINK_FUNCTIONS,
  '.sinkTo(new DiscardingSink<>())',
  '.sinkTo(new PlainSink())',
  '.sinkTo(new StatefulWriterSink())',
  '.sinkTo(new CommittingSink())',
  '.sinkTo(new GlobalSink())',
  '.sinkTo(FileSink.forRowFormat(new Path("s3://bucket/out"), new SimpleStringEncoder<Event>()).build())',
];

/** Flink refuses it without a uid, since an operator that it adds has one. */
export const SINK_WITH_UID = '.sinkTo(new ShufflingSink())';

export const PARTITIONERS = [
  '.rebalance()',
  '.rescale()',
  '.shuffle()',
  '.broadcast()',
  '.global()',
  KEYED,
  '.partitionCustom((String key, int count) -> 0, new ByUser())',
];
