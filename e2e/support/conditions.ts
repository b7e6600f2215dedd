import fc from 'fast-check';
import { isLosslessNumber, parse, stringify } from 'lossless-json';
import { expect } from 'vitest';
import { unwatched } from '../../src/core/io/progress.ts';
import { conforms } from '../../src/core/model/data-type.ts';
import { rawReason, toJson } from '../../src/core/model/value.ts';
import { compileFilter, type LocatedEntry } from '../../src/core/query/filter/filter.ts';
import { tableColumns, tableRow } from '../../src/core/query/table.ts';
import { EntryFields } from '../../src/core/savepoint/conditions/entry-fields.ts';
import { nameOfPath, typeAt } from '../../src/core/savepoint/conditions/field-path.ts';
import { entryCount } from '../../src/core/savepoint/part.ts';
import type { Savepoint } from '../../src/core/savepoint/savepoint.ts';
import { scanStates } from '../../src/core/savepoint/scan.ts';
import { selectStates } from '../../src/core/savepoint/select.ts';

async function* statesOf(savepoint: Savepoint) {
  const { decoding } = savepoint;
  for (const selected of selectStates(savepoint)) {
    const rows: LocatedEntry[] = [];
    const options = { progress: unwatched, label: '', onProblem: () => {} };
    for await (const [{ view, codec }, batch] of scanStates(savepoint, [selected], options))
      for (let index = 0; index < entryCount(batch); index++) rows.push({ view, codec, batch, index });
    const entries: any[] = rows.map(({ codec, batch, index }) => codec.decode(batch, index));
    const fieldsOf = ({ info, schema }) => new EntryFields(info.kind, schema, decoding);
    const matches = (where: string) => {
      const { test } = compileFilter(selected, { where }, decoding);
      return rows.map((row) => test!(row));
    };
    if (rows.length > 0) yield { ...selected, rows, entries, fieldsOf, matches, isDecoded: !rawReason(entries) };
  }
}

/** Gives the number of values. A type is opaque only where no snapshot and no class tells more. */
export async function expectValuesConform(savepoint: Savepoint) {
  let count = 0;
  for await (const { state, rows, entries, fieldsOf } of statesOf(savepoint)) {
    for (const view of state.views) {
      const fields = fieldsOf(view);
      const types = { ...fields.types, ...(state.kind === 'list' && { value: fields.wholeList.type }) };
      for (const [slot, snapshot] of Object.entries(view.schema)) {
        const isToldBySnapshot = snapshot && !['kryo', 'java', 'custom'].includes(snapshot.describe().family);
        const type = fields.types[slot];
        if (isToldBySnapshot && type?.kind === 'opaque')
          expect(snapshot.describe().type).toMatch(/^(BinaryRowData|RAW|Variant)/);
      }
      expect(structuredClone(types).value.kind).toBe(types.value.kind);
      for (const entry of entries.filter((_, at) => rows[at]!.view === view)) {
        for (const [slot, value] of Object.entries<any>(entry)) {
          if (!conforms(value, types[slot])) expect.fail(`${state.name}: ${slot} ${toJson(value)} is not of its type`);
          count++;
        }
      }
    }
  }
  return count;
}

/** Types each column's name and a few of its cells into the filter. Gives the number of conditions. */
export async function expectColumnsFilter(savepoint: Savepoint) {
  let count = 0;
  for await (const { state, rows, matches, isDecoded } of statesOf(savepoint)) {
    const columns = tableColumns(state, savepoint.decoding);
    const table = rows.map((row) => tableRow(row, columns, savepoint.decoding));
    expect(new Set(columns.map(({ label }) => label)).size).toBe(columns.length);
    if (!isDecoded) continue;
    for (const [at, { label }] of columns.entries()) {
      const cells = table.map((row) => row[at]?.text);
      const whole = [...new Set(cells)].filter((text) => text !== undefined && !text.includes('…'));
      matches(`${label} != null`);
      for (const text of new Set([...whole.slice(0, 3), ...whole.slice(-2)])) {
        const where = `${label} = ${text}`;
        const found = matches(where);
        const place = `${state.name}: ${where}`;
        expect(
          cells.filter((cell, row) => cell === text && !found[row]),
          place,
        ).toEqual([]);
        // Other texts may mean the same: 12.5 and 12.50, or a set in another order.
        const others = cells.filter((cell, row) => cell !== text && found[row]);
        expect(
          others.filter((cell) => Number(cell) !== Number(text) && cell?.length !== text!.length),
          place,
        ).toEqual([]);
        count++;
      }
    }
  }
  return count;
}

