import { join } from 'node:path';
import { stringify } from 'lossless-json';
import { expect, test } from 'vitest';
import { operatorIdOf } from '../../../src/core/savepoint/operator-id.ts';
import {
  ALL_VERSIONS,
  cliOutput,
  comparable,
  type FlinkVersion,
  type Run,
  scratch,
  succeed,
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

test('each version restores exports of the savepoints of newer ones', async () => {
  const { operators, entries } = portable();
  const job = { operators, registered: REGISTERED };
  const written = entries.map(
    (entry) => stringify(entry, (name, value) => (name === 'operator' ? operatorIdOf(String(value)) : value)) ?? '',
  );
  const saved = new Map<FlinkVersion, string>();

  for (const [index, version] of CHAIN.entries()) {
    const writers = CHAIN.slice(Math.max(0, index - 2), index);
    const restores: Run[] = [];
    for (const [at, writer] of writers.entries()) {
      const restore = join(scratch(), 'export');
      await cliOutput('migrate', saved.get(writer), '--flink', version, '--out', restore);
      restores.push({ job: { ...job, backend: at === 0 ? 'heap' : 'rocksdb' }, classes, restore });
    }
    const save = scratch();
    saved.set(version, save);
    const own: Run = { job: { ...job, backend: 'rocksdb' }, classes, write: entries, format: 'native', save };
    const [, ...outcomes] = await succeed(version, [own, ...restores]);

    expect.soft(comparable(await cliOutput('dump', save)), version).toEqual(comparable(written));
    for (const [at, outcome] of outcomes.entries())
      expect.soft(held(outcome.entries), `${writers[at]} to ${version}`).toEqual(held(written));
  }
});
