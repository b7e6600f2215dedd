import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readClassFiles } from '../../src/cli/classes.ts';
import { savepointFiles } from '../../src/cli/node-files.ts';
import { open } from '../../src/core/api/library.ts';
import { memorySource } from '../../src/core/io/source.ts';
import { shared } from '../support/fixtures.ts';

// A description has less to go on than its savepoint, but it must never pass what real Flink failed on or misread.

const runs = readdirSync(shared('corpus/evolution')).flatMap((name) => {
  const folder = shared(`corpus/evolution/${name}`);
  const found = existsSync(`${folder}/case.json`) && JSON.parse(readFileSync(`${folder}/case.json`, 'utf8'));
  return found && !found.beyondClasses ? found.runs.map((run) => ({ name, folder, ...run })) : [];
});

test.each(runs)('$name from $writtenBy to $restoredBy on $backend', async (run) => {
  const { folder, backend, writtenBy, restoredBy } = run;
  const [oldClasses, classes] = ['old', 'new'].map((name) => readClassFiles([`${folder}/${name}`]));
  const files = await savepointFiles(`${folder}/savepoint-${writtenBy}`);
  for (const given of [oldClasses, undefined]) {
    const { text } = await (await open(files, { oldClasses: given })).describe();
    const described = await open([memorySource('job.json', new TextEncoder().encode(text))]);
    expect((await described.describe()).text).toBe(text);
    const unchanged = await described.check({ classes: oldClasses, flink: writtenBy, backend });
    expect(given ? [true] : [true, null]).toContain(unchanged.restores);

    const { restores, losses } = await described.check({ classes, flink: restoredBy, backend });
    if (run.restores && !run.misreads) expect(restores).not.toBe(false);
    else expect(restores === true && losses.length === 0).toBe(false);
  }
});
