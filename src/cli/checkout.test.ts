import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { sourceFinder } from './checkout.ts';

const root = mkdtempSync(join(tmpdir(), 'checkout-'));
afterAll(() => rmSync(root, { recursive: true }));

for (const path of [
  'orders/pom.xml',
  'orders/src/main/java/com/acme/Job.java',
  'orders/src/test/java/com/acme/Job.java',
  'orders/target/generated-sources/com/acme/Made.java',
  'orders/src/main/java/com/acme/build/Step.java',
  'orders/src/main/kotlin/Rules.kt',
  'billing/src/main/java/com/acme/Job.java',
]) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), '');
}

test.each([
  ['com/acme/Job.java', 'orders/target/job.jar', 'orders/src/main/java/com/acme/Job.java'],
  ['com/acme/Job.java', 'billing/target/job.jar', 'billing/src/main/java/com/acme/Job.java'],
  ['com/acme/Job.java', 'job.jar', undefined],
  ['com/other/Job.java', 'orders/target/job.jar', undefined],
  ['com/acme/Made.java', 'orders/target/job.jar', undefined],
  ['com/acme/build/Step.java', 'job.jar', 'orders/src/main/java/com/acme/build/Step.java'],
  ['com/acme/Rules.kt', 'job.jar', 'orders/src/main/kotlin/Rules.kt'],
  [join(root, 'billing/src/main/java/com/acme/Job.java'), 'job.jar', 'billing/src/main/java/com/acme/Job.java'],
])('%s of %s is %s', (file, jar, expected) => {
  expect(sourceFinder(root, join(root, jar))(file)).toBe(expected);
});
