import { expect, test, vi } from 'vitest';
import { parseSchema } from '../../src/core/families/avro/parse.ts';
import { UnknownSnapshot } from '../../src/core/families/shared/unknown.ts';
import type { ByteReader } from '../../src/core/io/reader.ts';
import { memorySource } from '../../src/core/io/source.ts';
import { bytesOf } from '../../src/core/io/writer.ts';
import { loadClasses } from '../../src/core/java/library.ts';
import { parsePlan } from '../../src/core/plan/text.ts';
import { builtInRegistry } from '../support/families.ts';
import { inputOf } from './target.ts';

// One case of each kind of fault that the fuzzer has found.

const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
const classes = (text: string) => loadClasses([memorySource('A.java', new TextEncoder().encode(text))]);

test('JSON that nests too deeply is refused with its place', () => {
  const plan = (value: string) =>
    `{"version":1,"classes":[{"from":"A","fields":[{"field":"a","default":\n${value}}]}]}`;
  expect(() => parsePlan(plan(nested(3000)), 'plan.json')).toThrow('1000 levels are nested at line 2, column 996');
  expect(parsePlan(plan(`"\\"${nested(3000)}"`), 'plan.json').classes).toHaveLength(1);
  expect(() => parseSchema({ name: 'a.avsc', text: `{"type":"int","x":\n${nested(3000)}}` })).toThrow(
    /a\.avsc, line 2, column 1000: .*1000 levels/,
  );
});

test.each([3000, 30_000])('source with %i open calls is refused, and leaves the parser sound', async (depth) => {
  await expect(classes(`class A { Object a = List${'.of('.repeat(depth)}); }`)).rejects.toThrow(/^A\.java, line 1/);
  expect((await classes('class A { int a = 7; }')).initialValue('A', 'a')).toEqual({ known: true, value: 7 });
});

test('source with a long run of errors is refused at its line, and leaves the parser sound', async () => {
  await expect(classes(`class A {\n A() { if (s != null) ${'none = ) '.repeat(3000)} 1; }\n}`)).rejects.toThrow(
    /^A\.java, line 2.*too many syntax errors/,
  );
  expect((await classes('class A { int b = 8; }')).initialValue('A', 'b')).toEqual({ known: true, value: 8 });
});

test.each(['1,', 'a<b,', '(a)-b,', 'a.b(),', '(a<b>)c,'])('dense valid source is read: %s', async (element) => {
  const library = await classes(`class A { Object[] all = {${element.repeat(20_000)}}; int last; }\n\n`);
  expect(library.get('A')!.fields.map(({ name }) => name)).toEqual(['all', 'last']);
});

test('a class with thousands of fields gives their initial values', async () => {
  const fields = Array.from({ length: 5000 }, (_, index) => `int f${index} = ${index};`);
  const library = await classes(`class A { ${fields.join('\n')} }`);
  expect(library.initialValue('A', 'f4999')).toEqual({ known: true, value: 4999 });
});

test('long text in an unknown snapshot is scanned once, not from every byte', () => {
  const body = new Uint8Array(1_000_000).fill(0x7a);
  const bytes = bytesOf((out) => (out.utf('com.acme.Custom'), out.i32(1), out.copy(body)));
  const snapshot = builtInRegistry().readFramed(inputOf(bytes)) as UnknownSnapshot;
  expect(snapshot).toBeInstanceOf(UnknownSnapshot);
  expect(snapshot.body.length).toBe(body.length);
});

test('a snapshot that its family refuses is not parsed again for each end that is tried', () => {
  const readSnapshot = vi.fn<(input: ByteReader) => never>((input) => {
    throw input.error('unsupported', 'this version is not known');
  });
  const bytes = bytesOf((out) => {
    for (const name of ['com.acme.Refused', ...Array<string>(500).fill('com.acme.Other')]) {
      out.utf(name);
      out.i32(1);
    }
  });
  const snapshot = builtInRegistry([{ className: 'com.acme.Refused', readSnapshot }]).readFramed(inputOf(bytes));
  expect(snapshot).toMatchObject({ reason: expect.stringContaining('this version is not known') });
  expect(readSnapshot).toHaveBeenCalledOnce();
});
