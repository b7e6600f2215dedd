import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readEnvelope, writeEnvelope } from '../../src/core/families/shared/envelope.ts';
import { bytesOf } from '../../src/core/io/writer.ts';
import { parseSources } from '../../src/core/java/library.ts';
import { restoreSerializer } from '../../src/core/model/snapshot.ts';
import { rawReason } from '../../src/core/model/value.ts';
import { readBounded } from '../../src/core/savepoint/entry-codec.ts';
import { builtInRegistry } from '../support/families.ts';
import { shared } from '../support/fixtures.ts';
import { readerOf } from '../support/kryo-samples.ts';

const FOLDER = shared('corpus/public/serializers');
const PACKAGE = 'org.apache.flink.api.java.typeutils.runtime.kryo';
const DOG = `${PACKAGE}.KryoPojosForMigrationTests$Dog`;
const text = `package ${PACKAGE};
class KryoPojosForMigrationTests { abstract static class Animal {} static class Dog extends Animal { String name; } }`;
const { library } = await parseSources([{ name: 'KryoPojosForMigrationTests.java', text }]);

test.each(readdirSync(FOLDER).filter((name) => name.startsWith('kryo-')))('%s', (name) => {
  const stored = new Uint8Array(readFileSync(`${FOLDER}/${name}/serializer-snapshot`));
  const snapshot = readEnvelope(readerOf(stored), builtInRegistry());
  expect(bytesOf((out) => writeEnvelope(out, snapshot))).toEqual(stored);

  const data = readFileSync(`${FOLDER}/${name}/test-data`);
  const flinkMajor = name.endsWith('-2.0') ? 2 : 1;
  const read = (classes?: typeof library) =>
    readBounded(restoreSerializer(snapshot, { flinkMajor, classes }), readerOf(data), 0, data.length);
  expect(rawReason(read())).toContain(DOG);
  if (name.includes('custom')) expect(rawReason(read(library))).toContain('DogKryoSerializer');
  else expect(read(library)).toEqual({ '@class': DOG, name: 'Hasso' });
});
