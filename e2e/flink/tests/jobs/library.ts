import type { FlinkVersion } from '../../support/java.ts';

// The Java that jobs in tests share: data classes, sources, sinks and a few functions.

const PACKAGES = `api.common.eventtime api.common.functions api.common.state api.common.typeinfo api.connector.sink2
  api.connector.source.lib api.java.functions api.java.tuple cep cep.functions cep.pattern.conditions configuration
  connector.datagen.source core.io runtime.state streaming.api.checkpoint streaming.api.connector.sink2
  streaming.api.datastream streaming.api.environment streaming.api.functions streaming.api.functions.async
  streaming.api.functions.co streaming.api.functions.windowing streaming.api.windowing.assigners
  streaming.api.windowing.evictors streaming.api.windowing.triggers streaming.api.windowing.windows`.split(/\s+/);

const CLASSES = `api.common.serialization.SimpleStringEncoder api.common.typeutils.base.LongSerializer
  api.common.typeutils.base.StringSerializer cep.pattern.Pattern connector.file.sink.FileSink core.fs.Path
  streaming.api.functions.sink.v2.DiscardingSink types.Either types.Row util.Collector util.OutputTag`.split(/\s+/);

/** The head of a source file of the package `jobs`. */
export function header(version: FlinkVersion): string {
  const legacy = version === '1.20' ? '' : '.legacy';
  const flink = [
    ...PACKAGES.map((name) => `${name}.*`),
    ...CLASSES,
    `streaming.api.functions.source${legacy}.*`,
    `streaming.api.functions.sink${legacy}.*`,
    version === '1.20' ? 'api.java.utils.ParameterTool' : 'util.ParameterTool',
  ];
  const jdk = ['math.*', 'time.*', 'util.*', 'util.concurrent.TimeUnit'];
  const imports = [...jdk.map((name) => `java.${name}`), ...flink.map((name) => `org.apache.flink.${name}`)];
  return `package jobs;\n${imports.map((name) => `import ${name};`).join(' ')}\n`;
}

/** Nothing may start or connect, so whatever would is an error. */
const NEVER = '{ throw new AssertionError("started"); }';
/** It would open on a cluster that has the variable, and throws here. */
const CONNECT = `{ if (System.getenv("BROKER_OF_THE_JOB") == null) ${NEVER} }`;

