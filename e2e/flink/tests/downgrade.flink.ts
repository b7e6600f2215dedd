import { join } from 'node:path';
import { stringify } from 'lossless-json';
import { expect, test } from 'vitest';
import { operatorIdOf } from '../../../src/core/savepoint/operator-id.ts';
import { ALL_VERSIONS, cliOutput, type FlinkVersion, judge, scratch, writeSources } from '../support/index.ts';
import { everyState, held, REGISTERED, SOURCES } from './every-state.ts';

const classes = writeSources(SOURCES);

/** Newest first. Each version writes a savepoint, and restores exports of its own and of the one before it here. */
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

test('each version restores an export of its own savepoint, and of a newer version’s', async () => {
  const { operators, entries } = portable();
  const job = { operators, registered: REGISTERED };
  const written = entries.map(
    (entry) => stringify(entry, (name, value) => (name === 'operator' ? operatorIdOf(String(value)) : value)) ?? '',
  );
  const saved = new Map<FlinkVersion, string>();

  for (const [index, version] of CHAIN.entries()) {
    saved.set(version, scratch());
    const [{ failure }] = await judge(version, [
      { job: { ...job, backend: 'rocksdb' }, classes, write: entries, format: 'native', save: saved.get(version) },
    ]);
    expect(failure).toBeNull();

    const writers = CHAIN.slice(Math.max(0, index - 2), index + 1);
    const runs = [];
    for (const writer of writers) {
      const restore = join(scratch(), 'export');
      await cliOutput('migrate', saved.get(writer), '--flink', version, '--out', restore);
      runs.push({ job: { ...job, backend: writer === version ? 'rocksdb' : 'heap' }, classes, restore });
    }
    for (const [at, outcome] of (await judge(version, runs)).entries()) {
      const label = `${writers[at]} to ${version}`;
      expect.soft(outcome.failure, label).toBeNull();
      expect.soft(held(outcome.entries), label).toEqual(held(written));
    }
  }
});
