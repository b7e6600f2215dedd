import { parse, stringify } from 'lossless-json';
import { comparable } from '../../support/json-lines.ts';
import type { FlinkVersion, JavaType, OperatorDescription, StateDescription } from '../support/index.ts';

const LONG_MAX = 2n ** 63n - 1n;
const TEXTS = ['', 'plain', 'naïve 東京 🐕', 'nul \u0000 and "quote"\n', 'x'.repeat(70_000)];

export const SOURCES = {
  'Colour.java': 'public enum Colour { RED, GREEN, BLUE }',
  'Point.java': 'public record Point(int x, String label) {}',
  'Animal.java': 'public class Animal { public String name; }',
  'Cat.java': 'public class Cat extends Animal { public int lives; }',
  'Home.java': 'public class Home { public Colour colour; public Long rooms; public Animal pet; public Point at; }',
};
export const REGISTERED = ['Cat'];

const using = (type: string, expression: string): JavaType => ({ type, using: expression });

/** Each of Flink's built-in serializers, with values at its edges. */
const VALUES: [name: string, type: JavaType, values: unknown[]][] = [
  ['boolean', 'Boolean', [true, false]],
  ['byte', 'Byte', [-128, 0, 127]],
  ['short', 'Short', [-32_768, 32_767]],
  ['int', 'Integer', [-(2 ** 31), 2 ** 31 - 1]],
  ['long', 'Long', [-LONG_MAX - 1n, 2n ** 53n + 1n, LONG_MAX]],
  ['float', 'Float', [0.1, -3.4028235e38, 'NaN', 'Infinity']],
  ['double', 'Double', [0.1, 5e-324, Number.MAX_VALUE, 'NaN', '-Infinity']],
  ['char', 'Character', ['a', '東', '\u0000']],
  ['string', 'String', TEXTS],
  ['big-integer', 'BigInteger', ['0', '1', '10', '-123456789012345678901234567890']],
  ['big-decimal', 'BigDecimal', ['0', '1', '10', '0.00', '12.50', '-0.000000000000000000001']],
  ['date', 'Date', ['1969-12-31T23:59:59.999Z', '2024-02-29T12:00:00Z']],
  ['sql-date', 'java.sql.Date', ['2024-02-29T00:00:00Z']],
  ['sql-time', 'java.sql.Time', ['1970-01-01T13:14:15Z']],
  ['sql-timestamp', 'java.sql.Timestamp', ['2024-02-29T12:00:00.123456789Z', '1969-12-31T23:59:59.000000001Z']],
  ['instant', 'Instant', ['1970-01-01T00:00:00Z', '-0001-01-01T00:00:00.000001Z', '+10000-01-01T00:00:00Z']],
  ['local-date', using('LocalDate', 'Types.LOCAL_DATE'), ['2024-02-29', '-0044-03-15']],
  ['local-time', using('LocalTime', 'Types.LOCAL_TIME'), ['00:00', '23:59:59.999999999']],
  ['local-date-time', using('LocalDateTime', 'Types.LOCAL_DATE_TIME'), ['2024-02-29T01:02', '1900-01-01T01:02:03.400']],
  ['booleans', 'boolean[]', [[], [true, false]]],
  ['bytes', 'byte[]', ['', 'AP+A']],
  ['shorts', 'short[]', [[-1, 2]]],
  ['ints', 'int[]', [[-1, 2 ** 31 - 1]]],
  ['longs', 'long[]', [[-1, LONG_MAX]]],
  ['floats', 'float[]', [[0.1, 'NaN']]],
  ['doubles', 'double[]', [[0.1, 'Infinity']]],
  ['chars', 'char[]', [['a', '東']]],
  ['strings', 'String[]', [[], ['a', null, '']]],
  ['objects', 'Integer[][]', [[[1, null], null, []]]],
  ['list', using('List<String>', 'Types.LIST(Types.STRING)'), [[], ['a', 'b']]],
  [
    'array-list',
    using('List<Long>', 'new org.apache.flink.runtime.state.ArrayListSerializer<>(new LongSerializer())'),
    [[3, 1]],
  ],
  [
    'map',
    using('Map<Integer, String>', 'Types.MAP(Types.INT, Types.STRING)'),
    [
      [],
      [
        [1, 'a'],
        [2, null],
      ],
    ],
  ],
  [
    'nullable',
    using('List<Long>', 'new ListSerializer<>(NullableSerializer.wrap(new LongSerializer(), false))'),
    [[null, 1]],
  ],
  [
    'padded',
    using('List<Long>', 'new ListSerializer<>(NullableSerializer.wrap(new LongSerializer(), true))'),
    [[null, 1]],
  ],
  ['tuple', 'Tuple3<Integer, String, Tuple1<Long>>', [[1, null, [2]]]],
  ['empty-tuple', 'Tuple0', [[]]],
  [
    'row',
    using('RowOf<Tuple2<Integer, String>>', 'Types.ROW(Types.INT, Types.STRING)'),
    ['+I', '-U', '+U', '-D'].map((kind, index) => ({ kind, fields: [index || null, 'a'] })),
  ],
  ['either', 'Either<String, Long>', [{ left: 'a' }, { right: 1 }]],
  ['enum', 'Colour', ['RED', 'BLUE']],
  ['record', 'Point', [{ x: 1, label: null }]],
  [
    'pojo',
    'Home',
    [
      { colour: null, rooms: null, pet: null, at: null },
      { colour: 'GREEN', rooms: 3, pet: { name: 'plain' }, at: { x: -1, label: 'here' } },
      { colour: 'RED', rooms: 1, pet: { '@class': 'Cat', name: 'registered', lives: 9 }, at: null },
    ],
  ],
];

