import { symlinkSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { type FlinkVersion, flinkClasspath } from './java.ts';
import { output, scratch } from './process.ts';

/** A distribution has neither. With Avro on the class path, Flink registers other classes with Kryo. */
const NOT_IN_DISTRIBUTION = /avro|kafka/;

/** A folder that stands for a distribution's `lib`. */
export async function flinkLib(version: FlinkVersion): Promise<string> {
  const folder = scratch('lib');
  for (const jar of (await flinkClasspath(version)).split(delimiter))
    if (!NOT_IN_DISTRIBUTION.test(basename(jar))) symlinkSync(jar, join(folder, basename(jar)));
  return folder;
}

/** The jars that a job with a Kafka connector brings along. */
export const kafkaJars = async (version: FlinkVersion): Promise<string[]> =>
  (await flinkClasspath(version)).split(delimiter).filter((jar) => basename(jar).includes('kafka'));

export async function jarOf(classes: string, ...options: string[]): Promise<string> {
  const jar = join(scratch('jar'), 'job.jar');
  await output('jar', ['--create', '--file', jar, ...options, '-C', classes, '.']);
  return jar;
}
