import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkAcceptedNames } from '../../check/accepted-names.ts';
import { dog, field, json, record, RECORD_CASES, size } from '../../../../e2e/support/avro-cases.ts';
import { type AvroOutcome, migration, oursAndFlinks, readerOf } from '../../../../e2e/support/avro.ts';
import { checkFolder } from '../../../../e2e/support/check.ts';
import { openFiles } from '../../../../e2e/support/families.ts';
import { dump, fixture, openFolder } from '../../../../e2e/support/fixtures.ts';
import { comparable } from '../../../../e2e/support/json-lines.ts';
import { filesAt } from '../../../cli/node-files.ts';
import { unwatched } from '../../io/progress.ts';
import { memorySink } from '../../io/sink.ts';
import { bytesOf } from '../../io/writer.ts';
import { libraryOf } from '../../java/library.ts';
import { makeTargetJob } from '../../job/target-job.ts';
import { exportSavepoint } from '../../migrate/export.ts';
import { restoreSerializer } from '../../model/snapshot.ts';
import type { Value } from '../../model/value.ts';
import { type ClassRule, EMPTY_PLAN, type Plan } from '../../plan/schema.ts';
import { explainAvro } from './explain.ts';
import { newAvroSnapshot } from './new-snapshot.ts';
import { parseSchema, parseSchemas } from './parse.ts';
import { AvroSnapshot, GENERIC_RECORD } from './snapshot.ts';

const text = (path: string) => readFileSync(fixture(`avro/${path}`), 'utf8');
const outcomes: Record<string, AvroOutcome> = JSON.parse(text('outcomes.json'));
const snapshot = (schema: object, name = 'a.Dog') => new AvroSnapshot(name, parseSchema({ name, text: json(schema) }));
const planOf = (...classes: ClassRule[]): Plan => ({ version: 1, classes });
const fields = (...rules: NonNullable<ClassRule['fields']>) => planOf({ from: 'a.Dog', fields: rules });
const one = (type: unknown) => dog(field('x', type));
const stamp = (unit: string) => ({ type: 'long', logicalType: `timestamp-${unit}` });

function migrated(oldSchema: object, newSchema: object, plan: Plan, value: Value) {
  const [old, next] = [snapshot(oldSchema), snapshot(newSchema)];
  const { log, apply } = migration(old, next, plan);
  expect(log.blockers).toEqual([]);
  return restoreSerializer(next).read(readerOf(apply(bytesOf((out) => restoreSerializer(old).write(out, value)))));
}

test.each(RECORD_CASES)('as flink-avro: $name', (avroCase) => {
  const [ours, flinks] = oursAndFlinks(avroCase, outcomes[avroCase.name]!);
  expect(ours).toEqual(flinks);
});

describe.each(['1.20', '2.2'])('the savepoint of Flink %s', (version) => {
  const open = () => openFolder(fixture(`avro/savepoint-${version}`));

  test('is dumped', async () => {
    expect(comparable((await dump(await open())).lines)).toEqual(comparable(text('expected.jsonl')));
  });

  test('has its changed fields reported with their schema', async () => {
    const { states } = await checkFolder(fixture(`avro/savepoint-${version}`), { classes: fixture('avro/new') });
    const { fields: reported } = states.find(({ state }) => state === 'specific')!;
    expect([...new Set(reported.map(({ avroSchema }) => avroSchema))]).toEqual(['com.acme.shop.Order']);
  });

  test('is exported for a new schema and a new reflected class', async () => {
    const [savepoint, sink] = [await open(), memorySink()];
    const plan = { ...EMPTY_PLAN, acceptLoss: ['field-renamed:com.acme.shop.Order.coupon'] };
    const job = await makeTargetJob(savepoint, { plan, classFiles: filesAt(fixture('avro/new')) });
    await exportSavepoint(savepoint, job, sink, unwatched, checkAcceptedNames);
    const { lines } = await dump(await openFiles(await sink.written()));
    expect(comparable(lines)).toEqual(comparable(text('expected-new.jsonl')));
  });

  test('has the schemas that its own sources give', async () => {
    const savepoint = await open();
    const job = await makeTargetJob(savepoint, { plan: EMPTY_PLAN, classFiles: filesAt(fixture('avro/old')) });
    const operator = savepoint.operators.find(({ states }) => states.length > 0)!;
    const verdicts = operator.states
      .filter(({ kind }) => kind === 'value')
      .map(({ name, views: [view] }) => {
        const { schema, missing } = job.newSchema(operator, view!);
        return [name, missing, schema.value!.resolveSchemaCompatibility(view!.schema.value!)];
      });
    // The generic record took its schema from the generated class, whose strings are marked, and those of the .avsc are not.
    expect(verdicts).toEqual([
      ['generic', [], 'after-migration'],
      ['reflect', [], 'as-is'],
      ['specific', [], 'as-is'],
    ]);
  });
});