const VALUES_SINCE_2: typeof VALUES = [
  ['set', using('Set<Integer>', 'Types.SET(Types.INT)'), [[], [1, 2]]],
  ['extracted-list', 'List<Long>', [[1, null]]],
  ['extracted-set', 'Set<Integer>', [[7]]],
  ['extracted-map', 'Map<String, Long>', [[['a', null]]]],
];

interface Filled {
  operator: OperatorDescription;
  entries: object[];
}

function fill(operator: Omit<OperatorDescription, 'states'>, states: [StateDescription, object[]][]): Filled {
  return {
    operator: { ...operator, states: states.map(([state]) => state) },
    entries: states.flatMap(([{ name, kind }, entries]) =>
      entries.map((entry) => ({ operator: operator.uid, state: name, kind, ...entry })),
    ),
  };
}

const serializers = (version: FlinkVersion): Filled =>
  fill(
    { uid: 'serializers', key: 'Integer' },
    [...VALUES, ...(version.startsWith('1.') ? [] : VALUES_SINCE_2)].map(([name, type, values]) => [
      { name, kind: 'value', type },
      values.map((value, key) => ({ key, value })),
    ]),
  );

const timed = (value: unknown) => ({ value, lastAccess: 1_700_000_000_000 });
const FAR_FUTURE = 9_000_000_000_000;

