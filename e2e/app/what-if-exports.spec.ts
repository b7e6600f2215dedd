import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page, TestInfo } from '@playwright/test';
import { comparable } from '../support/json-lines.ts';
import { evolveOrders, widenAge } from './drafting.ts';
import { dumped, exportToFolder, showExport } from './exporting.ts';
import { expect, fixture, test } from './support.ts';

// e2e/flink/tests/page.flink.ts runs these with PAGE_EXPORTS set, and has real Flink restore what they leave there.

async function expectExport(page: Page, info: TestInfo, name: string, expected: string) {
  const folder = join(process.env.PAGE_EXPORTS ?? info.outputDir, name);
  await showExport(page);
  await exportToFolder(page, folder);
  expect(comparable(dumped(folder))).toEqual(comparable(readFileSync(fixture(expected), 'utf8')));
}

for (const [version, release] of Object.entries({ '1.20': '1.20.1', '2.2': '2.2.0' })) {
  test(`an int becomes a long on Flink ${version}`, async ({ page }, info) => {
    await widenAge(page, release);
    await expectExport(page, info, `dogs-${version}`, 'evolution/int-to-long/expected-plan.jsonl');
  });

  test(`Avro records evolve on Flink ${version}`, async ({ page }, info) => {
    await evolveOrders(page, version);
    await expectExport(page, info, `orders-${version}`, 'avro/expected-new.jsonl');
  });
}
