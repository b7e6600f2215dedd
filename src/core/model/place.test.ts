import { expect, test } from 'vitest';
import { placeText } from './place.ts';

test.each([
  [{}, '', ''],
  [{ state: 'dog', path: '' }, 'state dog: ', 'dog'],
  [
    { operator: 'dogs', state: 'dog', path: 'owner.age' },
    'operator dogs, state dog, field owner.age: ',
    'dogs › dog › owner.age',
  ],
  [
    { subtask: 0, state: 'rules', entry: { 'map key': '"a"' } },
    'subtask 0, state rules, map key "a": ',
    '0 › rules › "a"',
  ],
])('%j is worded as a sentence and short', (place, sentence, short) => {
  expect([placeText(place), placeText(place, 'short')]).toEqual([sentence, short]);
});
