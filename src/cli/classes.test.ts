import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { customLines, example } from '../../e2e/support/custom.ts';
import { fixture } from '../../e2e/support/fixtures.ts';
import { loadPlugins, readClassFiles } from './classes.ts';

const folder = mkdtempSync(join(tmpdir(), 'plugins-'));
afterAll(() => rmSync(folder, { recursive: true }));

function plugin(name: string, text: string) {
  writeFileSync(join(folder, name), text);
  return loadPlugins([join(folder, name)]);
}

test('the example gives the true values', async () => {
  const { actual, expected } = await customLines(fixture('custom'), await loadPlugins([example('geo.mjs')]));
  expect(actual).toEqual(expected);
});

test('a module that is no plugin is told what one is', async () => {
  await expect(plugin('object.mjs', 'export default {}')).rejects.toThrow(
    /object\.mjs cannot be loaded: A plugin is a function/,
  );
});

test.each([
  ['throws', 'input.readInt()', /plugin for .*PointSerializer.* failed: input\.readInt is not a function/],
  ['short', 'input.i32()', /4 bytes are left over/],
  ['undefined', '({ x: void input.i64() })', /neither JSON nor a bigint/],
])('a mistaken plugin leaves values raw, with the reason: %s', async (name, read, reason) => {
  const definition = `{ className: 'com.example.geo.PointSerializer$Snapshot', read: (input) => ${read}, write() {} }`;
  const families = await plugin(`${name}.mjs`, `export default (tools) => [tools.simpleSnapshot(${definition})]`);
  expect((await customLines(fixture('custom'), families)).actual.problems).toContainEqual(
    expect.stringMatching(reason),
  );
});

test('links in a folder of classes are followed, and one that leads nowhere is refused', () => {
  const [classes, elsewhere] = [join(folder, 'classes'), join(folder, 'elsewhere')];
  for (const made of [classes, elsewhere]) mkdirSync(made);
  writeFileSync(join(folder, 'blob'), 'dog');
  writeFileSync(join(elsewhere, 'Cat.class'), 'cat');
  symlinkSync(join(folder, 'blob'), join(classes, 'Dog.class'));
  symlinkSync(elsewhere, join(classes, 'pets'));
  symlinkSync(classes, join(classes, 'loop'));
  symlinkSync(join(folder, 'gone'), join(classes, 'latest.log'));
  const names = readClassFiles([classes]).map(({ name }) => name.slice(classes.length));
  expect(names.toSorted()).toEqual(['/Dog.class', '/pets/Cat.class']);
  symlinkSync(join(folder, 'gone'), join(classes, 'Bird.class'));
  expect(() => readClassFiles([classes])).toThrow(/Bird\.class is a link that leads nowhere/);
});
