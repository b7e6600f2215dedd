import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkFolder } from '../../../e2e/support/check.ts';
import { fixture } from '../../../e2e/support/fixtures.ts';
import { readClassFiles } from '../../cli/classes.ts';
import { Check } from '../api/check.ts';
import { openJob } from '../api/describe.ts';
import { upgradeOf } from '../api/target-job.ts';
import { unwatched } from '../io/progress.ts';
import { annotationsOf, workflowCommand } from './annotations.ts';

const lineOf = (path: string, line: number) => readFileSync(path, 'utf8').split('\n')[line - 1];

test('each finding is at its line of the job, the gravest first', async () => {
  const [old, next] = ['old', 'new'].map((name) => readClassFiles([fixture(`releases/${name}.jar`)]));
  const job = await openJob(old[0], { launch: { args: ['kryo', 'unboxed'], settings: {} } });
  const launch = { args: ['kryo', 'unboxed', 'by-vet'], settings: {} };
  const report = await new Check(await upgradeOf(job, { classFiles: next, launch }), undefined, unwatched).whole();
  const shown = annotationsOf(report).map(({ level, title, file, line }) => [
    `${level} ${title}`,
    lineOf(fixture(`releases/job/${file}`), line),
  ]);
  expect(shown).toEqual([
    ['error Fails: keeper / kryo / born', expect.stringContaining('new ValueStateDescriptor<>(name, type)')],
    ['error Loss: keeper', expect.stringContaining('visit.vet')],
    ['warning Not judged: keeper / unboxed / age', expect.stringContaining('new ValueStateDescriptor<>(name, type)')],
  ]);
});

test("a field's finding is at the field, where its source is given", async () => {
  const folder = fixture('evolution/int-to-long');
  const report = await checkFolder(`${folder}/savepoint-1.20.1`, { classes: `${folder}/new` });
  const [{ level, file, line }, ...others] = annotationsOf(report);
  expect([level, lineOf(file, line), others]).toEqual(['error', expect.stringContaining('long age'), []]);
});

test('no name can end the command, or add to it', () => {
  const text = 'a,b:c%0A\r\n::stop-commands::\u001b';
  expect(workflowCommand({ level: 'error', title: text, message: text, file: 'a,b.java', line: 3 })).toBe(
    '::error file=a%2Cb.java,line=3,title=a%2Cb%3Ac%250A%0D%0A%3A%3Astop-commands%3A%3A\\u001b::a,b:c%250A%0D%0A::stop-commands::\\u001b',
  );
  expect(workflowCommand({ level: 'notice', title: 't', message: 'm', line: 3 })).toBe('::notice title=t::m');
});
