import { expect, test } from 'vitest';
import { parseSources } from '../library.ts';
import { typeText } from '../type-text.ts';

/** The methods of that name, as `javap` lists them after Lombok 1.18.42. */
async function signatures(text, name) {
  const { library } = await parseSources([{ name: 'A.java', text }]);
  const found = library.get('A').methods.filter((method) => method.name === name);
  return found.map(({ access, parameters }) => `${access}(${parameters.map((type) => typeText(type)).join()})`).sort();
}

test.each([
  ['import javax.annotation.Nonnull;', '@Nonnull', 'String'],
  ['import javax.annotation.*;', '@Nonnull', 'String'],
  ['', '@org.jetbrains.annotations.NotNull', 'String'],
  ['import org.springframework.lang.NonNull;', '@NonNull', 'String'],
  ['import org.jspecify.annotations.*;', '@NonNull', 'String'],
  ['import javax.validation.constraints.NotNull;', '@NotNull', ''],
  ['import org.jetbrains.annotations.*; import javax.validation.constraints.NotNull;', '@NotNull', ''],
])('after `%s`, the constructor for a %s field takes (%s)', async (imports, annotation, taken) => {
  const text = `${imports} @lombok.Data public class A { ${annotation} String name; int age; }`;
  expect(await signatures(text, '<init>')).toEqual([`public(${taken})`]);
});

test.each([
  ['@Tolerate', ['public()', 'public(int)'], ['public(String)', 'public(int)']],
  ['', ['public(int)'], ['public(String)']],
])('with `%s` on a constructor and a setter', async (annotation, constructors, setters) => {
  const text = `import lombok.experimental.*; @lombok.Data public class A {
    int age; ${annotation} public A(int age) {} ${annotation} public void setAge(String age) {} }`;
  expect(await signatures(text, '<init>')).toEqual(constructors);
  expect(await signatures(text, 'setAge')).toEqual(setters);
});