// The reference. It compares the JSON that real Flink's objects gave, and takes from the product only which of its
// three orders a field has.

function scaled(text: string) {
  if (!/\d/.test(text)) return Number(text);
  const [, whole, fraction = '', exponent = '0'] = /^(-?\d+)(?:\.(\d+))?(?:e([+-]?\d+))?$/i.exec(text)!;
  return BigInt(whole + fraction) * 10n ** BigInt(400 - fraction.length + Number(exponent));
}

function nanoseconds(text: string) {
  const [, minutes, seconds = '00', fraction = ''] = /^(.+T\d\d:\d\d)(?::(\d\d))?(?:\.(\d+))?Z?$/.exec(text)!;
  return BigInt(Date.parse(`${minutes}:${seconds}Z`)) * 1_000_000n + BigInt(fraction.padEnd(9, '0'));
}

const ORDERS = {
  integer: scaled,
  float: scaled,
  decimal: scaled,
  'big-integer': scaled,
  instant: nanoseconds,
  'date-time': nanoseconds,
  string: String,
};

/** Other ways to write one value. */
function spellings(value, { kind, isEpochMillis }: any): string[] {
  const inParis = (millis: number) => new Date(millis + 3_600_000).toISOString().replace('Z', '+01:00');
  const all = [stringify(value)!];
  if (ORDERS[kind] === scaled) all.push(String(value), `"${value}"`);
  if (kind === 'decimal' && value?.includes('.')) all.push(`${value}00`);
  if (kind === 'instant' && /^\d{4}-.*:\d\d(\.\d{3})?Z$/.test(value)) all.push(inParis(Date.parse(value)));
  if (isEpochMillis && Math.abs(Number(value)) < 1e14) all.push(inParis(Number(value)));
  return value === null ? ['null'] : all;
}

function* leaves(value, type, path: (string | number)[]) {
  const { kind, isSet } = typeAt(type, path) as any;
  if (value === null || typeof value !== 'object' || isLosslessNumber(value)) return yield path;
  // The contents have their maps and sets sorted.
  if (kind === 'map' || kind === 'opaque' || isSet) return;
  for (const step of Object.keys(value).slice(0, Array.isArray(value) && kind === 'list' ? 2 : undefined))
    yield* leaves(value[step], type, [...path, step]);
}

const TESTS = {
  '<': (left, right) => left < right,
  '<=': (left, right) => left <= right,
  '>': (left, right) => left > right,
  '>=': (left, right) => left >= right,
};

function comparisons(subjects: any[], types) {
  const paths = new Map<string, [string, string[]]>();
  for (const subject of subjects)
    for (const slot of Object.keys(types))
      for (const path of leaves(subject[slot], types[slot], [])) paths.set([slot, ...path].join('.'), [slot, path]);
  return [...paths.values()].flatMap(([slot, path]) => {
    const type = typeAt(types[slot], path);
    if (['record', 'list', 'map', 'union', 'opaque'].includes(type.kind)) return [];
    const field = `\`${path.length > 0 ? `${slot}.${nameOfPath(types[slot], path)}` : slot}\``;
    const at = (subject) => path.reduce((value, step) => (value === null ? null : value?.[step]), subject[slot]);
    const sortKey = (value) => (ORDERS[type.kind] ?? String)(String(value));
    const stored = subjects.map(at).filter((value) => value !== undefined);
    if (ORDERS[type.kind] === nanoseconds && stored.some((value) => /^[+-]/.test(value))) return [];
    const same = (left, right) =>
      left === null || right === null ? left === right : Object.is(sortKey(left), sortKey(right));
    const literal = fc.tuple(fc.nat(stored.length - 1), fc.nat()).map(([index, spelling]) => {
      const texts = spellings(stored[index], type);
      return { value: stored[index], text: texts[spelling % texts.length] };
    });
    const leaf = (text: string, holds) => ({
      text: `${field} ${text}`,
      holds: (subject) => at(subject) !== undefined && holds(at(subject)),
    });
    const isText = type.kind === 'string';
    return fc
      .tuple(fc.constantFrom('=', '!=', 'in', 'part', ...Object.keys(TESTS)), literal, literal)
      .map(([is, one, two]) => {
        if (is === 'in')
          return leaf(`in (${one.text}, ${two.text})`, (value) => same(value, one.value) || same(value, two.value));
        if (is === '!=') return leaf(`!= ${one.text}`, (value) => !same(value, one.value));
        const part = isText && is === 'part' ? one.value?.slice(1, 4) : undefined;
        if (part !== undefined)
          return leaf(`contains ${JSON.stringify(part)}`, (value) => value?.includes(part) ?? false);
        if (!TESTS[is] || !ORDERS[type.kind] || one.value === null || (!isText && one.value === 'NaN'))
          return leaf(`= ${one.text}`, (value) => same(value, one.value));
        return leaf(`${is} ${one.text}`, (value) => value !== null && TESTS[is](sortKey(value), sortKey(one.value)));
      });
  });
}