describe('a plan', () => {
  test.each<[string, object, object, Plan, Value, Value]>([
    ['renames', one('int'), dog(field('y', 'long')), fields({ field: 'y', from: 'x' }), { x: 1 }, { y: 1n }],
    [
      'fills',
      dog(),
      one(stamp('millis')),
      fields({ field: 'x', default: '2024-01-01T00:00:00Z' }),
      {},
      { x: '2024-01-01T00:00:00Z' },
    ],
    ['narrows', one('long'), one('int'), fields({ field: 'x', convert: true }), { x: 7n }, { x: 7 }],
    [
      'converts items',
      one({ type: 'array', items: 'int' }),
      one({ type: 'array', items: 'string' }),
      fields({ field: 'x', convert: true }),
      { x: [7] },
      { x: ['7'] },
    ],
    [
      'converts within a union',
      one(['null', 'string']),
      one(['null', size(['S'])]),
      fields({ field: 'x', convert: true }),
      { x: 'S' },
      { x: 'S' },
    ],
    [
      'replaces plain nulls in a union',
      one('null'),
      one(['null', 'int']),
      fields({ field: 'x', whenNull: 5 }),
      { x: null },
      { x: 5 },
    ],
    ['replaces plain nulls', one('null'), one('int'), fields({ field: 'x', whenNull: 5 }), { x: null }, { x: 5 }],
    ['replaces nulls', one(['null', 'int']), one('int'), fields({ field: 'x', whenNull: 5 }), { x: null }, { x: 5 }],
    [
      'keeps a time across units',
      one(stamp('millis')),
      one(stamp('micros')),
      fields({ field: 'x', convert: true }),
      { x: 1000n },
      { x: '1970-01-01T00:00:01Z' },
    ],
    [
      'keeps a number across units',
      one(stamp('millis')),
      one(stamp('micros')),
      fields({ field: 'x', convert: false }),
      { x: 1000n },
      { x: '1970-01-01T00:00:00.001Z' },
    ],
    [
      'renames symbols',
      one(size(['S', 'L'])),
      one(size(['BIG', 'S'])),
      planOf({ from: 'a.Size', constants: { L: 'BIG' } }),
      { x: 'L' },
      { x: 'BIG' },
    ],
    [
      'renames a record',
      one('int'),
      record('b.Hound', [field('x', 'int')]),
      planOf({ from: 'a.Dog', to: 'b.Hound' }),
      { x: 1 },
      { x: 1 },
    ],
  ])('%s', (_, old, next, plan, value, expected) => {
    expect(migrated(old, next, plan, value)).toEqual(expected);
  });

  test.each([
    ['a changed type', one('long'), one('int'), 'Convert it'],
    ['a changed unit', one(stamp('millis')), one(stamp('micros')), 'Convert it'],
    ['a field without a default', dog(), one('int'), 'Give it a value'],
    ['a null that no longer fits', one(['null', 'int']), one('int'), 'Give nulls a value'],
    ['a lost symbol', one(size(['S', 'L'])), one(size(['S', 'XL'])), 'L becomes XL'],
  ])('is asked for by %s', (_, old, next, label) => {
    expect(migration(snapshot(old), snapshot(next)).log.blockers).toMatchObject([
      { path: 'x', mends: expect.arrayContaining([expect.objectContaining({ label })]) },
    ]);
  });

  test('refuses a value that does not fit, and a rule that names nothing', () => {
    expect(() => migrated(one('long'), one('int'), fields({ field: 'x', convert: true }), { x: 2n ** 31n })).toThrow(
      /2147483648 is not/,
    );
    expect(() => migrated(one('int'), one('long'), fields({ field: 'z', convert: true }), { x: 1 })).toThrow(
      /"z". Did you mean "x"/,
    );
  });
});

test('each field is explained', () => {
  const collar = (type: string) => record('a.Collar', [field('size', type)]);
  const { fields, warnings } = explainAvro(
    snapshot(
      dog(
        field('age', 'int'),
        field('name', 'string'),
        field('born', stamp('millis')),
        field('collar', collar('long')),
      ),
    ),
    snapshot(
      dog(
        field('age', 'long'),
        field('nick', 'string', { default: '' }),
        field('born', stamp('micros')),
        field('collar', collar('int')),
      ),
    ),
  );
  expect(fields.map(({ path, change, verdict }) => `${path} ${change} ${verdict}`)).toEqual([
    'age type-changed after-migration',
    'nick added after-migration',
    'born type-changed after-migration',
    'collar type-changed incompatible',
    'collar.size type-changed incompatible',
    'name removed after-migration',
  ]);
  expect(warnings.map(({ code }) => code)).toEqual(['meaning-changed', 'field-removed']);
});

describe('the successor', () => {
  const moved = record('b.Dog', [field('x', 'int')], { aliases: ['a.Dog'] });
  const newSnapshot = (old: AvroSnapshot, schema: object, plan = EMPTY_PLAN, complete = true) =>
    newAvroSnapshot(old, {
      plan,
      classes: libraryOf([]),
      schemas: parseSchemas([{ name: 'x.avsc', text: json(schema) }]),
      complete,
    });

  test('of a generated class that moved is gone, unless the plan moves it', () => {
    expect(newSnapshot(snapshot(one('int')), moved)).toMatchObject({ cause: 'gone', className: 'a.Dog' });
    expect(newSnapshot(snapshot(one('int')), moved, planOf({ from: 'a.Dog', to: 'b.Dog' }))).toMatchObject({
      runtimeClass: 'b.Dog',
    });
  });

  test('of a generic record is found by its alias, and is otherwise unknown', () => {
    const old = snapshot(one('int'), GENERIC_RECORD);
    expect(newSnapshot(old, moved)).toMatchObject({ runtimeClass: GENERIC_RECORD, schema: { name: 'b.Dog' } });
    expect(newSnapshot(old, record('a.Cat', []))).toMatchObject({ cause: 'unknown' });
  });

  test('takes an edited inner type', () => {
    const next = newSnapshot(snapshot(one(size(['S']))), size(['S', 'L']), EMPTY_PLAN, false);
    expect(next).toMatchObject({ schema: { fields: [{ type: { symbols: ['S', 'L'] } }] } });
  });
});
