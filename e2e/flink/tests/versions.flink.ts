import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { fixture } from '../../support/fixtures.ts';
import { ALL_VERSIONS, cli, cliOutput, judge, type Run, runJava, scratch, writeSources } from '../support/index.ts';
import { jobOf, SCENARIOS } from './versions/scenarios.ts';

// What the backends of each version do with a change, which no comparison of snapshots shows.

const BACKENDS = ['heap', 'rocksdb'] as const;
/** The judge writes no entry, so only its savepoint meets what fails on writing. */
const MOMENT_OF_STAGE = { restore: 'restore', declare: 'declare', access: 'access', save: 'write' };

const sources = (classes: string[]) =>
  writeSources(
    Object.fromEntries(classes.map((text) => [`${/class (\w+)/.exec(text)![1]}.java`, `package com.acme; ${text}`])),
  );

describe.each(ALL_VERSIONS)('Flink %s', (version) => {
  const scenarios = SCENARIOS.filter(({ needsFlink2 }) => !needsFlink2 || version.startsWith('2.'));
  const cases = scenarios.map((scenario) => {
    const folder = scratch('versions');
    const [saved, declared, exported, plan] = ['saved', 'declared', 'exported', 'plan.json'].map((name) =>
      join(folder, name),
    );
    const [old, next] = scenario.classes?.map(sources) ?? [[], []];
    const flags = ['--flink', version, '--new-savepoint', declared, ...(scenario.classes ? ['--classes', next] : [])];
    return { scenario, saved, declared, exported, plan, old, next, flags };
  });
  const trials = [];

  beforeAll(async () => {
    const written = await judge(
      version,
      cases.flatMap(({ scenario: { states }, old, next, saved, declared }): Run[] => [
        {
          job: jobOf(states, 'old', 'rocksdb'),
          classes: old,
          write: states.flatMap(({ name, entries }) => entries.map((entry) => ({ state: name, key: 'k', ...entry }))),
          save: saved,
        },
        { job: jobOf(states, 'next', 'heap'), classes: next, save: declared },
      ]),
    );
    expect(written.flatMap(({ failure }) => failure?.trace ?? [])).toEqual([]);

    for (const { scenario, saved, exported, plan, next, flags } of cases) {
      const report = JSON.parse((await cli('check', saved, ...flags, '--json')).stdout);
      for (const backend of BACKENDS) {
        const outcomeOf = ({ name }) => report.states.find(({ state }) => state === name).outcomes[backend];
        // One job tries all that we take to restore. A failure ends a job, so each of those has its own.
        const sound = scenario.states.filter((state) => outcomeOf(state).restores);
        const groups = [sound, ...scenario.states.filter((state) => !sound.includes(state)).map((state) => [state])];
        for (const states of groups.filter(({ length }) => length > 0)) {
          const save = scenario.unsavable ? undefined : scratch();
          const run = { job: jobOf(states, 'next', backend), classes: next, restore: saved, save };
          const label = `${scenario.name}: ${states.map(({ name }) => name).join(', ')} on ${backend}`;
          trials.push({ run, label, predicted: outcomeOf(states[0]), exports: false });
        }
      }
      if (!scenario.plan) continue;
      writeFileSync(plan, JSON.stringify({ version: 1, ...scenario.plan }));
      await cliOutput('migrate', saved, ...flags, '--plan', plan, '--out', exported);
      const run = { job: jobOf(scenario.states, 'next', 'rocksdb'), classes: next, restore: exported, save: scratch() };
      trials.push({ run, label: scenario.name, states: scenario.states, exports: true });
    }
    const outcomes = await judge(
      version,
      trials.map(({ run }) => run),
    );
    for (const [index, outcome] of outcomes.entries()) trials[index].outcome = outcome;
  });

  test('fails where and when we say, and nowhere else', () => {
    for (const { run, label, predicted, outcome } of trials.filter(({ exports }) => !exports)) {
      const { failure } = outcome;
      const about = `${label} / Flink: ${failure?.message}`;
      // RocksDB saves bytes, so it fails only once the job writes such a value.
      if (predicted.failsAt === 'write' && run.job.backend === 'rocksdb') {
        expect.soft(failure, about).toBeNull();
        continue;
      }
      expect.soft(predicted.restores, about).toBe(failure === null);
      if (!failure) continue;
      expect.soft(predicted.failsAt, about).toBe(MOMENT_OF_STAGE[failure.stage]);
      expect
        .soft(failure.trace, about)
        .toMatch(new RegExp(predicted.exception?.replace(/:.*/, '').replace(' or ', '|')));
    }
  });

  test('restores the export of each change', () => {
    for (const { label, states, outcome } of trials.filter(({ exports }) => exports)) {
      expect.soft(outcome.failure, label).toBeNull();
      const lines = outcome.entries.map((line) => JSON.parse(line));
      for (const { name, exported } of states) {
        const values = lines.filter(({ state }) => state === name).map(({ value }) => value);
        expect.soft(values, `${label}: ${name}`).toEqual(exported);
      }
    }
  });
});

test.runIf(ALL_VERSIONS.includes('2.3'))(
  'Flink 2.3 writes the snapshots and values that the unit tests read',
  async () => {
    await expect(await runJava('2.3', 'added.Main')).toMatchFileSnapshot(fixture('operators/values-2.3.jsonl'));
  },
);
