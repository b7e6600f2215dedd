import type { Random } from '../../../fuzz/random.ts';
import type { FlinkVersion } from '../../support/java.ts';
import { type DescriptorKind, descriptor, ttlConfig } from './descriptors.ts';

/** How a team writes: all in `main()`, with constants and helpers, on base classes, or driven by arguments. */
export const STYLES = ['inline', 'helpers', 'inherited', 'configured'] as const;

const KEYED_KINDS: DescriptorKind[] = ['Value', 'Value', 'Value', 'List', 'Map', 'Map', 'Reducing', 'Aggregating'];

/** With this argument a job declares in `open()` what it would declare at the first record, so that Flink shows it. */
export const EAGER = '--eager';

/** The source of one job's class as it grows, and the ways in which its style says things. */
export class JobSource {
  readonly members: string[] = [];
  readonly statements: string[] = [];
  readonly args: string[] = [];
  private count = 0;

  constructor(
    readonly random: Random,
    readonly version: FlinkVersion,
    readonly style: (typeof STYLES)[number],
  ) {}

  fresh(stem: string): string {
    return `${stem}${this.count++}`;
  }

  /** Adds a static field, and gives its name. */
  constant(type: string, expression: string): string {
    const name = this.fresh('VALUE_');
    this.members.push(`static final ${type} ${name} = ${expression};`);
    return name;
  }

  /** An expression for a new name, which may stand anywhere in the class. */
  text(stem: string): string {
    const number = this.count++;
    const plain = `"${stem}-${number}"`;
    if (this.style === 'inline') return plain;
    return this.random.pick([
      () => this.constant('String', plain),
      () => `${this.constant('String', `"${stem}"`)}.concat("-") + ${number}`,
      () => `String.format("%s-%d", "${stem}", ${number})`,
      () => `Kind.ORDER.name().toLowerCase(Locale.ROOT) + "-ü-${number}"`,
      () => `String.join(".", "${stem}", Integer.toString(${number}))`,
      () => `new StringBuilder("${stem}").append('_').append(${number}).toString()`,
    ])();
  }

  /** An expression for a value in `main()`, which a configured job takes from its arguments. */
  setting(value: string | number): string {
    if (this.style !== 'configured') return JSON.stringify(value);
    const [key, get] = [this.fresh('option'), typeof value === 'number' ? 'getInt' : 'get'];
    if (this.random.oneIn(2)) return `params.${get}("${key}", ${JSON.stringify(value)})`;
    this.args.push(`--${key}`, String(value));
    return `params.${get}("${key}")`;
  }

  /** An expression that makes a function: an anonymous class, or a nested one. */
  function(supertype: string, body: string, faces = ''): string {
    if (this.style === 'inline' && !faces) return `new ${supertype}() { ${body} }`;
    const name = this.fresh('Step');
    this.members.push(`public static class ${name} extends ${supertype} ${faces} { ${body} }`);
    return `new ${name}()`;
  }

  /** Statements that declare some keyed states with the context. */
  declarations(context: string): string {
    const { random } = this;
    return Array.from({ length: 1 + random.below(3) }, () => {
      const isLooped = this.style !== 'inline' && random.oneIn(6);
      const name = this.text('state');
      const { type, expression, getter } = descriptor(
        random,
        random.pick(KEYED_KINDS),
        isLooped ? `${name} + kind` : name,
      );
      const ttl = random.oneIn(3) ? `made.enableTimeToLive(${ttlConfig(random)});` : '';
      const make = `${type} made = ${expression}; ${ttl}`;
      if (isLooped) return `for (Kind kind : Kind.values()) { ${make} ${context}.${getter}(made); }`;
      if (this.style !== 'helpers') return `{ ${make} ${context}.${getter}(made); }`;
      if (!ttl && random.oneIn(2)) return `${context}.${getter}(${this.constant(type, expression)});`;
      const helper = this.fresh('describe');
      this.members.push(`private static ${type} ${helper}() { ${make} return made; }`);
      return `${context}.${getter}(${helper}());`;
    }).join('\n');
  }

  /** An `open()` that declares some keyed states. */
  open(): string {
    const parameter = this.version === '1.20' && this.random.oneIn(2) ? 'Configuration' : 'OpenContext';
    return `public void open(${parameter} given) throws Exception { ${this.declarations('getRuntimeContext()')} }`;
  }

  keyedFunction(key: string): string {
    const process = 'public void processElement(Event e, Context context, Collector<Event> out)';
    const supertype = `KeyedProcessFunction<${key}, Event, Event>`;
    if (this.random.oneIn(6)) {
      const name = this.fresh('Lazy');
      this.members.push(`public static class ${name} extends ${supertype} {
        private final boolean isEager; private transient boolean isDeclared;
        ${name}(boolean isEager) { this.isEager = isEager; }
        private void declare() { ${this.declarations('getRuntimeContext()')} isDeclared = true; }
        public void open(OpenContext given) { if (isEager) declare(); }
        ${process} { if (!isDeclared) declare(); out.collect(e); }
      }`);
      return `new ${name}(Arrays.asList(args).contains("${EAGER}"))`;
    }
    if (this.style === 'inherited')
      return this.function(
        `Stateful<${key}>`,
        `protected void declare(RuntimeContext context) { ${this.declarations('context')} }`,
      );
    if (this.style !== 'configured') return this.function(supertype, `${this.open()} ${process} {}`);
    const name = this.fresh('Named');
    const { expression, getter } = descriptor(this.random, this.random.pick(KEYED_KINDS), 'name');
    this.members.push(`public static class ${name} extends ${supertype} {
      private final String name; private final int days;
      ${name}(String name, int days) { this.name = name; this.days = days; }
      public void open(OpenContext given) {
        var made = ${expression};
        if (days > 0) made.enableTimeToLive(StateTtlConfig.newBuilder(Duration.ofDays(days)).build());
        getRuntimeContext().${getter}(made);
      }
      ${process} {}
    }`);
    return `new ${name}(${this.setting(this.fresh('state'))}, ${this.setting(this.random.below(3))})`;
  }
}