export function library(version: FlinkVersion): Record<string, string> {
  const oldWriter =
    version === '1.20' ? `public SinkWriter<Event> createWriter(Sink.InitContext context) ${NEVER}` : '';
  const classes = {
    Event: `class Event {
      public long id; public String user; public int amount; public Kind kind; public Account account;
      public String getUser() { return user; }
    }`,
    Kind: 'enum Kind { VIEW, CLICK, ORDER }',
    Account: `class Account {
      public String bank; public long number;
      public int hashCode() { return Objects.hash(bank, number); }
    }`,
    Profile: `class Profile {
      private String name; private Instant seen; private double[] scores; public List<String> tags; public Account account;
      transient int cache;
      public String getName() { return name; } public void setName(String name) { this.name = name; }
      public Instant getSeen() { return seen; } public void setSeen(Instant seen) { this.seen = seen; }
      public double[] getScores() { return scores; } public void setScores(double[] scores) { this.scores = scores; }
    }`,
    Premium: 'class Premium extends Profile { public BigDecimal credit; public Kind[] kinds; }',
    Box: 'class Box<T> { public T content; public Long version; }',
    Point: 'record Point(int x, String label) {}',
    Opaque: 'class Opaque { private final int hidden; public Opaque(int hidden) { this.hidden = hidden; } }',
    Basket: `@TypeInfo(Basket.Factory.class) class Basket {
      public List<String> items; public Map<String, Long> counts;
      public static class Factory extends TypeInfoFactory<Basket> {
        public TypeInformation<Basket> createTypeInfo(java.lang.reflect.Type type, Map<String, TypeInformation<?>> arguments) {
          Map<String, TypeInformation<?>> fields = new HashMap<>();
          fields.put("items", Types.LIST(Types.STRING));
          fields.put("counts", Types.MAP(Types.STRING, Types.LONG));
          return Types.POJO(Basket.class, fields);
        }
      }
    }`,
    ByUser: 'class ByUser implements KeySelector<Event, String> { public String getKey(Event e) { return e.user; } }',
    First: 'class First<T> implements ReduceFunction<T> { public T reduce(T left, T right) { return left; } }',
    Keep: `class Keep<A> implements AggregateFunction<Event, A, Event> {
      public A createAccumulator() { return null; } public A add(Event e, A all) { return all; }
      public Event getResult(A all) { return null; } public A merge(A left, A right) { return left; }
    }`,
    Stateful: `abstract class Stateful<K> extends KeyedProcessFunction<K, Event, Event> {
      protected abstract void declare(RuntimeContext context);
      public void open(OpenContext context) { declare(getRuntimeContext()); }
      public void processElement(Event e, Context context, Collector<Event> out) { out.collect(e); }
    }`,
    Ticker: `class Ticker extends RichParallelSourceFunction<Event> implements CheckpointedFunction {
      public void open(OpenContext context) ${CONNECT}
      public void run(SourceContext<Event> context) ${NEVER}
      public void cancel() {}
      public void snapshotState(FunctionSnapshotContext context) {}
      public void initializeState(FunctionInitializationContext context) throws Exception {
        context.getOperatorStateStore().getUnionListState(new ListStateDescriptor<>("offsets", Types.TUPLE(Types.INT, Types.LONG)));
      }
    }`,
    Buffer: `class Buffer extends RichSinkFunction<Event> implements CheckpointedFunction {
      public void open(OpenContext context) ${CONNECT}
      public void snapshotState(FunctionSnapshotContext context) {}
      public void initializeState(FunctionInitializationContext context) throws Exception {
        context.getOperatorStateStore().getListState(new ListStateDescriptor<>("buffered", Event.class));
      }
    }`,
    Text: `class Text implements SimpleVersionedSerializer<String> {
      public int getVersion() { return 1; } public byte[] serialize(String text) { return text.getBytes(); }
      public String deserialize(int version, byte[] bytes) { return new String(bytes); }
    }`,
    PlainSink: `class PlainSink implements Sink<Event> {
      ${oldWriter}
      public SinkWriter<Event> createWriter(WriterInitContext context) ${NEVER}
    }`,
    StatefulWriterSink: `class StatefulWriterSink extends PlainSink implements SupportsWriterState<Event, String> {
      public StatefulSinkWriter<Event, String> restoreWriter(WriterInitContext context, Collection<String> states) ${NEVER}
      public SimpleVersionedSerializer<String> getWriterStateSerializer() { return new Text(); }
    }`,
    CommittingSink: `class CommittingSink extends StatefulWriterSink implements SupportsCommitter<String> {
      public Committer<String> createCommitter(CommitterInitContext context) ${NEVER}
      public SimpleVersionedSerializer<String> getCommittableSerializer() { return new Text(); }
    }`,
    ShufflingSink: `class ShufflingSink extends CommittingSink implements SupportsPreWriteTopology<Event> {
      public DataStream<Event> addPreWriteTopology(DataStream<Event> input) { return input.map(e -> e).returns(Event.class).uid("spread").rebalance(); }
    }`,
    GlobalSink: `class GlobalSink extends CommittingSink implements SupportsPostCommitTopology<String> {
      public void addPostCommitTopology(DataStream<CommittableMessage<String>> committables) {
        StandardSinkTopologies.addGlobalCommitter(committables, () -> ${NEVER}, Text::new);
      }
    }`,
  };
  return Object.fromEntries(
    Object.entries(classes).map(([name, text]) => [`jobs/${name}.java`, `${header(version)}public ${text}\n`]),
  );
}
