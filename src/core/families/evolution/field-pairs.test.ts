import { expect, test } from 'vitest';
import { pairFields } from './field-pairs.ts';

const named = (names) => names.split(' ').map((name) => ({ name }));

/** Each new field as `name<source`, and then each stored one that is left out as `-name`. */
function paired(stored, next, fields = [], differences = {}, from = 'Dog') {
  const record = { storedName: 'Dog', newName: 'Dog', stored: named(stored), next: named(next), ...differences };
  const pairs = pairFields({ version: 1, classes: [{ from, fields }] }, record);
  return [
    ...pairs.fields.map(({ label, source }) => `${label}<${source?.label ?? ''}`),
    ...pairs.dropped.map(({ label }) => `-${label}`),
  ].join(' ');
}

const take = (field, from) => ({ field, from });

test('fields pair by name, wherever they are', () => {
  expect(paired('a b c', 'd b a')).toBe('d< b<b a<a -c');
});

test('rules swap two fields, or copy one', () => {
  expect(paired('a b', 'a b', [take('a', 'b'), take('b', 'a')])).toBe('a<b b<a');
  expect(paired('a', 'a b', [take('b', 'a')])).toBe('a<a b<a');
});

test("a rule overrules the family's own match", () => {
  const stored = named('a b');
  const alias = { stored, match: () => stored[0] };
  expect(paired('', 'c', [], alias)).toBe('c<a -b');
  expect(paired('', 'c', [take('c', 'b')], alias)).toBe('c<b -a');
});

test('the rules of a class that declares the fields apply too', () => {
  expect(paired('a', 'b', [take('b', 'a')], {}, 'Pet')).toBe('b< -a');
  expect(paired('a', 'b', [take('b', 'a')], { declaringClasses: ['Pet'] }, 'Pet')).toBe('b<a');
});

test('a field that moved down is new unless the plan keeps it', () => {
  expect(paired('a', 'a', [], { movedDown: () => true })).toBe('a< -a');
  expect(paired('a', 'a', [take('a', 'a')], { movedDown: () => true })).toBe('a<a');
});

test('a field whose values go to another starts anew with its default, where the family allows it', () => {
  const rules = [take('b', 'a'), { field: 'a', default: 0 }];
  expect(paired('a', 'a b', rules, { refillsRenamed: true })).toBe('a< b<a');
  expect(paired('a', 'a b', rules)).toBe('a<a b<a');
});

test('a field that the class had lost before is not lost again', () => {
  expect(paired('a b', 'a', [], { isLeftOver: ({ name }) => name === 'b' })).toBe('a<a');
});
