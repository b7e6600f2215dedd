import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fixture, openFolder } from '../../../e2e/support/fixtures.ts';
import { readClassFiles } from '../../cli/classes.ts';
import type { TargetJobInput } from '../job/model.ts';
import type { PlanPatch } from '../plan/merge.ts';
import { EMPTY_PLAN, type Plan } from '../plan/schema.ts';
import { planSteps } from '../plan/steps.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import type { ClassEdit } from './edit-class.ts';
import { editPlan, type PlanEdit } from './edit-plan.ts';
import { withoutTakenBack } from './taken-back.ts';

const dogs = await openFolder(fixture('evolution/enum-unused-constant-removed/savepoint-2.2.0'));
const [DOG, SIZE] = ['com.acme.Dog', 'com.acme.Size'];
const STATE = { operator: 'dog-operator', state: 'dog' };

/** An edit of the plan, or a change to the draft that is none, such as typed source or a dropped jar. */
type Change = PlanEdit | ((input: TargetJobInput) => TargetJobInput);

/** Goes through the changes as the page does, and gives the steps that are left. */
async function stepsAfter(changes: Change[], savepoint: Savepoint = dogs, opened: Plan = EMPTY_PLAN) {
  let input: TargetJobInput = { plan: opened };
  let chosen = (await withoutTakenBack(savepoint, input, {}))?.chosen;
  for (const change of changes) {
    const isAdding = typeof change !== 'function' && ['merge', 'rename-class'].includes(change.kind);
    const before = isAdding ? input.plan : undefined;
    input =
      typeof change === 'function'
        ? change(input)
        : { ...input, plan: await editPlan(savepoint, input.plan, change, () => false) };
    const pruned = await withoutTakenBack(savepoint, input, { chosen, plan: before });
    if (pruned) [input, chosen] = [{ ...input, plan: pruned.plan }, pruned.chosen];
  }
  return planSteps(savepoint, input.plan).map(({ text }) => text);
}

const member = (stored: string, edit: ClassEdit): PlanEdit => ({ kind: 'member', stored, edit });
const merge = (patch: PlanPatch): PlanEdit => ({ kind: 'merge', patch });
const field = (rule: NonNullable<NonNullable<Plan['classes']>[0]['fields']>[0]) =>
  merge({ classes: [{ from: DOG, fields: [rule] }] });
const constant = (from: string, to: string) => merge({ classes: [{ from: SIZE, constants: { [from]: to } }] });
const source =
  (name: string, text: string | undefined): Change =>
  (input) => ({ ...input, plan: { ...input.plan, sources: text === undefined ? [] : [{ name, text }] } });
const dog = (text: string | undefined) => source('com/acme/Dog.java', text && `package com.acme; ${text}`);
const retype = (name: string, type: string) => member(DOG, { action: 'retype', member: name, type });
const rename = (stored: string, name: string, to: string) => member(stored, { action: 'rename', member: name, to });
const removeSmall = member(SIZE, { action: 'remove', member: 'SMALL' });
const REST = 'public int age; public double weight; public Size size;';

test.each<[string, Change[], string[], Change]>([
  [
    'a removed constant',
    [removeSmall, constant('SMALL', 'MEDIUM')],
    ['SMALL becomes MEDIUM'],
    member(SIZE, { action: 'add', member: 'SMALL' }),
  ],
  [
    'a removed constant, by its source',
    [removeSmall, constant('SMALL', 'MEDIUM')],
    ['SMALL becomes MEDIUM'],
    source('com/acme/Size.java', undefined),
  ],
  [
    'a constant that no value uses',
    [removeSmall, merge({ classes: [{ from: SIZE }] })],
    ['Rewrite Size as its new class'],
    source('com/acme/Size.java', undefined),
  ],
  [
    'a renamed constant',
    [rename(SIZE, 'SMALL', 'TINY'), constant('SMALL', 'TINY')],
    ['SMALL becomes TINY'],
    rename(SIZE, 'TINY', 'SMALL'),
  ],
  [
    'a renamed field',
    [rename(DOG, 'name', 'title'), field({ field: 'title', from: 'name' })],
    ['title takes the values of name'],
    rename(DOG, 'title', 'name'),
  ],
  [
    'a renamed field, by bringing the old one back',
    [rename(DOG, 'name', 'title'), field({ field: 'title', from: 'name' })],
    ['title takes the values of name'],
    member(DOG, { action: 'add', member: 'name', type: 'String' }),
  ],
  [
    'a renamed field, by its source',
    [rename(DOG, 'age', 'years'), retype('years', 'long'), field({ field: 'years', from: 'age', convert: true })],
    ['years takes the values of age', 'Convert years to its new type'],
    dog(undefined),
  ],
  [
    'a retyped field',
    [retype('age', 'long'), field({ field: 'age', convert: true })],
    ['Convert age to its new type'],
    retype('age', 'int'),
  ],
  [
    'a field made primitive',
    [retype('age', 'Integer'), retype('weight', 'Double'), retype('age', 'int'), field({ field: 'age', whenNull: 0 })],
    ['A null in age becomes 0'],
    retype('age', 'Integer'),
  ],
  [
    'an added field',
    [member(DOG, { action: 'add', member: 'country', type: 'String' }), field({ field: 'country', default: 'NL' })],
    ['country starts as "NL"'],
    dog(undefined),
  ],
  [
    'a class renamed in its source',
    [
      dog(`public class Hound { public String name; ${REST} }`),
      merge({ classes: [{ from: DOG, to: 'com.acme.Hound' }] }),
    ],
    ['The class is now com.acme.Hound'],
    dog(undefined),
  ],
  [
    'a class renamed in the table',
    [{ kind: 'rename-class', stored: DOG, to: 'com.acme.Hound' }],
    ['The class is now com.acme.Hound'],
    { kind: 'rename-class', stored: DOG, to: DOG },
  ],
  [
    'TTL',
    [merge({ states: [{ ...STATE, ttl: true }] }), merge({ states: [{ ...STATE, lastAccess: 1700000000000 }] })],
    ['The new job declares it with TTL', 'Entries get the last access 1700000000000'],
    { kind: 'remove', at: ['states', 0, 'ttl'] },
  ],
])('taking back %s takes its rules along', async (_name, edits, steps, takingBack) => {
  expect(await stepsAfter(edits)).toEqual(steps);
  expect(await stepsAfter([...edits, takingBack])).toEqual([]);
});

