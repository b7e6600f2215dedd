import { describe, expect, test } from 'vitest';
import { JobClasses } from '../families/evolution/job-classes.ts';
import { SnapshotMaker } from '../families/evolution/snapshot-maker.ts';
import { reflect } from '../families/extraction/types.ts';
import { evolutions } from '../../../e2e/support/families.ts';
import { KryoFallback } from '../families/kryo/snapshot.ts';
import { snapshotBytes } from '../families/shared/envelope.ts';
import { libraryOf, parseSources } from '../java/library.ts';
import { parseType } from '../java/type-text.ts';
import { parseFlinkVersion } from '../model/flink-version.ts';
import { walkSnapshots } from '../model/snapshot.ts';
import { classesOfSnapshots } from './stored-classes.ts';

async function makerOf(members: string, version = '1.20') {
  const text = `package a; import java.util.*; import org.apache.flink.api.java.tuple.*; public class J { ${members} }`;
  const { library, diagnostics } = await parseSources([{ name: 'J.java', text }]);
  expect(diagnostics).toEqual([]);
  const maker = new SnapshotMaker(new JobClasses({ flink: parseFlinkVersion(version), given: library, evolutions }));
  return { maker, of: (type: string) => maker.ofType(reflect(parseType(type, library.names()))) };
}

describe('why a class is no POJO', () => {
  test.each([
    [
      'public static class D { private int age; public int getAge() { return age; } }',
      '`age` is private and has no setter',
    ],
    [
      'public static class D { Integer n; public int getN() { return n; } public void setN(Integer v) {} }',
      'no getter that returns Integer',
    ],
    ['static class D { public int age; }', 'it is not public'],
    ['public class D { public int age; }', 'inner class'],
    ['public static class D { public int age; public D(int age) {} }', 'no constructor without arguments'],
    ['public static class D { public transient int age; }', 'no fields'],
    [
      'public static class B { public int age; } public static class D extends B { public int age; }',
      'in a superclass too',
    ],
  ])('%s', async (members, reason) => {
    expect(((await makerOf(members)).of('D') as KryoFallback).flaw.reason).toContain(reason);
  });

  test.each([
    ['public record D(int age) {}', '1.18', '1.19'],
    [
      'public static class D { boolean isOk; public boolean isOk() { return isOk; } public void setOk(boolean v) {} }',
      '1.20',
      '2.0',
    ],
  ])('%s is one only after %s', async (members, before, after) => {
    expect((await makerOf(members, before)).of('D').describe().family).toBe('kryo');
    expect((await makerOf(members, after)).of('D').describe().family).toBe('pojo');
  });
});

test('a missing superclass is named', async () => {
  const { maker, of } = await makerOf('public static class D extends b.Animal { public int age; }');
  of('D');
  expect(maker.missing).toMatchObject([{ cause: 'unknown', className: 'b.Animal' }]);
});

test('a type factory leaves the stored serializer unjudged', async () => {
  const stored = (await makerOf('public static class D { public int age; }')).of('D');
  const { maker } = await makerOf(
    '@org.apache.flink.api.common.typeinfo.TypeInfo(F.class) public static class D { public int age; }',
  );
  maker.newSnapshot(stored);
  expect(maker.assumed).toMatchObject([{ message: expect.stringContaining('@TypeInfo') }]);
});

test.each(['1.20', '2.2'])('classes made from snapshots extract back to them on %s', async (version) => {
  const { of } = await makerOf(
    `public enum E { B, A }
     public static class Box<T> { public T item; public int size; }
     public static class Top { public long id; }
     public static class Mid extends Top { public Box<E> boxed; }
     public static class Pair extends Tuple2<String, Top> {}
     public static class Cat extends Top { public Pair pair; }
     public static class D extends Mid { public Box<String> text; public D next; public List<Cat> cats; public int[][] grid; public Cat cat; }`,
    version,
  );
  const stored = of('D');
  const snapshots = [...walkSnapshots(stored)];
  const maker = new SnapshotMaker(
    new JobClasses({
      flink: parseFlinkVersion(version),
      given: libraryOf(classesOfSnapshots(snapshots, evolutions)),
      evolutions,
    }),
  );
  expect(snapshotBytes(maker.ofType(reflect(parseType('a.J.D'))))).toEqual(snapshotBytes(stored));
  expect(maker.missing).toEqual([]);
});
