import type { Random } from '../../../fuzz/random.ts';

/** A Java type, and the ways to name it to a descriptor. */
export interface StateType {
  readonly java: string;
  /** A class literal, for a type without arguments. */
  readonly literal?: string | undefined;
  /** An expression made of `Types`. */
  readonly info?: string | undefined;
}

const SCALARS = Object.entries({
  String: 'STRING',
  Long: 'LONG',
  Integer: 'INT',
  Double: 'DOUBLE',
  Boolean: 'BOOLEAN',
  Short: 'SHORT',
  Character: 'CHAR',
  BigDecimal: 'BIG_DEC',
  BigInteger: 'BIG_INT',
  Instant: 'INSTANT',
  LocalDate: 'LOCAL_DATE',
  LocalDateTime: 'LOCAL_DATE_TIME',
  'java.sql.Timestamp': 'SQL_TIMESTAMP',
  'byte[]': 'PRIMITIVE_ARRAY(Types.BYTE)',
  'long[]': 'PRIMITIVE_ARRAY(Types.LONG)',
  'String[]': 'OBJECT_ARRAY(Types.STRING)',
});

const CLASSES = Object.entries({
  Event: 'POJO',
  Account: 'POJO',
  Profile: 'POJO',
  Premium: 'POJO',
  Basket: 'POJO',
  Point: 'POJO',
  Kind: 'ENUM',
  Opaque: 'GENERIC',
  UUID: 'GENERIC',
});

export function stateType(random: Random, depth = 0): StateType {
  const shape = random.below(depth > 1 ? 6 : 12);
  if (shape < 3) {
    const [java, info] = random.pick(SCALARS);
    return { java, literal: `${java}.class`, info: `Types.${info}` };
  }
  if (shape < 6) {
    const [java, info] = random.pick(CLASSES);
    return { java, literal: `${java}.class`, info: `Types.${info}(${java}.class)` };
  }
  const [first, second] = [stateType(random, depth + 1), stateType(random, depth + 1)];
  const of = (maker: string, ...parts: StateType[]) =>
    parts.every(({ info }) => info) ? `Types.${maker}(${parts.map(({ info }) => info).join(', ')})` : undefined;
  const row = of('ROW_NAMED', { java: '', info: 'new String[] {"a", "b"}' }, first, second);
  return random.pick<StateType>([
    { java: `Tuple2<${first.java}, ${second.java}>`, info: of('TUPLE', first, second) },
    {
      java: `Tuple3<${first.java}, Long, ${second.java}>`,
      info: of('TUPLE', first, { java: '', info: 'Types.LONG' }, second),
    },
    { java: `List<${first.java}>`, info: of('LIST', first) },
    { java: `Map<${first.java}, ${second.java}>`, info: of('MAP', first, second) },
    { java: `Either<${first.java}, ${second.java}>`, info: of('EITHER', first, second) },
    { java: 'Row', info: random.oneIn(2) ? row : of('ROW', first, second) },
    { java: `Set<${first.java}>` },
    { java: `ArrayList<${first.java}>` },
    { java: `Box<${first.java}>` },
  ]);
}

/** An expression of type `TypeInformation<type>`. */
export function typeInformation(random: Random, { java, literal, info }: StateType): string {
  if (info && random.below(3) > 0) return `(TypeInformation<${java}>) (TypeInformation<?>) ${info}`;
  if (literal && random.oneIn(2)) return `TypeInformation.of(${literal})`;
  return random.oneIn(3)
    ? `new TypeHint<${java}>() {}.getTypeInfo()`
    : `TypeInformation.of(new TypeHint<${java}>() {})`;
}

export interface Descriptor {
  readonly type: string;
  readonly expression: string;
  /** The method of a runtime context that takes it. */
  readonly getter: string;
}

export type DescriptorKind = 'Value' | 'List' | 'Map' | 'Reducing' | 'Aggregating';

/** `name` is a Java expression. */
export function descriptor(random: Random, kind: DescriptorKind, name: string): Descriptor {
  let types = Array.from({ length: kind === 'Map' ? 2 : 1 }, () => stateType(random));
  let given = types.map((type) => typeInformation(random, type));
  if (types.every(({ literal }) => literal) && random.oneIn(2)) given = types.map(({ literal }) => literal!);
  else if (random.oneIn(15)) {
    types = types.map((_, index) => ({ java: ['Long', 'String'][index]! }));
    given = types.map(({ java }) => `${java}Serializer.INSTANCE`);
  }
  const java = types.map((type) => type.java).join(', ');
  const functions = { Reducing: [`new First<${java}>()`], Aggregating: [`new Keep<${java}>()`] }[kind as string] ?? [];
  const type = `${kind}StateDescriptor<${kind === 'Aggregating' ? `Event, ${java}, Event` : java}>`;
  return {
    type,
    expression: `new ${type}(${[name, ...functions, ...given].join(', ')})`,
    getter: kind === 'Value' ? 'getState' : `get${kind}State`,
  };
}

export function ttlConfig(random: Random): string {
  const duration = random.pick(['ofDays(7)', 'ofHours(2 * 24)', 'ofMinutes(5).plusSeconds(30)', 'ofMillis(1500L)']);
  const option = random.pick([
    '',
    '.updateTtlOnReadAndWrite()',
    '.setStateVisibility(StateTtlConfig.StateVisibility.NeverReturnExpired).cleanupFullSnapshot()',
    '.setUpdateType(StateTtlConfig.UpdateType.OnCreateAndWrite).cleanupIncrementally(10, true)',
  ]);
  return `StateTtlConfig.newBuilder(Duration.${duration})${option}.build()`;
}
