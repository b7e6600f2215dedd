import { readFileSync } from 'node:fs';
import { readEnvelope } from '../../src/core/families/shared/envelope.ts';
import { ByteReader } from '../../src/core/io/reader.ts';
import { fromBase64 } from '../../src/core/io/text.ts';
import { restoreSerializer } from '../../src/core/model/snapshot.ts';
import { builtInRegistry } from './families.ts';
import { fixture } from './fixtures.ts';

export const inputOf = (bytes: Uint8Array) => new ByteReader(bytes, { file: 'sample', offset: 0 });

const samplesIn = (file: string) =>
  readFileSync(fixture(file), 'utf8')
    .trimEnd()
    .split('\n')
    .map((text) => {
      const line = JSON.parse(text);
      const snapshotBytes = fromBase64(line.snapshot);
      const snapshot = readEnvelope(inputOf(snapshotBytes), builtInRegistry());
      return {
        name: line.name as string,
        length: line.length as number,
        /** The names of the samples whose state this one restores. */
        restores: line.restores as string[] | undefined,
        snapshotBytes,
        snapshot,
        serializer: restoreSerializer(snapshot),
        bytes: fromBase64(line.values ?? ''),
      };
    });

/** Snapshots and values that Flink 2.2 wrote: see e2e/flink/src/flink-2.2/values. */
export const SAMPLES = samplesIn('operators/values-2.2.jsonl');

/** Of the serializers that Flink 2.3 adds: see e2e/flink/src/flink-2.3/added. */
const ADDED = samplesIn('operators/values-2.3.jsonl');

export const sample = (name: string) => [...SAMPLES, ...ADDED].find((one) => one.name === name)!;

export function valuesOf(name: string) {
  const { serializer, bytes } = sample(name);
  const [input, values] = [inputOf(bytes), [] as any[]];
  while (input.remaining > 0) values.push(serializer.read(input));
  return values;
}
