import { expect, test } from 'vitest';
import { ENDLESS_WAYS, readEndless } from './jobs.ts';

test('the endless job is read whole when it is told to end', async () => {
  expect(await readEndless('none')).toEqual([]);
});

test.each(ENDLESS_WAYS)('a job that never ends by %s is unknown, with a reason', async (way) => {
  expect(await readEndless(way)).not.toEqual([]);
});
