import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { classesAt } from '../../../e2e/support/classes.ts';
import { decodingWith } from '../../../e2e/support/families.ts';
import { dump, fixture, openFolder } from '../../../e2e/support/fixtures.ts';
import { targetJob } from '../../../e2e/support/migration.ts';
import { parsePlan } from '../plan/text.ts';
import { planMigration } from './planning.ts';

const text = (path: string) => readFileSync(fixture(path), 'utf8');

async function feesOf(savepoint, from: string, digits: string, classes: Record<string, string>) {
  const json = `{"version":1,"classes":[{"from":"${from}","fields":[{"field":"fee","default":${digits}}]}]}`;
  const job = await targetJob(savepoint, parsePlan(json, 'plan.json'), classes);
  const { result, newDecoding } = await planMigration(savepoint, job);
  const { lines } = await dump({ ...result, decoding: newDecoding });
  return new Set(lines.flatMap((line) => /"fee":([^,}]+)/.exec(line)?.[1] ?? []));
}

describe.each(['12345678901234567.89', '12.50'])('the default %s keeps its digits', (digits) => {
  test.each(['Member', 'Wallet'])('in the class %s, of which only the first is a POJO', async (name) => {
    const decoding = decodingWith(await classesAt(fixture('kryo/club/old')), 1);
    const savepoint = await openFolder(fixture('kryo/club/savepoint-1.20.1'), { decoding });
    const sources = ['Coupon', 'Member', 'Reward', 'Wallet'].map((one) => [
      `${one}.java`,
      text(`kryo/club/old/${one}.java`).replace(`class ${name} {`, '$& public java.math.BigDecimal fee;'),
    ]);
    expect(await feesOf(savepoint, `club.${name}`, digits, Object.fromEntries(sources))).toEqual(
      new Set([`"${digits}"`]),
    );
  });

  test('in an Avro record', async () => {
    const fee = { name: 'fee', type: { type: 'bytes', logicalType: 'decimal', precision: 20, scale: 2 } };
    const schema = text('avro/old/Order.avsc').replace(/"fields"\s*:\s*\[/, `$&${JSON.stringify(fee)},`);
    const classes = { 'Order.avsc': schema, 'Note.java': text('avro/old/Note.java') };
    const savepoint = await openFolder(fixture('avro/savepoint-2.2'));
    expect(await feesOf(savepoint, 'com.acme.shop.Order', digits, classes)).toEqual(new Set([`"${digits}"`]));
  });
});
