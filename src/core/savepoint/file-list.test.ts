import { describe, expect, test } from 'vitest';
import { openFiles } from '../../../e2e/support/families.ts';
import { fixture } from '../../../e2e/support/fixtures.ts';
import { savepointFiles } from '../../cli/node-files.ts';
import { memorySource } from '../io/source.ts';
import { listFiles, listSavepoints } from './file-list.ts';
import { FileResolver, MissingFileError } from './file-resolver.ts';

const file = (name: string, size = 4) => memorySource(name, new Uint8Array(size));

describe('matching paths', () => {
  const UUID = '3006fbdb-5d3c-44cd-9850-f1a6a6f0f918';
  const absolute = { kind: 'absolute', path: `s3://bucket/job/shared/${UUID}`, size: 4 } as const;
  function open(handle: Parameters<FileResolver['open']>[0], ...given: ReturnType<typeof file>[]) {
    const metadata = file('copy/chk-3/_metadata');
    return new FileResolver([metadata, ...given], metadata).open(handle).name;
  }

  test('takes the longest end of the path, then the nearest file', () => {
    expect(open(absolute, file(`loose/${UUID}`), file(`far/shared/${UUID}`), file(`copy/shared/${UUID}`))).toBe(
      `copy/shared/${UUID}`,
    );
  });

  test('takes a whole file that was given later in place of one that is cut off', () => {
    expect(() => open(absolute, file(`copy/shared/${UUID}`, 3))).toThrow('has 3 bytes, but _metadata says 4');
    expect(open(absolute, file(`copy/shared/${UUID}`, 3), file(UUID))).toBe(UUID);
  });

  test('does not choose between equal matches', () => {
    expect(() => open(absolute, file(`a/${UUID}`), file(`b/${UUID}`))).toThrow(`could be a/${UUID} or b/${UUID}`);
  });

  test('takes neither a common name from elsewhere nor a file of another savepoint', () => {
    expect(() => open({ ...absolute, path: 'hdfs://x/db/000012.sst' }, file('other/000012.sst'))).toThrow(
      MissingFileError,
    );
    expect(() =>
      open({ kind: 'relative', path: UUID, size: 4 }, file('other/_metadata'), file(`other/${UUID}`)),
    ).toThrow(MissingFileError);
  });

  test('checks that a segment lies within its file', () => {
    expect(() => open({ ...absolute, kind: 'segment', start: 1 }, file(UUID))).toThrow('at least 5');
  });
});

test('lists the checkpoints to choose from, and the files of the chosen one', async () => {
  const own = await savepointFiles(fixture('checkpoints/1.20-incremental-lz4/savepoint'));
  const other = await savepointFiles(fixture('checkpoints/1.20-unaligned-heap/savepoint/chk-2'));
  const lost = own.find(({ name }) => name.endsWith('3006fbdb-5d3c-44cd-9850-f1a6a6f0f918'))!;
  const files = [...other, ...own.filter((one) => one !== lost), file('savepoint/shared/stray')];
  const choices = await listSavepoints(files);
  expect(choices).toMatchObject([
    { folder: 'savepoint/chk-3', checkpointId: 3n },
    { folder: 'savepoint/chk-2', checkpointId: 2n },
  ]);
  const { referenced, others } = await listFiles(await openFiles(files, { metadata: choices[0]!.metadata }));
  expect(referenced).toHaveLength(own.length - 1);
  expect(referenced.filter(({ status }) => status !== 'found')).toMatchObject([
    { status: 'missing', size: 5202, owners: [{ holds: expect.stringMatching(/^keyed state \(\d+\.sst\)$/) }] },
  ]);
  expect(others).toEqual([
    ...other.map(({ name, size }) => ({ name, size, neededBy: ['savepoint/chk-2'] })),
    { name: 'savepoint/shared/stray', size: 4, neededBy: [] },
  ]);
});
