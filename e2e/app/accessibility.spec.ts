import { showExport } from './exporting.ts';
import { entryPane, expect, expectAccessible, openSample, tableRows, test, treeRow } from './support.ts';

for (const colorScheme of ['light', 'dark'] as const) {
  test(`axe finds nothing serious in any view, ${colorScheme}`, async ({ page }) => {
    test.slow();
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await expect(page.getByRole('listitem').first()).toBeVisible();
    await expectAccessible(page);

    await openSample(page, /An int must become a long/);
    await expect(tableRows(page).first()).toContainText('example.com');
    await entryPane(page).getByRole('treeitem').first().click();
    for (const row of ['profile', 'customers', 'Whole savepoint']) {
      await treeRow(page, row).click();
      for (const tab of await page.getByRole('tablist', { name: 'Views' }).getByRole('tab').all()) {
        await tab.click();
        await expect(page.locator('.loading')).toHaveCount(0);
        await expectAccessible(page);
      }
    }

    await showExport(page);
    await expect(page.getByRole('button', { name: 'Download as a zip' })).toBeEnabled();
    await expectAccessible(page);
  });
}
