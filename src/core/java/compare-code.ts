import type { Code, Definition, Definitions } from './definition.ts';
import { Machine } from './evaluation/machine.ts';

/** The words of a method, of what it overrides, and of the methods of those classes that it names. */
function wordsOf(classes: readonly Definition[], name: string): string {
  const names = new Set([name]);
  const words = [];
  for (const each of names) {
    for (const { code } of classes) {
      const listing = code!.listing(each);
      if (listing.length > 0) words.push(listing);
      for (const word of listing) names.add(word);
    }
  }
  return JSON.stringify(words);
}

/** How a method, or with `<init>` the constructors, of a class are written. Nothing if the code is not at hand. */
export function codeOf(
  job: Definitions,
  className: string,
  name: string,
): { readonly form: Code['form']; readonly words: string } | undefined {
  const classes = new Machine(job, className).hierarchy(className).found as Definition[];
  const form = classes[0]?.code?.form;
  return form && classes.every(({ code }) => code) ? { form, words: wordsOf(classes, name) } : undefined;
}

/**
 * Whether a method, or with `<init>` the constructors, of a class are written alike in two jobs. It cannot be told if
 * either lacks the code, or one gives source and the other a class file.
 */
export function isSameCode(old: Definitions, next: Definitions, className: string, name: string): boolean | undefined {
  const [before, after] = [old, next].map((job) => codeOf(job, className, name));
  return before && before.form === after?.form ? before.words === after.words : undefined;
}
