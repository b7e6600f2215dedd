import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { enter } from '../app/drafting.ts';
import { drop, openTab } from '../app/support.ts';
import { FAILS, FIRST_ROWS, select, timeCount, timeFilter, timeLastRow } from './browser.ts';
import type { Figure } from './figures.ts';
import { markdownTable, timeText } from './report.ts';
import { type Shape, syntheticFolder } from './synthetic.ts';
import { withPage } from './watched-page.ts';

export const SHAPES: readonly Shape[] = [
  { name: 'a list of a million elements', keys: 1, kind: 'list', items: 1e6 },
  { name: 'a map of a million entries', keys: 1, kind: 'map', items: 1e6 },
  { name: 'one key group with nearly all of 2 million keys', keys: 2e6, skewed: true },
  { name: '32,768 key groups', keys: 2e6, maxParallelism: 32_768 },
  { name: 'a file over 4 GiB', keys: 46e6 },
  { name: '200 MB of _metadata: 2,000 operators of 32 subtasks', keys: 440, operators: 2000, subtasks: 32 },
];

// A person reads the table before typing in it.
const READING_MS = 1000;

const STEPS = ['first rows', 'last row', 'filter', 'key', 'sizes', 'edit to verdict'];

async function tryShape(shape: Shape, keep: boolean): Promise<string[]> {
  const folder = await syntheticFolder(shape);
  const rows = shape.keys * (shape.kind === 'map' ? shape.items! : 1);
  const figures: Figure[] = [];
  const note = (figure: Figure): void => {
    console.error(shape.name, STEPS[figures.length], JSON.stringify(figure));
    figures.push(figure);
  };
  let counting: Figure | undefined;
  await withPage(async (watched) => {
    const { page, time } = watched;
    note(await time(() => drop(page, folder), FIRST_ROWS));
    counting = await timeCount(watched);
    // A lone row is in view as soon as it is counted.
    note(rows > 1 ? await timeLastRow(watched, rows) : counting);
    note(await timeFilter(watched, { where: 'logins < 0' }));
    note(await time(() => select(page, { view: 'key', key: '0' }), ['.status-bar [role=status]', /searched/]));
    note(await time(() => select(page, { view: 'size' }), ['.status-bar [role=status]', / in [\d,]+ entr/]));
    await openTab(page, 'What if');
    await page.getByLabel('Type of logins').waitFor();
    await sleep(READING_MS);
    note(await time(() => enter(page, 'Type of logins', 'long'), FAILS));
  });
  if (!keep) rmSync(folder, { recursive: true });
  const worst = (name: 'megabytes' | 'longestTask'): number =>
    Math.round(Math.max(...[counting!, ...figures].map((figure) => figure[name]!)));
  const task = worst('longestTask') === 0 ? 'none' : `${worst('longestTask')} ms`;
  return [shape.name, ...figures.map(({ seconds }) => timeText(seconds)), task, `${worst('megabytes')} MB`];
}

export async function tryExtremes(shapes: readonly Shape[], keep: boolean): Promise<string> {
  const rows: string[][] = [];
  for (const shape of shapes) {
    try {
      rows.push(await tryShape(shape, keep));
    } catch (error) {
      console.error(error);
      rows.push([shape.name, '**failed**']);
      process.exitCode = 1;
    }
  }
  return markdownTable(['input', ...STEPS, 'longest task over 50 ms', 'memory above idle'], rows);
}
