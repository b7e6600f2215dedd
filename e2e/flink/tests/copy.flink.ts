import { join } from 'node:path';
import { stringify } from 'lossless-json';
import { beforeAll, describe, expect, test } from 'vitest';
import { operatorIdOf } from '../../../src/core/model/operator-id.ts';
import { cliOutput, comparable, FLINK_VERSIONS, type Run, scratch, succeed, writeSources } from '../support/index.ts';
import { everyState, held, REGISTERED, SOURCES } from './every-state.ts';

const classes = writeSources(SOURCES);

const FORMS = [
  { backend: 'heap', format: 'canonical', compressed: false },
  { backend: 'rocksdb', format: 'canonical', compressed: true },
  { backend: 'heap', format: 'native', compressed: true },
  { backend: 'rocksdb', format: 'incremental', compressed: false },
] as const;

describe.each(FLINK_VERSIONS)('Flink %s', (version) => {
  const { operators, entries } = everyState(version);
  const job = { operators, registered: REGISTERED };
  const written = entries.map(
    (entry) => stringify(entry, (name, value) => (name === 'operator' ? operatorIdOf(String(value)) : value)) ?? '',
  );
  const savepoints = FORMS.map((form) => ({ ...form, save: scratch() }));

  beforeAll(async () => {
    await succeed(
      version,
      savepoints.map(({ backend, format, compressed, save }) => ({
        job: { ...job, backend, compressed },
        classes,
        write: entries,
        format,
        save,
      })),
    );
  });

  describe.each(savepoints)('$format from $backend, compressed: $compressed', ({ save }) => {
    test('dump gives what was written', async () => {
      expect(comparable(await cliOutput('dump', save))).toEqual(comparable(written));
    });

    test('Flink restores a copy on the heap, and rescaled on RocksDB', async () => {
      const restore = join(scratch(), 'copy');
      await cliOutput('migrate', save, '--out', restore);
      expect(comparable(await cliOutput('dump', restore))).toEqual(comparable(written));

      const rescaled = operators.map((operator) => ({ ...operator, parallelism: 3 }));
      const runs: Run[] = [
        { job: { ...job, backend: 'heap' }, classes, restore },
        { job: { ...job, backend: 'rocksdb', operators: rescaled }, classes, restore },
      ];
      for (const outcome of await succeed(version, runs)) {
        expect(held(outcome.entries)).toEqual(held(written));
        expect(new Set(outcome.verdicts.map(({ verdict }) => verdict))).toEqual(new Set(['as-is']));
      }
    });
  });
});