/** With no more parentheses than are needed, so that precedence is tested too. */
function conditions(comparison: fc.Arbitrary<any>, depth: number): fc.Arbitrary<any> {
  if (depth === 0) return comparison;
  const inner = conditions(comparison, depth - 1);
  const within = (part, rank: number) => ((part.rank ?? 3) < rank ? `(${part.text})` : part.text);
  const both = fc.tuple(inner, inner);
  return fc.oneof(
    comparison,
    inner.map((part) => ({ text: `not ${within(part, 3)}`, holds: (subject) => !part.holds(subject) })),
    both.map(([a, b]) => ({
      rank: 2,
      text: `${within(a, 2)} and ${within(b, 2)}`,
      holds: (one) => a.holds(one) && b.holds(one),
    })),
    both.map(([a, b]) => ({ rank: 1, text: `${a.text} or ${b.text}`, holds: (one) => a.holds(one) || b.holds(one) })),
  );
}

function nameOf({ key = null, namespace = null, mapKey = null, value }: any, kind: string) {
  const plain = (part) =>
    Array.isArray(part)
      ? part.map(plain)
      : part && typeof part === 'object' && !isLosslessNumber(part)
        ? Object.keys(part)
            .sort()
            .map((name) => plain(part[name]))
        : String(part);
  return JSON.stringify(plain([key, namespace, mapKey, kind === 'timer' ? value : null]));
}

/** Random conditions pick the entries that the reference picks from what Flink held. Gives how many picked only some. */
export async function expectConditionsAgree(savepoint: Savepoint, lines: readonly string[], numRuns: number) {
  const held = lines.map((line): any => parse(line));
  let selective = 0;
  for await (const { operator, state, entries, fieldsOf, matches, isDecoded } of statesOf(savepoint)) {
    const own = held.filter((entry) => entry.operator === operator.id && entry.state === state.name);
    if (!isDecoded || own.length === 0) continue;
    const subjectsOf = (entry) => (state.kind === 'list' ? entry.value.map((value) => ({ ...entry, value })) : [entry]);
    const all = comparisons(own.flatMap(subjectsOf), fieldsOf(state.views[0]!).types);
    if (all.length === 0) continue;
    const names = entries.map((entry) => nameOf(parse(toJson(entry)), state.kind));
    const agrees = fc.asyncProperty(conditions(fc.oneof(...all), 2), async ({ text, holds }) => {
      const wanted = own.filter((entry) => subjectsOf(entry).some(holds)).map((entry) => nameOf(entry, state.kind));
      const found = matches(text);
      expect(names.filter((_, row) => found[row]).sort(), `${state.name}: ${text}`).toEqual(wanted.sort());
      if (wanted.length > 0 && wanted.length < own.length) selective++;
    });
    await fc.assert(agrees, { seed: 1, numRuns: numRuns * Math.ceil(all.length / 5), endOnFailure: true });
  }
  return selective;
}
