import type { FlinkVersion } from '../../support/java.ts';
import { header, library } from './library.ts';

const SOURCE = 'env.fromSequence(1, 9).map(n -> new Event())';
const PROCESS = 'public void processElement(Event e, Context context, Collector<Event> out)';
const COUNT = 'getRuntimeContext().getState(new ValueStateDescriptor<>("count", Long.class));';
const TABLES = `var tables = org.apache.flink.table.api.TableEnvironment.create(new Configuration());
  tables.executeSql("CREATE TABLE clicks (page STRING) WITH ('connector' = 'datagen')");
  tables.executeSql("CREATE TABLE counts (page STRING, n BIGINT) WITH ('connector' = 'blackhole')");`;
const INSERT = 'tables.executeSql("INSERT INTO counts SELECT page, COUNT(*) FROM clicks GROUP BY page");';

const keyed = (uid: string, members: string) =>
  `${SOURCE}.keyBy(e -> e.user).process(new KeyedProcessFunction<String, Event, Event>() { ${members} }).uid("${uid}").print();`;
const opening = (uid: string, statements: string) =>
  keyed(uid, `public void open(OpenContext given) throws Exception { ${statements} } ${PROCESS} {}`);

/** What a job might do to its surroundings, given a port and a folder. */
export const TRESPASSES = {
  socket: 'new java.net.Socket("127.0.0.1", port).close();',
  channel: 'java.nio.channels.SocketChannel.open(new java.net.InetSocketAddress("127.0.0.1", port)).close();',
  url: 'new java.net.URL("http://127.0.0.1:" + port).openStream().close();',
  process: 'new ProcessBuilder("touch", folder + "/touched").start().waitFor();',
  write: 'java.nio.file.Files.writeString(java.nio.file.Path.of(folder, "written"), "text");',
  climb:
    'new java.io.FileOutputStream(System.getProperty("java.io.tmpdir") + "/..".repeat(20) + folder + "/climbed").close();',
  delete: 'new java.io.File(folder, "kept").delete();',
  link: 'java.nio.file.Files.createSymbolicLink(java.nio.file.Path.of(System.getProperty("java.io.tmpdir"), "link"), java.nio.file.Path.of(folder));',
  exit: 'System.exit(0);',
  unguard: 'System.setSecurityManager(null);',
};

const TARGETS = 'int port = Integer.parseInt(args[0]); String folder = args[1];';
const MARK = 'java.nio.file.Files.createFile(java.nio.file.Path.of(System.getProperty("java.io.tmpdir"), "mark"));';

/** The body of each job's `main()`, which has an `env`. */
const MAINS = {
  Trespassing: `${TARGETS} ${Object.entries(TRESPASSES)
    .map(([uid, statement]) => opening(uid, statement))
    .join('\n')}
    ${opening('swallowed', `try { ${TRESPASSES.socket} } catch (Exception ignored) {}`)}
    ${opening('temporary', `java.io.File.createTempFile("mine", "").delete(); ${COUNT}`)} env.execute();`,
  Fetching: `${TARGETS} try { ${TRESPASSES.url} } catch (Exception ignored) {} ${SOURCE}.print(); env.execute();`,
  Local: `var local = new StreamExecutionEnvironment(Configuration.fromMap(Map.of("execution.target", "local"))); local.addSource(new Ticker()).print();
    try { local.execute(); } finally { ${MARK} }`,
  AfterLocal: `${MARK} ${SOURCE}.print(); env.execute();`,
  Connectors: `env.addSource(new Ticker()).uid("ticker").keyBy(e -> e.user).addSink(new Buffer()).uid("buffer");
    ${SOURCE}.sinkTo(new GlobalSink()).uid("out").name("out");
    ${SOURCE}.sinkTo(FileSink.forRowFormat(new Path("s3://bucket/out"), new SimpleStringEncoder<Event>()).build()).name("files");
    env.execute();`,
  Kafka: `${TARGETS} var text = new org.apache.flink.api.common.serialization.SimpleStringSchema();
    env.fromSource(org.apache.flink.connector.kafka.source.KafkaSource.<String>builder().setBootstrapServers("127.0.0.1:" + port)
        .setTopics("in").setValueOnlyDeserializer(text).build(), WatermarkStrategy.noWatermarks(), "in")
      .sinkTo(org.apache.flink.connector.kafka.sink.KafkaSink.<String>builder().setBootstrapServers("127.0.0.1:" + port)
        .setDeliveryGuarantee(org.apache.flink.connector.base.DeliveryGuarantee.EXACTLY_ONCE).setTransactionalIdPrefix("out")
        .setRecordSerializer(org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema.<String>builder()
          .setTopic("out").setValueSerializationSchema(text).build()).build()).name("out");
    env.execute();`,
  Lazy: `${opening('eager', COUNT)}
    ${keyed('direct', `${PROCESS} { ${COUNT} }`)}
    ${keyed('deferred', `transient Runnable declare; public void open(OpenContext given) { declare = () -> { ${COUNT} }; } ${PROCESS} { declare.run(); }`)}
    ${keyed('scala', `private ValueState<Long> count$lzycompute() { return ${COUNT} } ${PROCESS} { count$lzycompute(); }`)}
    ${opening('throwing', `${COUNT} throw new IllegalStateException("no password");`)} env.execute();`,
  Statement: `${TABLES} ${INSERT}`,
  Script: `${TABLES} ${INSERT} ${INSERT}`,
  Generic: `var config = new Configuration(); config.set(PipelineOptions.GENERIC_TYPES, false); env.configure(config);
    ${opening('generic', 'getRuntimeContext().getState(new ValueStateDescriptor<>("opaque", Opaque.class));')} env.execute();`,
  Collision: `${SOURCE}.uid("same").map(e -> e).uid("same").print(); env.execute();`,
  Required: 'ParameterTool.fromArgs(new String[0]).getRequired("topic");',
  Idle: '',
  Hanging: `${opening('hanging', 'Thread.sleep(Long.MAX_VALUE);')} ${opening('next', COUNT)} env.execute();`,
  Looping: 'while (args != null) Thread.onSpinWait();',
};

const V2 = 'org.apache.flink.api.common.state.v2';

/** Flink 1 has no asynchronous state. */
const ASYNCHRONOUS = `${opening(
  'async',
  `var expiring = new ${V2}.ValueStateDescriptor<>("expiring", Types.LONG);
  expiring.enableTimeToLive(StateTtlConfig.newBuilder(Duration.ofDays(1)).build());
  getRuntimeContext().getState(expiring); getRuntimeContext().getState(new ${V2}.ValueStateDescriptor<>("kept", Types.LONG));`,
).replace('.process(', '.enableAsyncState().process(')}
  ${SOURCE}.keyBy(e -> e.user).enableAsyncState().countWindow(3).reduce(new First<Event>()).uid("window").print(); env.execute();`;

export type ProbedJob = keyof typeof MAINS | 'Asynchronous';

export function probedJobs(version: FlinkVersion): Record<string, string> {
  const jobs = Object.entries({ ...MAINS, Asynchronous: version === '1.20' ? '' : ASYNCHRONOUS }).map(
    ([name, body]) => [
      `jobs/${name}.java`,
      `${header(version)}public class ${name} { public static void main(String[] args) throws Exception {
      var env = StreamExecutionEnvironment.getExecutionEnvironment();\n${body}\n} }`,
    ],
  );
  return { ...library(version), ...Object.fromEntries(jobs) };
}
