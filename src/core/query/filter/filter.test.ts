import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dump, fixture, openFolder } from '../../../../e2e/support/fixtures.ts';
import { comparable } from '../../../../e2e/support/json-lines.ts';
import { exported, openCase } from '../../../../e2e/support/query.ts';
import { InputError } from '../../io/errors.ts';
import { unwatched } from '../../io/progress.ts';
import { parseJson } from '../../plan/text.ts';
import { selectStates } from '../../savepoint/select.ts';
import { toJson } from '../../model/value.ts';
import { lookUp } from '../lookup.ts';
import { parseConditions } from './condition-text.ts';

const shop = await openCase('savepoints/2.2-shop-rocksdb-compressed');

test.each([
  ['age>30', 'age', '>', 30],
  ['a.b == "x and y"', 'a.b', '=', 'x and y'],
  ["name CONTAINS 'O''Neil'", 'name', 'contains', "O'Neil"],
  ['`unit price` <= -1.5', 'unit price', '<=', -1.5],
  ['id != 9223372036854775807', 'id', '!=', 9223372036854775807n],
  ['tier = GOLD', 'tier', '=', 'GOLD'],
  ['code = 007', 'code', '=', '007'],
  ['balance < 0.12345678901234567890123', 'balance', '<', { '@number': '0.12345678901234567890123' }],
  ['joined >= 2024-01-01T10:00Z', 'joined', '>=', '2024-01-01T10:00Z'],
  ['key = ["a]", {"b": null}]', 'key', '=', ['a]', { b: null }]],
])('%s is a condition', (text, field, is, value) => {
  expect(parseConditions(`${text} and ${text}`)).toEqual([1, 2].map(() => ({ field, is, value })));
});

test.each([
  ['', 'name of a field'],
  ['age 30', 'after age, at column 5'],
  ['age <> 30', 'after age'],
  ['age >', 'a value'],
  ['(a = 1 or b = 2', 'closing parenthesis'],
  ['a != NULL', 'in lower case'],
  ['a = 1)', '"and" or "or"'],
  ['a in 1', 'a list of values'],
  ['a in (1 2)', 'a comma'],
  ['a = 1 or', 'name of a field'],
  ['not '.repeat(300), 'nests more than'],
  ['city = Den Haag', 'quotes around a text'],
  ['city = “Utrecht”', 'a value'],
  ['city = "Utr', 'closing quote'],
  ['a = [1', 'bracket'],
  ['price > 1,5', 'decimal point'],
])('%j is refused', (text, message) => expect(() => parseConditions(text)).toThrow(message));

test('not binds closest, then and, then or', () => {
  const [a, b, c] = ['a', 'b', 'not'].map((field) => ({ field, is: '=', value: 1 }));
  expect(parseConditions('not a = 1 AND b = 1 or not = 1')).toEqual([{ or: [{ and: [{ not: a }, b] }, c] }]);
  expect(parseConditions('a=1 and not(b=1 || `not`=1)')).toEqual([a, { not: { or: [b, c] } }]);
  expect(parseConditions('a not in (1,2, "x,y", GOLD)')).toEqual([
    { not: { field: 'a', is: 'in', value: [1, 2, 'x,y', 'GOLD'] } },
  ]);
});

test('any text is conditions or an InputError', () => {
  const pieces = fc.constantFrom(...'a = < ! " \' ` [ ] { } \\ 1 1e999 and or not in ( ) , contains'.split(' '), ' ');
  const isHandled = (text: string) => {
    try {
      return parseConditions(text).length > 0;
    } catch (error) {
      return error instanceof InputError;
    }
  };
  fc.assert(fc.property(fc.string({ unit: pieces }), isHandled), { seed: 1, numRuns: 2000 });
});

test.each([
  [
    'profile',
    { where: 'age > 30 and address.city = Utrecht' },
    ({ value }) => value.age > 30 && value.address?.city === 'Utrecht',
  ],
  ['profile', { text: 'SÃO p' }, ({ line }) => line.includes('São Paulo')],
  [
    'cart',
    { where: 'quantity = 44 and price < 20' },
    ({ value }) => value.some((item) => item.quantity === 44 && item.price < 20),
  ],
  [
    'coupons',
    { where: 'mapKey = WELCOME and key starts-with customer-1' },
    (e) => e.mapKey === 'WELCOME' && e.key.startsWith('customer-1'),
  ],
  ['_timer_state/event_user-timers', { where: 'value < 1700000899000' }, ({ value }) => value < 1700000899000],
])('%s by %j gives the entries that Flink held', async (state, filter, holds) => {
  const wanted = shop.entries.filter((entry) => entry.state === state && holds(entry)).map(({ line }) => line);
  expect(wanted.length).toBeGreaterThan(0);
  expect(comparable((await exported(shop.savepoint, { state }, filter)).text)).toEqual(comparable(wanted));
});

