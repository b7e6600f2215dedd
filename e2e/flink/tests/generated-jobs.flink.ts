import { describe, expect, test } from 'vitest';
import { readClassFiles } from '../../../src/cli/classes.ts';
import { probeAnswers } from '../../../src/cli/probe.ts';
import { parseProbed } from '../../../src/core/job/probed.ts';
import { readJob } from '../../../src/core/job/read-job.ts';
import { parseFlinkVersion } from '../../../src/core/model/flink-version.ts';
import { disagreements, unknowns } from '../../support/declarations.ts';
import { compileClasses, FLINK_VERSIONS, writeSources } from '../support/index.ts';
import { flinkLib, jarOf } from '../support/jobs.ts';
import { generatedSources, generateJob } from './jobs/generate.ts';
import { EAGER } from './jobs/job-source.ts';

const [JOBS, SEED] = [Number(process.env.JOBS ?? 300), Number(process.env.SEED ?? 1)];

describe.each(FLINK_VERSIONS)('Flink %s', (version) => {
  test(`gives ${JOBS} generated jobs the ids, keys and states that were read from their classes`, async () => {
    const jobs = Array.from({ length: JOBS }, (_, index) => generateJob(version, SEED, index));
    const jar = await jarOf(await compileClasses(version, writeSources(generatedSources(version, jobs))));
    const launches = jobs.map(({ mainClass, args, settings }) => ({ mainClass, args: [...args, EAGER], settings }));
    const { lines, failure } = await probeAnswers([jar], launches, await flinkLib(version));
    expect(lines.length, failure).toBe(JOBS);

    const faults: string[] = [];
    for (const [index, job] of jobs.entries()) {
      const probed = parseProbed(lines[index]);
      // The probe rightly notes the lazy declarations, which it was made to see.
      const operators = probed.operators.map((one) => ({
        ...one,
        gaps: one.gaps.filter(({ code }: any) => code !== 'lazy'),
      }));
      const real = { ...probed, operators };
      const read = (await readJob(readClassFiles([jar]), job, parseFlinkVersion(version)))!;
      const found = [...unknowns(real), ...unknowns(read), ...disagreements(read, real)];
      faults.push(...found.map((fault) => `${job.mainClass}: ${fault}`));
    }
    expect(faults).toEqual([]);
  });
});
