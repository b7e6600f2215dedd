import { expect, test } from 'vitest';
import { operatorCalled } from '../model/operator-id.ts';
import { holdsPatch, mergePlan, type PlanPatch } from './merge.ts';
import { planSteps, withoutStep } from './steps.ts';

const source = operatorCalled('source');
const operators = [source, operatorCalled('other')];
const planOf = (rules: PlanPatch) => ({ version: 1 as const, ...rules });
const read = (offset: number, partition?: number) => ({
  operator: 'source',
  topic: 'orders',
  ...(partition !== undefined && { partition }),
  offset,
});
const state = { operator: 'source', state: 'seen' };
const column = (type: string) => ({ ...state, column: 'value.f0', type });

test.each<[string, PlanPatch, PlanPatch, PlanPatch]>([
  [
    'an offset replaces the earlier one, and goes after the rule for its whole topic so that it counts',
    { kafka: [read(1, 0), read(2)] },
    { kafka: [read(3, 0)] },
    { kafka: [read(2), read(3, 0)] },
  ],
  ['a column has one type', { sql: [column('INT')] }, { sql: [column('BIGINT')] }, { sql: [column('BIGINT')] }],
  [
    'an operator keeps the name that the plan has for it',
    { states: [{ ...state, ttl: true }] },
    { states: [{ ...state, operator: source.id, to: 'met' }] },
    { states: [{ ...state, ttl: true, to: 'met' }] },
  ],
  [
    'deletions of entries add up',
    { states: [{ ...state, delete: [{ key: 1 }] }] },
    { states: [{ ...state, delete: [{ key: 2 }] }] },
    { states: [{ ...state, delete: [{ key: 1 }, { key: 2 }] }] },
  ],
  [
    'a key is deleted once',
    { operators: [{ from: 'source', delete: [{ key: 1 }] }] },
    { operators: [{ from: 'source', delete: [{ key: 1 }, { key: '1' }] }] },
    { operators: [{ from: 'source', delete: [{ key: 1 }, { key: '1' }] }] },
  ],
  [
    'constants add up',
    { classes: [{ from: 'Size', constants: { S: 'SMALL', L: 'BIG' } }] },
    { classes: [{ from: 'Size', constants: { L: 'LARGE' } }] },
    { classes: [{ from: 'Size', constants: { S: 'SMALL', L: 'LARGE' } }] },
  ],
  [
    'an undefined member is taken away',
    { operators: [{ from: 'source', to: ' a', keepSpaces: true }] },
    { operators: [{ from: 'source', to: 'a', keepSpaces: undefined }] },
    { operators: [{ from: 'source', to: 'a' }] },
  ],
  ['a loss is accepted once', { acceptLoss: ['a', 'b'] }, { acceptLoss: ['b', 'c'] }, { acceptLoss: ['a', 'b', 'c'] }],
])('%s', (_name, before, patch, after) => {
  const merged = mergePlan(planOf(before), patch, operators);
  expect(merged).toStrictEqual(planOf(after));
  expect(holdsPatch(planOf(before), patch, operators)).toBe(false);
  expect(holdsPatch(merged, patch, operators)).toBe(true);
});

test('a fix that asks for a value is held once its own rule has one', () => {
  const holds = (states: PlanPatch['states']) =>
    holdsPatch(planOf({ states }), { states: [{ ...state, ttl: true }] }, operators, 'lastAccess');
  const own = { ...state, ttl: true };
  const elsewhere = { ...own, operator: 'other' };
  expect(holds([own, { ...elsewhere, lastAccess: 0 }])).toBe(false);
  expect(holds([{ ...own, lastAccess: 0 }, elsewhere])).toBe(true);
});

test('steps that are worded alike are told apart, and a step keeps its id when it moves', () => {
  const idsOf = (...keys: string[]) =>
    planSteps({ operators }, planOf({ states: [{ ...state, delete: keys.map((key) => ({ key })) }] })).map(
      ({ id }) => id,
    );
  const [one, other] = ['a', 'b'].map((end) => 'x'.repeat(500) + end);
  expect(new Set(idsOf(one, other)).size).toBe(2);
  expect(idsOf(other)).toEqual(idsOf(one, other).slice(1));
});

test('each step of a plan can be taken back alone, and the last leaves nothing', () => {
  let plan = planOf({
    packages: [{ from: 'a', to: 'b' }],
    classes: [
      { from: 'a.Dog', to: 'a.Hound', fields: [{ field: 'years', from: 'age', whenNull: null }] },
      { from: 'a.Cat' },
    ],
    operators: [{ from: 'source', to: ' s', keepSpaces: true, delete: [{ key: 1 }] }],
    states: [{ ...state, drop: false, set: [{ key: 1, value: 2 }] }],
    kafka: [read(1)],
    acceptLoss: ['all'],
  });
  const texts = () => planSteps({ operators }, plan).map(({ text }) => text);
  expect(texts()).toHaveLength(11);
  while (texts().length > 0) {
    const rest = texts().slice(1);
    plan = withoutStep(plan, planSteps({ operators }, plan)[0]!.at);
    expect(texts()).toEqual(rest);
  }
  expect(plan).toStrictEqual({ version: 1 });
});
