import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import {
  CLI,
  drop,
  entryPane,
  expect,
  fixture,
  openSample,
  openTab,
  tableRows,
  test,
  tree,
  treeRow,
} from './support.ts';

const DOGS = fixture('evolution/int-to-long/savepoint-1.20.1');
const DOG_OPERATOR = 'dd8c578440f364ae91f6a13afdef87fa';

test('a dropped folder shows its values, and pointing at a field lights its bytes', async ({ page }) => {
  await drop(page, DOGS);
  await expect(page.getByText('4 entries', { exact: true })).toBeVisible();
  await expect(tableRows(page).filter({ hasText: '"k2"' })).toContainText(['2147483647"바둑이"0.25']);

  await page.getByRole('cell', { name: '"Rex"' }).click();
  const pane = entryPane(page);
  await pane.getByRole('treeitem', { name: /^name "Rex"/ }).hover();
  await expect(pane.locator('.hex-bytes .lit')).toHaveText(['04', '52', '65', '78']);
  await pane.locator('.hex-bytes').getByText('29').hover();
  await expect(pane.locator('.node-row.marked')).toContainText('weight');

  await openTab(page, 'Serializer');
  await expect(page.getByText('POJO: it can evolve.')).toBeVisible();
  await expect(page.getByRole('row', { name: /^age int IntSerializer/ })).toBeVisible();
});

test('the keyboard reaches the tree, the last row and its fields', async ({ page }) => {
  await openSample(page, /An int must become a long/);
  await expect(page.getByText('2,000 entries', { exact: true })).toBeVisible();
  await tableRows(page).first().getByRole('cell').first().click();
  await page.keyboard.press('Control+End');
  await expect(entryPane(page).getByRole('heading')).toHaveText('Entry 2,000');
  await expect(tableRows(page).last()).toBeInViewport();
  const key = await tableRows(page).last().getByRole('cell').first().getByText(/c-\d+/).innerText();
  await expect(entryPane(page).getByRole('treeitem').first()).toContainText(key);

  await entryPane(page).getByRole('treeitem').first().focus();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('ArrowLeft');
  await expect(entryPane(page).getByRole('treeitem')).toHaveCount(2);

  await page.keyboard.press('/');
  await page.keyboard.type('units-');
  await expect(tree(page).getByRole('row')).toHaveCount(3);
  await treeRow(page, 'inventory').click();
  await page.keyboard.press('ArrowDown');
  await expect(page.getByRole('main').getByRole('heading', { level: 2 })).toHaveText('units-sold');
});

test('Back and Forward follow the selection', async ({ page }) => {
  await openSample(page, /An int must become a long/);
  const heading = page.getByRole('main').getByRole('heading', { level: 2 });
  await treeRow(page, 'cart').click();
  await openTab(page, 'Serializer');
  await page.goBack();
  await expect(page.getByRole('tab', { selected: true })).toHaveText('Values');
  await page.goBack();
  await expect(heading).toHaveText('profile');
  await page.goForward();
  await expect(heading).toHaveText('cart');
});

test('Back brings the selected row of the tree into view', async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 260 });
  await openSample(page, /An int must become a long/);
  await treeRow(page, 'cart').click();
  await page.keyboard.press('End');
  await expect(treeRow(page, 'source')).toBeInViewport();
  await page.goBack();
  await expect(treeRow(page, 'cart')).toBeInViewport();
});

test('bytes that are a Protocol Buffers message are read by field number', async ({ page }, info) => {
  const message = Buffer.from([0x08, 0x96, 0x01, 0x12, 0x03, ...Buffer.from('Rex')]).toString('base64');
  const set = [{ key: 'customer-2', field: 'avatarHash', value: message }];
  const [plan, out] = [info.outputPath('plan.json'), info.outputPath('out')];
  writeFileSync(plan, JSON.stringify({ version: 1, states: [{ operator: 'customers', state: 'profile', set }] }));
  execFileSync(process.execPath, [
    CLI,
    'migrate',
    fixture('savepoints/1.20-shop-inline/savepoint'),
    '--plan',
    plan,
    '--out',
    out,
  ]);
  await drop(page, out);
  await treeRow(page, 'profile').click();
  await page.getByText('Read avatarHash as Protocol Buffers').click();
  await expect(page.getByRole('tree', { name: 'avatarHash by field number' }).getByRole('treeitem')).toHaveText([
    /^1150/,
    /^2"Rex"/,
  ]);
});

test('an operator is found by Flink’s error, and named by its uid', async ({ page }) => {
  await drop(page, DOGS);
  const filter = page.getByRole('searchbox', { name: 'Filter operators and states' });
  await filter.fill(`Cannot map checkpoint/savepoint state for operator ${DOG_OPERATOR} to the new program`);
  await expect(tree(page).getByRole('row')).toHaveCount(3);
  await expect(treeRow(page, DOG_OPERATOR)).toBeVisible();
  await filter.fill(`state for operator ${'0'.repeat(32)} to`);
  await expect(page.getByText('This savepoint has no operator')).toBeVisible();
  await filter.clear();

  await page.getByRole('button', { name: 'Paste uids' }).click();
  await page.getByRole('textbox', { name: 'Uids' }).fill('env.fromSource(s).process(p).uid("dog-operator");');
  await expect(page.getByText('Named 1 operator: dog-operator')).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(treeRow(page, 'dog-operator')).toBeVisible();
});

test('a worker that dies is restarted, and browsing goes on', async ({ page }) => {
  await openSample(page, /An int must become a long/);
  await expect(tableRows(page).first()).toContainText('example.com');
  await page.workers()[0]!.evaluate(() => void setTimeout(() => self.close()));
  await expect(page.getByText('It was restarted and the files were opened again.')).toBeVisible();
  await treeRow(page, 'discounts').click();
  await expect(entryPane(page).getByRole('treeitem').first()).toContainText('mapKey');
});
