import { expect, test } from 'vitest';
import { fixture, openFolder } from '../../../../e2e/support/fixtures.ts';
import { PojoSnapshot } from '../../families/pojo/snapshot.ts';
import { unwatched } from '../../io/progress.ts';
import { isArray, type Value, valueAt } from '../../model/value.ts';
import { checkConditions, subjectTest } from '../../savepoint/conditions/compile.ts';
import { entryCount } from '../../savepoint/part.ts';
import { scanStates } from '../../savepoint/scan.ts';
import { selectStates } from '../../savepoint/select.ts';
import { fieldPredicate } from './field-predicate.ts';

test('decides as the decoded value does, for every field of every POJO in the shop', async () => {
  const savepoint = await openFolder(fixture('savepoints/1.20-shop-inline/savepoint'));
  const options = { progress: unwatched, label: '', onProblem: () => expect.unreachable() };
  const decided = new Set<string>();
  for await (const [{ view, codec }, batch] of scanStates(savepoint, selectStates(savepoint, {}), options)) {
    const { schema, info } = view;
    if (!(schema.value instanceof PojoSnapshot)) continue;
    const elements = Array.from({ length: entryCount(batch) }, (_, index): readonly Value[] => {
      const value = codec.value(batch, index)!;
      return isArray(value) ? value : [value];
    });
    for (const { name } of schema.value.fields) {
      for (const is of ['=', '!=', '>'] as const) {
        const value = elements.map(([one]) => valueAt(one, [name]) ?? null).find((one) => one !== null) ?? null;
        if (is === '>' && typeof value !== 'number' && typeof value !== 'bigint') continue;
        const logic = checkConditions([{ field: `value.${name}`, is, value }], view, [], savepoint.decoding);
        const [quick, whole] = [fieldPredicate(logic, view, savepoint.decoding)!, subjectTest(logic)];
        elements.forEach((values, index) => {
          const answer = quick(batch, index);
          if (answer === undefined) return;
          expect(answer).toBe(values.some((value) => whole({ value })));
          decided.add(`${info.kind} ${answer}`);
        });
      }
    }
  }
  expect([...decided]).toEqual(expect.arrayContaining(['value true', 'value false', 'list true', 'list false']));
});
