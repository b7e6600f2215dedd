import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'lossless-json';
import { beforeAll, describe, expect, test } from 'vitest';
import { type AvroOutcome, oursAndFlinks } from '../../support/avro.ts';
import { type AvroCase, RECORD_CASES, TYPE_CASES } from '../../support/avro-cases.ts';
import { fixture } from '../../support/fixtures.ts';
import { cli, cliOutput, comparable, compileClasses, FLINK_VERSIONS, runJava, scratch } from '../support/index.ts';

// WRITE_FIXTURES=1 also keeps what Flink wrote, in e2e/fixtures/avro.
const KEEP = process.env.WRITE_FIXTURES === '1';

describe.each(FLINK_VERSIONS)('flink-avro %s', (version) => {
  async function evolve(cases: readonly AvroCase[]): Promise<AvroOutcome[]> {
    const [request, response] = ['cases.json', 'outcomes.json'].map((name) => join(scratch('avro'), name));
    writeFileSync(request!, JSON.stringify(cases));
    await runJava(version, 'avro.Evolve', [request!, response!]);
    return JSON.parse(readFileSync(response!, 'utf8'));
  }

  test('gives our verdicts, failures and migrated bytes', async () => {
    const cases = [...RECORD_CASES, ...TYPE_CASES];
    const outcomes = await evolve(cases);
    const kept = RECORD_CASES.map(({ name }, index) => `${JSON.stringify(name)}:${JSON.stringify(outcomes[index])}`);
    if (KEEP) writeFileSync(fixture('avro/outcomes.json'), `{\n${kept.join(',\n')}\n}\n`);
    const pairs = cases.map((one, index) => oursAndFlinks(one, outcomes[index]!));
    const differing = pairs.filter(([ours, flinks]) => JSON.stringify(ours) !== JSON.stringify(flinks));
    expect(differing.map(([ours]) => ours)).toEqual(differing.map(([, flinks]) => flinks));
  });

  describe('a state with a field added, one removed and an int promoted', () => {
    const written = scratch('written');
    const generated = { old: scratch('old'), new: scratch('new') };
    let oldClasses: string;
    let newClasses: string;

    /** For each run the values that the job held, or `fails`. */
    async function orders(classes: string, ...runs: [backend: string, from: string, into: string][]) {
      const lines = await runJava(version, 'avro.Orders', [fixture('avro'), ...runs.flat()], { classpath: [classes] });
      return lines.trim().split('\n');
    }

    beforeAll(async () => {
      await runJava(
        version,
        'avro.Generate',
        Object.entries(generated).flatMap(([side, into]) => [fixture(`avro/${side}/Order.avsc`), into]),
      );
      newClasses = await compileClasses(version, generated.new, fixture('avro/new'));
      oldClasses = await compileClasses(version, generated.old, fixture('avro/old'));
      await orders(oldClasses, ['rocksdb', '-', written]);
      if (!KEEP) return;
      rmSync(fixture(`avro/savepoint-${version}`), { recursive: true, force: true });
      cpSync(written, fixture(`avro/savepoint-${version}`), { recursive: true });
    });

    const expected = (name: string) => comparable(readFileSync(fixture(`avro/${name}.jsonl`), 'utf8'));

    test('is dumped', async () => {
      expect(comparable(await cliOutput('dump', written))).toEqual(expected('expected'));
    });

    test.each(['sources', 'class files'])('is unchanged under its own generated and reflected %s', async (form) => {
      const classes = form === 'sources' ? [generated.old, fixture('avro/old/Note.java')] : [oldClasses];
      const report = await cliOutput('check', written, '--json', '--classes', ...classes);
      expect(
        JSON.parse(report)
          .states.filter(({ kind }: any) => kind === 'value')
          .map(({ verdict }: any) => verdict),
      ).toEqual(['as-is', 'as-is', 'as-is']);
    });

    test('fails as it is, for its generic record, and restores once exported', async () => {
      expect((await cli('check', written, '--classes', newClasses)).status).toBe(1);
      const [fromClasses, fromSchema] = [scratch('export'), scratch('export')];
      const meant = ['--accept-loss', 'field-renamed:com.acme.shop.Order.coupon'];
      await cliOutput('migrate', written, '--classes', newClasses, '--out', fromClasses, ...meant);
      await cliOutput('migrate', written, '--classes', fixture('avro/new'), '--out', fromSchema, ...meant);
      const saved = [scratch('saved'), scratch('saved')] as const;
      const [onRocks, onHeap, ...restored] = await orders(
        newClasses,
        ['rocksdb', written, scratch('unused')],
        ['heap', written, scratch('unused')],
        ['rocksdb', fromClasses, saved[0]],
        ['heap', fromSchema, saved[1]],
      );
      expect([onRocks, onHeap]).toEqual(['"fails"', '"fails"']);
      for (const line of restored) {
        const [{ specific, generic }] = parse(line, null, (digits) => digits) as any;
        for (const order of [specific, generic]) {
          expect(order).toMatchObject({ id: '9007199254740993', quantity: '3', status: 'PAID', channel: 'web' });
          expect(order).not.toHaveProperty('coupon');
        }
      }
      for (const folder of saved) expect(comparable(await cliOutput('dump', folder))).toEqual(expected('expected-new'));
    });
  });
});
