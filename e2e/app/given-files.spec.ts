import { readFileSync, writeFileSync } from 'node:fs';
import { zipSync } from 'fflate';
import { openWhatIf, verdict } from './drafting.ts';
import { drop, expect, fixture, test } from './support.ts';

const DOGS = fixture('evolution/int-to-long/savepoint-2.2.0');

function saved(name: string, bytes: Uint8Array) {
  const path = test.info().outputPath(name);
  writeFileSync(path, bytes);
  return path;
}

test('the classes of a jar in lib/ are judged', async ({ page }) => {
  await openWhatIf(page, DOGS, 'dog');
  await drop(page, saved('job.jar', zipSync({ 'lib/model.jar': readFileSync(fixture('jars/int-to-long.jar')) })));
  await expect(page.getByText('Convert it').first()).toBeVisible();
  await expect(verdict(page)).toHaveText('1 state fails');
});

for (const [name, bytes, cause] of [
  ['boot.jar', zipSync({ 'BOOT-INF/classes/Dog.class': new Uint8Array(1) }), 'boot.jar is a Spring Boot jar'],
  ['Dog.java', Buffer.from('class Zürich {}', 'latin1'), 'Dog.java is not UTF-8 text'],
  ['Order.avsc', Buffer.from('"Zürich"', 'latin1'), 'Order.avsc is not UTF-8 text'],
  ['plan.json', Buffer.from('"Zürich"', 'latin1'), 'plan.json is not UTF-8 text'],
] as const) {
  test(`it is said that ${cause}`, async ({ page }) => {
    await openWhatIf(page, DOGS, 'dog');
    await drop(page, saved(name, bytes));
    await expect(page.getByText(cause).first()).toBeVisible();
  });
}

test('a zip with a changed byte is not opened', async ({ page }) => {
  const bytes = Buffer.from(zipSync({ 'savepoint/_metadata': readFileSync(`${DOGS}/_metadata`) }, { level: 0 }));
  bytes[bytes.indexOf('Rex')]! ^= 1;
  await drop(page, saved('savepoint.zip', bytes));
  await expect(page.getByText('savepoint/_metadata in savepoint.zip is damaged')).toBeVisible();
});
