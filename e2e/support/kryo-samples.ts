import { readFileSync } from 'node:fs';
import { parse, stringify } from 'lossless-json';
import { graphReader } from '../../src/core/families/kryo/serializer.ts';
import { KryoSetup } from '../../src/core/families/kryo/setup.ts';
import type { KryoSnapshot } from '../../src/core/families/kryo/snapshot.ts';
import type { KryoVersion } from '../../src/core/families/kryo/wire.ts';
import { writeGraph } from '../../src/core/families/kryo/writer.ts';
import { readEnvelope } from '../../src/core/families/shared/envelope.ts';
import { ByteReader } from '../../src/core/io/reader.ts';
import { fromBase64 } from '../../src/core/io/text.ts';
import { bytesOf } from '../../src/core/io/writer.ts';
import { restoreSerializer } from '../../src/core/model/snapshot.ts';
import { toJson, type Value } from '../../src/core/model/value.ts';
import { classesAt } from './classes.ts';
import { builtInRegistry } from './families.ts';
import { fixture } from './fixtures.ts';
import { comparable } from './json-lines.ts';

export const zoo = await classesAt(fixture('../flink/src/common/kryo/Zoo.java'));

export const readerOf = (bytes: Uint8Array) => new ByteReader(bytes, { file: 'sample', offset: 0 });

/** The lines that `kryo.Main` of e2e/flink prints. */
export function parseSamples(text: string, flinkMajor: 1 | 2) {
  return text
    .trim()
    .split('\n')
    .map((line) => {
      const { name, value, bytes, snapshot } = parse(line) as Record<string, string>;
      const snapshotBytes = fromBase64(snapshot!);
      return {
        name: name!,
        flinkMajor,
        expected: comparable([stringify(value)!]),
        bytes: fromBase64(bytes!),
        snapshotBytes,
        snapshot: readEnvelope(readerOf(snapshotBytes), builtInRegistry()) as KryoSnapshot,
      };
    });
}

export type Sample = ReturnType<typeof parseSamples>[number];

/** What `kryo.Main` printed on Flink 1.20.1 and 2.2.0. */
export const SAMPLES = {
  1: parseSamples(readFileSync(fixture('kryo/values-1.20.jsonl'), 'utf8'), 1),
  2: parseSamples(readFileSync(fixture('kryo/values-2.2.jsonl'), 'utf8'), 2),
};

export const sample = (flinkMajor: 1 | 2, name: string) => SAMPLES[flinkMajor].find((each) => each.name === name)!;

export function decode({ snapshot, flinkMajor, bytes }: Sample): Value {
  const input = readerOf(bytes);
  const value = restoreSerializer(snapshot, { flinkMajor, classes: zoo }).read(input);
  input.expectEnd('the sample');
  return value;
}

/** As Java's printer has it: without the names of subclasses, and of an exception only its message. */
export const plain = (value: Value) =>
  comparable([
    stringify(parse(toJson(value)), (_name, part) => {
      if (Object.getPrototypeOf(part ?? 0) !== Object.prototype) return part;
      const { '@class': _class, ...fields } = part as Record<string, unknown>;
      return 'detailMessage' in fields ? { detailMessage: fields.detailMessage } : fields;
    })!,
  ]);

export function rewrite({ snapshot, flinkMajor, bytes }: Sample, version: KryoVersion): Uint8Array {
  const { root, stop } = graphReader(snapshot, flinkMajor === 1 ? 2 : 5, zoo)(readerOf(bytes));
  if (stop) throw stop;
  return bytesOf((out) => writeGraph(new KryoSetup(version, snapshot.settings, zoo), out, root));
}
