import { expect, test } from 'vitest';
import { operatorIdOf } from '../model/operator-id.ts';
import { searchOperators } from './operator-search.ts';

// The id that Flink gave the uid dog-operator.
const DOG = 'dd8c578440f364ae91f6a13afdef87fa';
const operators = [{ id: DOG }, { id: operatorIdOf('two words, and more') }];

test.each([
  'dog-operator',
  ' dog-operator ',
  'source\r\ndog-operator\r\n',
  'source, dog-operator;sink',
  '["source","dog-operator"]',
  '- uid: dog-operator',
  'stream.map(x -> \'"\').uid("dog-operator").name("Dogs");',
])('finds the uid in %j', (text) => {
  expect(searchOperators(operators, text).uids).toEqual({ [DOG]: 'dog-operator' });
});

test.each(['a\ntwo words, and more\nb', '.uid("two words, and more")'])('a uid may hold separators: %j', (text) => {
  expect(Object.values(searchOperators(operators, text).uids)).toEqual(['two words, and more']);
});

test('finds the id in an error message, and says which ids are not here', () => {
  const stranger = 'a'.repeat(32);
  const text = `Could not restore keyed state backend for KeyedProcessOperator_${DOG.toUpperCase()}_(1/2), job ${stranger}.`;
  expect(searchOperators(operators, text)).toEqual({ uids: {}, found: [DOG], strangers: [stranger] });
});
