import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { packTar } from 'modern-tar';
import { afterAll, expect, test } from 'vitest';
import { savepointFiles } from './node-files.ts';

const root = mkdtempSync(join(tmpdir(), 'node-files-'));
afterAll(() => rmSync(root, { recursive: true }));

const ofSeven = ['job/chk-7/_metadata', 'job/chk-7/own', 'job/shared/op/a', 'job/taskowned/b'];
const ofJob = [...ofSeven, 'job/chk-8/_metadata', 'job/notes'].sort();
for (const name of [...ofJob, 'outside/c']) {
  mkdirSync(dirname(join(root, name)), { recursive: true });
  writeFileSync(join(root, name), name);
}
symlinkSync(join(root, 'job/chk-7'), join(root, 'latest'));
symlinkSync(join(root, 'outside'), join(root, 'job/dstl'));
symlinkSync(join(root, 'outside/c'), join(root, 'job/shared/link'));
writeFileSync(join(root, 'job.tar'), await packTar(ofJob.map((name) => ({ header: { name, size: 1 }, body: 'x' }))));

const namesAt = async (path: string) => (await savepointFiles(join(root, path))).map(({ name }) => name).sort();

test.each(['job/chk-7', 'job/chk-7/', 'job/chk-7/_metadata', 'latest'])(
  '%s finds what its job shares, and no more',
  async (path) => {
    expect(await namesAt(path)).toEqual(ofSeven);
  },
);

test("a job's folder gives all its checkpoints, without following links", async () => {
  expect(await namesAt('job')).toEqual(ofJob);
});

test('a path into an archive chooses one checkpoint', async () => {
  expect((await namesAt('job.tar/job/chk-8')).filter((name) => name.endsWith('_metadata'))).toEqual([
    'job.tar/job/chk-8/_metadata',
  ]);
  await expect(namesAt('job.tar/job/chk-9')).rejects.toThrow('does not exist');
});