test("a state's type takes its conversion along", async () => {
  const shop = await openFolder(fixture('savepoints/1.20-shop-inline/savepoint'));
  const state = { operator: 'customers', state: 'cents-spent' };
  const edits = [merge({ states: [{ ...state, type: 'String' }] }), merge({ states: [{ ...state, convert: true }] })];
  expect(await stepsAfter(edits, shop)).toHaveLength(2);
  expect(await stepsAfter([...edits, { kind: 'remove', at: ['states', 0, 'type'] }], shop)).toEqual([]);
});

test('a widened SQL column takes its rule along', async () => {
  const orders = await openFolder(fixture('operators/sql-orders-2.2'));
  const state = 'deduplicate-state';
  const { id: operator } = orders.operators.find(({ states }) => states.some(({ name }) => name === state))!;
  const widen = merge({ sql: [{ operator, state, column: 'value.f0', type: 'VARCHAR(20)' }] });
  const declare = (column: string): PlanEdit => ({ kind: 'column', operator, state, column });
  expect(await stepsAfter([widen, declare('value.f1')], orders)).toEqual(['Declare value.f0 as VARCHAR(20)']);
  expect(await stepsAfter([widen, declare('value.f0')], orders)).toEqual([]);
});

test('a jar that is put aside takes its rules along', async () => {
  const ints = await openFolder(fixture('evolution/int-to-long/savepoint-2.2.0'));
  const classFiles = readClassFiles([fixture('jars/int-to-long.jar')]);
  const edits: Change[] = [(input) => ({ ...input, classFiles }), field({ field: 'age', convert: true })];
  expect(await stepsAfter(edits, ints)).toHaveLength(1);
  expect(await stepsAfter([...edits, ({ plan }) => ({ plan })], ints)).toEqual([]);
});

test('an Avro schema that is put back takes its rules along', async () => {
  const orders = await openFolder(fixture('avro/savepoint-2.2'));
  const text = readFileSync(fixture('avro/old/Order.avsc'), 'utf8').replace(
    '"id", "type": "long"',
    '"id", "type": "int"',
  );
  const convert = merge({ classes: [{ from: 'com.acme.shop.Order', fields: [{ field: 'id', convert: true }] }] });
  const edits = [source('com.acme.shop.Order.avsc', text), convert];
  expect(await stepsAfter(edits, orders)).toHaveLength(1);
  expect(await stepsAfter([...edits, source('', undefined)], orders)).toEqual([]);
});

test('an Avro symbol that is put back takes its rule along', async () => {
  const orders = await openFolder(fixture('avro/savepoint-2.2'));
  const schema = JSON.parse(readFileSync(fixture('avro/old/Order.avsc'), 'utf8'));
  const status = schema.fields.map(({ type }) => type).find(({ type }) => type === 'enum');
  const gone = status.symbols.pop();
  const mapped = merge({
    classes: [{ from: `com.acme.shop.${status.name}`, constants: { [gone]: status.symbols[0] } }],
  });
  const edits = [source('com.acme.shop.Order.avsc', JSON.stringify(schema)), mapped];
  expect(await stepsAfter([...edits, edits[0]], orders)).toHaveLength(1);
  expect(await stepsAfter([...edits, source('', undefined)], orders)).toEqual([]);
});

test('a rename takes the place of the default that the field had', async () => {
  const edits = [rename(DOG, 'name', 'title'), field({ field: 'title', default: 'Rex' })];
  expect(await stepsAfter([...edits, field({ field: 'title', from: 'name' })])).toEqual([
    'title takes the values of name',
  ]);
});

test('rules stay through half-typed source, and through other edits', async () => {
  const edits = [removeSmall, constant('SMALL', 'MEDIUM'), retype('age', 'long'), retype('age', 'int')];
  expect(await stepsAfter(edits)).toEqual(['SMALL becomes MEDIUM']);
  expect(await stepsAfter([...edits, source('com/acme/Size.java', 'enum Size {')])).toEqual(['SMALL becomes MEDIUM']);
});

test('a step that no edit called for stays', async () => {
  const opened: Plan = { version: 1, classes: [{ from: SIZE, constants: { SMALL: 'MEDIUM' } }] };
  const edits = [retype('age', 'long'), retype('age', 'int')];
  expect(await stepsAfter(edits, dogs, opened)).toEqual(['SMALL becomes MEDIUM']);
  expect(await stepsAfter([{ kind: 'rename-class', stored: DOG, to: 'com.acme.Hound' }, ...edits])).toHaveLength(1);
});
