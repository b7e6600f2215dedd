import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { fixture } from '../../../../e2e/support/fixtures.ts';
import { readerOf, sample, zoo } from '../../../../e2e/support/kryo-samples.ts';
import { libraryOf, parseSources } from '../../java/library.ts';
import { readBounded } from '../../savepoint/entry-codec.ts';
import { restoreSerializer } from '../../model/snapshot.ts';
import { KryoValueCheck } from './kryo-value-check.ts';
import { judgeKryo } from './judge.ts';

const ZOO = readFileSync(fixture('../flink/src/common/kryo/Zoo.java'), 'utf8');

async function edited(from, to) {
  expect(ZOO).toContain(from);
  return (await parseSources([{ name: 'Zoo.java', text: ZOO.replace(from, to) }])).library;
}

function judge({ snapshot, bytes, flinkMajor }, oldClasses, newClasses, toMajor = flinkMajor) {
  const valueCheck = new KryoValueCheck(newClasses, toMajor);
  const serializer = restoreSerializer(snapshot, valueCheck.watch({ classes: oldClasses, flinkMajor }));
  readBounded(serializer, readerOf(bytes), 0, bytes.length);
  return judgeKryo({ old: snapshot, oldClasses, newClasses, fromMajor: flinkMajor, toMajor, valueCheck });
}

describe.each([1, 2] as const)('within Flink %i', (major) => {
  const dog = sample(major, 'subclass');

  test('JDK types need no classes', () => {
    expect(judge(sample(major, 'maps'), undefined, libraryOf([]))).toEqual({ outcome: 'reads', findings: [] });
  });

  test("the job's own classes do", () => {
    expect(judge(dog, zoo, zoo)).toEqual({ outcome: 'reads', findings: [] });
    expect(judge(dog, undefined, zoo)).toMatchObject({ outcome: 'unknown', findings: [{ change: 'not-read' }] });
  });

  test('a subclass that only a value names is missed without the old classes too', async () => {
    const without = await edited('class Dog ', 'class Hound ');
    expect(judge(dog, undefined, without).findings[0]).toMatchObject({ change: 'class-gone', outcome: 'fails' });
  });

  test.each([
    ['a field added', 'int age = -3;', 'int age = -3; int legs;', 'fails', 'added'],
    ['a field removed', 'protected int age = -3;', '', 'fails', 'removed'],
    ['a field retyped', 'int age = -3', 'double age = -3', 'fails', 'type-changed'],
    ['int to long', 'int age = -3', 'long age = -3', 'reads', 'type-changed'],
    ['a field renamed in its place', 'int age = -3', 'int agility = -3', 'unknown', 'added'],
    ['constants reordered', 'SMALL, MEDIUM, LARGE', 'LARGE, MEDIUM, SMALL', 'fails', 'constants-changed'],
    ['unused constants reordered', 'SMALL, MEDIUM, LARGE', 'MEDIUM, SMALL, LARGE', 'reads', 'constants-changed'],
  ])('%s', async (_title, from, to, outcome, change) => {
    const judgement = judge(dog, zoo, await edited(from, to));
    expect([judgement.outcome, judgement.findings[0].change]).toEqual([outcome, change]);
  });

  test('without the values, unchanged classes are not enough', () => {
    const given = { old: dog.snapshot, oldClasses: zoo, newClasses: zoo, fromMajor: major, toMajor: major };
    expect(judgeKryo(given).outcome).toBe('unknown');
  });
});

test('Kryo 5 misreads what Kryo 2 wrote', () => {
  for (const name of ['primitive fields', 'uuid', 'lists'])
    expect(judge(sample(1, name), zoo, zoo, 2).outcome, name).toBe('fails');
  expect(judge(sample(1, 'null'), zoo, zoo, 2).outcome).toBe('reads');
});

test('Kryo 2 does not read all that it writes', () => {
  expect(judge(sample(1, 'immutable'), zoo, zoo).outcome).toBe('fails');
  expect(judge(sample(2, 'immutable'), zoo, zoo).outcome).toBe('reads');
  expect(judge(sample(1, 'type variables'), zoo, zoo).outcome).toBe('unknown');
});

test('the Kryo of Flink 1 cannot read a class that has become a record', () => {
  const asRecord = (model) => (model.name.endsWith('$Tag') ? { ...model, kind: 'record' } : model);
  const changed = libraryOf(zoo.names().map((name) => asRecord(zoo.get(name))));
  expect(judge(sample(1, 'declared fields'), zoo, changed)).toMatchObject({
    outcome: 'fails',
    findings: [{ reason: expect.stringContaining('is a record') }],
  });
});
