import { join } from 'node:path';
import { stringify } from 'lossless-json';
import { expect, test } from 'vitest';
import { operatorIdOf } from '../../../src/core/model/operator-id.ts';
import {
  ALL_VERSIONS,
  cli,
  cliOutput,
  comparable,
  type FlinkVersion,
  type Run,
  scratch,
  judge,
  writeSources,
} from '../support/index.ts';
import { everyState, held, REGISTERED, SOURCES } from './every-state.ts';

const classes = writeSources(SOURCES);

/** Newest first. Each version writes a savepoint, and restores exports from the two before it here. */
const CHAIN = ALL_VERSIONS.toReversed();

/** Flink 1.18 stores records with Kryo. */
function portable() {
  const { operators, entries } = everyState('1.20');
  const isPortable = (state: string) => !['record', 'pojo', 'union'].includes(state);
  return {
    operators: operators.map((one) => ({ ...one, states: one.states.filter(({ name }) => isPortable(name)) })),
    entries: entries.filter(({ state }) => isPortable(state)),
  };
}

test('each version restores exports of the savepoints of newer ones, and those themselves where we say so', async () => {
  const { operators, entries } = portable();
  const job = { operators, registered: REGISTERED, compressed: true };
  const written = entries.map(
    (entry) => stringify(entry, (name, value) => (name === 'operator' ? operatorIdOf(String(value)) : value)) ?? '',
  );
  const saved = new Map<FlinkVersion, string>();

  for (const [index, version] of CHAIN.entries()) {
    const writers = CHAIN.slice(Math.max(0, index - 2), index);
    const restores = new Map<string, Run>();
    for (const [at, writer] of writers.entries()) {
      const restore = join(scratch(), 'export');
      await cliOutput('migrate', saved.get(writer), '--flink', version, '--out', restore);
      restores.set(`${writer} exported to ${version}`, {
        job: { ...job, backend: at === 0 ? 'heap' : 'rocksdb' },
        classes,
        restore,
      });
      if ((await cli('check', saved.get(writer), '--flink', version)).status === 0)
        restores.set(`${writer} as it is on ${version}`, {
          job: { ...job, backend: 'rocksdb' },
          classes,
          restore: saved.get(writer),
        });
    }
    const save = scratch();
    saved.set(version, save);
    const own: Run = { job: { ...job, backend: 'rocksdb' }, classes, write: entries, format: 'native', save };
    const [, ...outcomes] = await judge(version, [own, ...restores.values()]);

    expect.soft(comparable(await cliOutput('dump', save)), version).toEqual(comparable(written));
    for (const [at, label] of [...restores.keys()].entries()) {
      const { failure, entries: read } = outcomes[at];
      expect.soft(failure, label).toBeNull();
      if (!failure) expect.soft(held(read), label).toEqual(held(written));
    }
  }
});