/** Without the values, whose maps the fixtures hold sorted. */
const namesOf = (lines) =>
  comparable(lines.map((line) => toJson({ ...(parseJson(line, 'a line') as object), value: null })));

function leavesOf(value): string[] {
  if (value === null) return [];
  return typeof value === 'object' ? Object.values(value).flatMap(leavesOf) : [String(value)];
}

test.each(['savepoints/2.2-shop-rocksdb-compressed', 'savepoints/1.20-shop-inline'])(
  'any piece of any value in %s finds the entries that Flink held it in',
  async (name) => {
    const { savepoint, entries } = await openCase(name);
    const { lines } = await dump(savepoint);
    const isDecoded = (state) => !lines.some((line) => line.includes(`"${state}"`) && line.includes('"@raw"'));
    const held = entries
      .filter(({ state }) => isDecoded(state))
      .map(({ state, line, key, namespace, mapKey, value }) => ({
        state,
        line,
        leaves: leavesOf([key ?? null, namespace ?? null, mapKey ?? null, value]),
      }));
    const states = [...new Set(held.map(({ state }) => state))];
    const picks = fc.tuple(fc.constantFrom(...states), fc.nat(), fc.nat(), fc.nat(6), fc.integer({ min: 1, max: 12 }));
    const finds = fc.asyncProperty(picks, async ([state, entry, leaf, start, length]) => {
      const own = held.filter((one) => one.state === state);
      const { leaves } = own[entry % own.length]!;
      const text = leaves[leaf % leaves.length]?.slice(start, start + length).toUpperCase() ?? '';
      fc.pre(/^[ -~]+$/.test(text));
      const wanted = own.filter((one) => one.leaves.some((other) => other.toUpperCase().includes(text)));
      const found = await exported(savepoint, { state }, { text });
      expect(namesOf(found.text.split('\n').filter(Boolean))).toEqual(namesOf(wanted.map(({ line }) => line)));
    });
    await fc.assert(finds, { seed: 1, numRuns: 150 });
  },
);

test.each([
  ['profile', 'aeg > 3', 'Did you mean "age"?'],
  ['cents-spent', 'cents > 3', 'Write value for the value itself'],
  ['cents-spent', 'Key = a', 'There is no field "Key". Did you mean "key"?'],
  ['profile', 'address.ctiy = a', 'Did you mean "address.city"?'],
  ['profile', 'age.years = 3', 'age has no fields'],
  ['cart', 'qantity = 3', 'Did you mean "quantity"?'],
  ['profile', 'tier != gold', 'Did you mean "GOLD"?'],
  ['profile', 'age != abc', 'age != "abc" cannot be tested: "abc" is not a number.'],
  ['profile', 'age = 3000000000', 'a whole number from'],
  ['profile', 'lastSeen < yesterday', 'is not a time'],
  ['profile', 'active > true', 'no order'],
  ['profile', 'namespace = 1', 'have no namespace'],
])('in %s, %s is an error', async (state, where, message) => {
  await expect(exported(shop.savepoint, { state }, { where })).rejects.toThrow(message);
});

const textOf = (key) => (typeof key === 'string' ? key : toJson(key));

test.each([
  'savepoints/2.2-shop-rocksdb-compressed',
  'checkpoints/1.20-incremental-lz4',
  'checkpoints/1.20-unaligned-heap',
])('keys of every type in %s are found with all their entries', async (name) => {
  const { savepoint, entries } = await openCase(name);
  const keyed = entries.filter(({ key }) => key !== undefined);
  for (const operator of new Set(keyed.map((entry) => entry.operator))) {
    const own = keyed.filter((entry) => entry.operator === operator);
    for (const key of [...new Set(own.map((entry) => textOf(entry.key)))].slice(0, 8)) {
      const wanted = own.filter((entry) => textOf(entry.key) === key);
      const { found } = await lookUp(savepoint, selectStates(savepoint, { operator }), key, unwatched);
      const states = found.flatMap(({ name, entries }) => Array(entries).fill(name));
      expect(states.sort(), key).toEqual(wanted.map(({ state }) => state).sort());
    }
  }
});

test('SQL keys are found in their own key group', async () => {
  const savepoint = await openFolder(fixture('operators/sql-orders-2.2'));
  const entries = (await dump(savepoint)).lines.map((line): any => parseJson(line, 'dump')).filter(({ key }) => key);
  expect(entries.length).toBeGreaterThan(0);
  for (const { operator, state, key } of entries.slice(0, 200)) {
    const { found, searches } = await lookUp(
      savepoint,
      selectStates(savepoint, { operator, state }),
      toJson(key),
      unwatched,
    );
    expect(found.map(({ keyGroup }) => keyGroup)).toEqual([searches[0].keyGroup]);
  }
});

test('a key that no operator can have is an error', async () => {
  const selected = selectStates(shop.savepoint, { state: 'last-address' });
  await expect(lookUp(shop.savepoint, selected, 'abc', unwatched)).rejects.toThrow('The keys are of the type');
});
