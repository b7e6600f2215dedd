import { Random } from '../../../fuzz/random.ts';
import type { FlinkVersion } from '../../support/java.ts';
import { JobSource, STYLES } from './job-source.ts';
import { header, library } from './library.ts';
import { OPERATORS, PARTITIONERS, SINK_FUNCTIONS, SINK_WITH_UID, SINKS, SOURCES } from './operators.ts';

export interface GeneratedJob {
  readonly mainClass: string;
  readonly args: readonly string[];
  readonly settings: Record<string, string>;
  readonly source: string;
}

/** Makes the environment, and gives the cluster's settings. */
function environment(job: JobSource): Record<string, string> {
  const { random, statements, version } = job;
  const sometimes = (times: number, ...choices: string[]) =>
    random.oneIn(times) && statements.push(random.pick(choices));
  if (job.style === 'configured') statements.push('ParameterTool params = ParameterTool.fromArgs(args);');
  statements.push('Configuration config = new Configuration();');
  sometimes(
    8,
    'config.set(PipelineOptions.MAX_PARALLELISM, 48);',
    'config.set(PipelineOptions.FORCE_KRYO, true);',
    'config.setString("parallelism.default", "2");',
    'config.set(PipelineOptions.SERIALIZATION_CONFIG, List.of("jobs.Opaque: {type: kryo}", "jobs.Premium: {type: pojo}"));',
  );
  statements.push('StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(config);');
  if (random.oneIn(2)) statements.push(`env.setParallelism(${job.setting(1 + random.below(4))});`);
  if (random.oneIn(4)) statements.push(`env.setMaxParallelism(${job.setting(random.pick([16, 120, 720]))});`);
  sometimes(10, 'env.disableOperatorChaining();');
  sometimes(2, 'env.enableCheckpointing(10_000);');
  if (version === '1.20')
    sometimes(
      6,
      'env.getConfig().registerKryoType(Opaque.class);',
      'env.registerType(Premium.class);',
      'env.getConfig().enableForceKryo();',
      'env.registerTypeWithKryoSerializer(Opaque.class, com.esotericsoftware.kryo.serializers.JavaSerializer.class);',
    );
  return random.pick<Record<string, string>>([
    {},
    {},
    { 'parallelism.default': '3' },
    { 'parallelism.default': '2', 'pipeline.max-parallelism': '60' },
    random.oneIn(2)
      ? { 'pipeline.operator-chaining.enabled': 'false' }
      : { 'pipeline.operator-chaining.chain-operators-with-different-max-parallelism': 'false' },
  ]);
}

/** The calls that may follow an operator or a sink. One operator in `uidOdds` has a uid. */
function options(job: JobSource, uidOdds: number, { isSerial = false, isSink = false, takesHash = true }): string {
  const { random } = job;
  const uid = () => (job.style === 'configured' ? job.setting(job.fresh('uid')) : job.text('uid'));
  const hash = () => Array.from({ length: 32 }, () => random.below(16).toString(16)).join('');
  return [
    random.oneIn(uidOdds) && `.uid(${uid()})`,
    takesHash && random.oneIn(20) && `.setUidHash("${hash()}")`,
    random.oneIn(3) && `.name(${job.text('name')})`,
    !isSerial && random.oneIn(5) && `.setParallelism(${job.setting(1 + random.below(4))})`,
    !isSerial && random.oneIn(10) && `.setMaxParallelism(${random.pick([8, 64, 256])})`,
    random.oneIn(12) && `.slotSharingGroup("${random.pick(['default', 'heavy', 'light'])}")`,
    random.oneIn(10) && (isSink || random.oneIn(2) ? '.disableChaining()' : '.startNewChain()'),
  ]
    .filter(Boolean)
    .join('');
}

