// declare JAR LAUNCH [LIB]: prints the ids of the job's operators, read from the jar or probed with that Flink.
import { readClassFiles } from '../../src/cli/classes.ts';
import { probeJob } from '../../src/cli/probe.ts';
import { readJob } from '../../src/core/job/read-job.ts';

const [jar, launch, lib] = process.argv.slice(2);
const job = lib
  ? await probeJob([jar], JSON.parse(launch), lib)
  : await readJob(readClassFiles([jar]), JSON.parse(launch), { major: 1, minor: 20 });
console.log(JSON.stringify([job!.gaps, job!.operators.map(({ id }) => JSON.stringify(id)).sort()]));