function keyedKinds(operator: Omit<OperatorDescription, 'states'>, keyOf: (index: number) => unknown): Filled {
  const each = (...makers: ((index: number) => object)[]) =>
    makers.flatMap((make) => Array.from({ length: 25 }, (_, index) => ({ key: keyOf(index), ...make(index) })));
  const timers = (service: string, more: object) =>
    each(
      (index) => ({ state: `_timer_state/event_${service}`, value: index - 5, ...more }),
      (index) => ({ state: `_timer_state/processing_${service}`, value: FAR_FUTURE + index, ...more }),
    );
  const window = { start: -1000, end: 1000 };
  return fill(operator, [
    [{ name: 'value', kind: 'value', type: 'Long' }, each((value) => ({ value }))],
    [{ name: 'empty', kind: 'value', type: 'Long' }, []],
    [{ name: 'list', kind: 'list', type: 'String' }, each((index) => ({ value: [',', '', `${index}`] }))],
    [
      // Flink's heap backend cannot save a null map value unless the serializer takes nulls, as String's does.
      { name: 'map', kind: 'map', mapKey: 'String', type: 'String' },
      each(
        (index) => ({ mapKey: 'some', value: `${index}` }),
        () => ({ mapKey: '', value: null }),
      ),
    ],
    [{ name: 'reducing', kind: 'reducing', type: 'Long' }, each((value) => ({ value }))],
    [
      { name: 'aggregating', kind: 'aggregating', type: 'Tuple2<Long, Double>' },
      each((count) => ({ value: [count, 0.5] })),
    ],
    [{ name: 'ttl-value', kind: 'value', type: 'Long', ttl: true }, each((index) => ({ value: timed(index) }))],
    [
      { name: 'ttl-list', kind: 'list', type: 'Long', ttl: true },
      each((index) => ({ value: [timed(index), timed(44)] })),
    ],
    [
      { name: 'ttl-map', kind: 'map', mapKey: 'Integer', type: 'String', ttl: true },
      each((mapKey) => ({ mapKey, value: timed('a') })),
    ],
    [
      { name: 'windowed', kind: 'list', type: 'Long', namespace: 'TimeWindow' },
      each(
        (index) => ({ namespace: window, value: [index] }),
        () => ({ namespace: { start: 0, end: 1 }, value: [0] }),
      ),
    ],
    [
      { name: 'global', kind: 'reducing', type: 'Long', namespace: 'GlobalWindow' },
      each((value) => ({ namespace: 'global', value })),
    ],
    [
      { name: 'named', kind: 'map', mapKey: 'String', type: 'Long', namespace: 'String' },
      each((value) => ({ namespace: `space ${value}`, mapKey: 'k', value })),
    ],
    [{ name: 'user-timers', kind: 'timer' }, timers('user-timers', {})],
    [{ name: 'window-timers', kind: 'timer', namespace: 'TimeWindow' }, timers('window-timers', { namespace: window })],
  ]);
}

const operatorKinds = fill({ uid: 'operator-state' }, [
  [
    { name: 'split', kind: 'operator-list', type: 'String' },
    TEXTS.map((value, index) => ({ subtask: index % 2, value })),
  ],
  [{ name: 'empty', kind: 'operator-list', type: 'String' }, []],
  [{ name: 'union', kind: 'union', type: 'Point' }, [0, 1].map((x) => ({ subtask: x, value: { x, label: 'a' } }))],
  [
    { name: 'rules', kind: 'broadcast', mapKey: 'String', type: 'Colour' },
    [0, 1].flatMap((subtask) => ['RED', 'BLUE'].map((value) => ({ subtask, mapKey: value.toLowerCase(), value }))),
  ],
]);

/** A job's operators with every kind of state and every built-in serializer, and entries for them. */
export function everyState(version: FlinkVersion): { operators: OperatorDescription[]; entries: object[] } {
  const all = [
    serializers(version),
    keyedKinds({ uid: 'string-keys', key: 'String' }, (index) => 'k'.repeat(index)),
    // Past 128 key groups, a key's prefix takes two bytes.
    keyedKinds({ uid: 'tuple-keys', key: 'Tuple2<Long, String>', maxParallelism: 1000 }, (index) => [index, 'é']),
    operatorKinds,
  ];
  return { operators: all.map(({ operator }) => operator), entries: all.flatMap(({ entries }) => entries) };
}

/** A restore deals operator state out anew: lists to any subtask, union and broadcast state to all of them. */
export function held(lines: readonly string[]): string[] {
  const anywhere = lines.map(
    (line) => stringify(parse(line, (name, value) => (name === 'subtask' ? null : value))) ?? '',
  );
  return comparable(anywhere).filter(
    (line, index, sorted) => line !== sorted[index - 1] || !/"kind":"(union|broadcast)"/.test(line),
  );
}