function topology(job: JobSource): void {
  const { random, statements } = job;
  const uidOdds = random.pick([1, 2, 4, 1000]);
  const streams: string[] = [];
  const unread = new Set<string>();
  const add = (expression: string, type = 'SingleOutputStreamOperator'): string => {
    const name = job.fresh('stream');
    statements.push(`${type}<Event> ${name} = ${expression};`);
    streams.push(name);
    unread.add(name);
    return name;
  };
  const read = (name = random.oneIn(3) ? random.pick(streams) : streams.at(-1)!): string => {
    unread.delete(name);
    const joined = random.oneIn(8) ? `${name}.union(${read(random.pick(streams))})` : name;
    return random.oneIn(6) ? joined + random.pick(PARTITIONERS) : joined;
  };

  for (let left = 1 + random.below(2); left > 0; left--) add(random.pick(SOURCES) + options(job, uidOdds, {}));
  for (let left = 1 + random.below(6); left > 0; left--) {
    if (random.oneIn(10)) {
      const tag = job.constant('OutputTag<Event>', `new OutputTag<Event>(${job.text('side')}) {}`);
      const body = `public void processElement(Event e, Context context, Collector<Event> out) { context.output(${tag}, e); }`;
      const main = add(
        `${read()}.process(${job.function('ProcessFunction<Event, Event>', body)})${options(job, uidOdds, {})}`,
      );
      add(`${main}.getSideOutput(${tag})`, 'DataStream');
    } else if (job.style !== 'inline' && random.oneIn(9)) {
      const name = add(read(), 'DataStream');
      const uid = random.oneIn(uidOdds) ? `.uid(${job.text('stage')} + stage)` : '';
      statements.push(`for (String stage : List.of("parse", "clean")) ${name} = ${name}.filter(e -> e.id > 0)${uid};`);
    } else if (random.oneIn(20)) {
      // Both ends of a forward edge need the same parallelism.
      add(`${read()}.map(e -> e).setParallelism(2).forward().map(e -> e).setParallelism(2)`);
    } else {
      const operator = random.weighted(OPERATORS, ({ weight }) => weight);
      const made = operator.make(job, { first: read(), second: () => read(random.pick(streams)) });
      add(
        (operator.needsCast ? `((SingleOutputStreamOperator<Event>) ${made})` : made) + options(job, uidOdds, operator),
      );
    }
  }
  for (const name of streams.filter((stream) => unread.has(stream))) {
    if (name !== streams.at(-1) && random.oneIn(5)) continue;
    const needsUid = random.oneIn(12);
    const sink = needsUid ? SINK_WITH_UID : random.pick(SINKS);
    statements.push(
      `${read(name)}${sink}${options(job, needsUid ? 1 : uidOdds, { isSink: true, takesHash: SINK_FUNCTIONS.includes(sink) })};`,
    );
  }
}

/** A job is made again from the seed and its number alone. */
export function generateJob(version: FlinkVersion, seed: number, index: number): GeneratedJob {
  const job = new JobSource(new Random(seed, index), version, STYLES[index % STYLES.length]!);
  const settings = { 'parallelism.default': '1', ...environment(job) };
  const setUp = job.statements.splice(0).join('\n');
  topology(job);
  const [name, built] = [`Job${index}`, job.statements.join('\n')];
  const main = 'public static void main(String[] args) throws Exception';
  const build = 'void build(StreamExecutionEnvironment env, String[] args) throws Exception';
  const body = {
    inline: `${main} {\n${setUp}\n${built}\nenv.execute();\n}`,
    configured: `${main} {\n${setUp}\n${built}\nenv.execute(params.get("name", "job"));\n}`,
    helpers: `${main} {\n${setUp}\nbuild(env, args);\nenv.executeAsync("job");\n}\nstatic ${build} {\n${built}\n}`,
    inherited: `${main} { new Definition().run(args); }
      abstract static class Base implements java.io.Serializable { abstract ${build}; void run(String[] args) throws Exception {\n${setUp}\nbuild(env, args);\nenv.execute();\n} }
      static class Definition extends Base { ${build} {\n${built}\n} }`,
  }[job.style];
  const source = `${header(version)}public class ${name} {\n${job.members.join('\n')}\n${body}\n}\n`;
  return { mainClass: `jobs.${name}`, args: job.args, settings, source };
}

/** The files of these jobs and of all that they use, by their paths. */
export const generatedSources = (version: FlinkVersion, jobs: readonly GeneratedJob[]): Record<string, string> => ({
  ...library(version),
  ...Object.fromEntries(jobs.map(({ mainClass, source }) => [`${mainClass.replace('.', '/')}.java`, source])),
});
