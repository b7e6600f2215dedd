import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { fixture } from '../../../../e2e/support/fixtures.ts';
import { readClassFiles } from '../../../cli/classes.ts';
import { memorySource } from '../../io/source.ts';
import { libraryOf, loadClasses, overlay } from '../library.ts';
import { openJar } from './jar.ts';

const DOG = 'com/acme/Dog.class';
const [built] = readClassFiles([fixture('classes/inline.jar')]);
const plain = await built.read(0, built.size);
const dog = (await openJar(built)).read(DOG).bytes;
const bytesOf = (text) => new TextEncoder().encode(text);
const load = (bytes) => loadClasses([memorySource('job.jar', bytes)]);

test.each([
  ['a file', built],
  ['a source that is only read asynchronously', { ...built, readSync: undefined }],
])('classes and resources of %s are there at once', async (_, source) => {
  const library = overlay(libraryOf([]), await loadClasses([source]));
  expect(library.get('com.acme.Dog').superclass.name).toBe('com.acme.base.Animal');
  expect(library.get('com.acme.Cat')).toBeUndefined();
  expect(library.resource(DOG)).toEqual(dog);
  expect(library.resource('job.properties')).toBeUndefined();
});

describe.each([0, 6])('jars within a jar that is packed at level %i', (level) => {
  const jar = (entries) => zipSync(entries, { level });

  test.each(['lib/model.jar', 'lib/deeper/model.jar'])('%s is on the class path', async (path) => {
    const library = await load(jar({ [path]: plain }));
    expect(library.get('com.acme.Dog').file).toBe(`job.jar!/${path}!/${DOG}`);
    expect(library.names()).toContain('com.acme.Dog');
  });

  test('no others are', async () => {
    const twice = jar({ 'lib/model.jar': plain });
    const library = await load(
      jar({ 'model.jar': plain, 'libs/a.jar': plain, 'lib/a.JAR': plain, 'lib/b.jar': twice }),
    );
    expect(library.names()).toEqual([]);
  });

  test("the job's own entry counts, and then the first jar's", async () => {
    const inner = (text) => jar({ own: bytesOf(text), shared: bytesOf(text) });
    const library = await load(jar({ 'lib/b.jar': inner('b'), 'lib/a.jar': inner('a'), own: bytesOf('job') }));
    expect([library.resource('own'), library.resource('shared')]).toEqual([bytesOf('job'), bytesOf('b')]);
  });

  test('a changed byte is found when its class is asked for', async () => {
    const bytes = jar({ [DOG]: dog });
    bytes[200] ^= 1;
    const library = await load(bytes);
    expect(() => library.get('com.acme.Dog')).toThrow(`${DOG} in job.jar is damaged`);
  });
});

test('a Spring Boot jar is named as one, also behind its launch script', async () => {
  const boot = zipSync({ [`BOOT-INF/classes/${DOG}`]: dog, 'org/springframework/boot/loader/JarLauncher.class': dog });
  for (const bytes of [boot, Buffer.concat([bytesOf('#!/bin/bash\n'), boot])])
    await expect(load(bytes)).rejects.toThrow('job.jar is a Spring Boot jar');
  expect((await load(zipSync({ 'BOOT-INF/classes/A.class': dog, [DOG]: dog }))).get('com.acme.Dog')).toBeDefined();
});

test('an entry with a leading slash spoils nothing, and gives no class', async () => {
  const library = await load(zipSync({ '/job.properties': dog, '/com/acme/Cat.class': dog, [DOG]: dog }));
  expect(library.names()).toEqual(['com.acme.Dog']);
});
