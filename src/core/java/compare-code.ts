import type { Definition, Definitions } from './definition.ts';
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

/**
 * Whether a method, or with `<init>` the constructors, of a class are written alike in two jobs. It cannot be told if
 * either lacks the code, or one gives source and the other a class file.
 */
export function isSameCode(old: Definitions, next: Definitions, className: string, name: string): boolean | undefined {
  const [before, after] = [old, next].map((job) => new Machine(job, className).hierarchy(className).found) as [
    Definition[],
    Definition[],
  ];
  const forms = ([own]: readonly Definition[]): unknown => own?.code?.form;
  const isGiven = forms(before) !== undefined && [...before, ...after].every(({ code }) => code);
  return isGiven && forms(before) === forms(after) ? wordsOf(before, name) === wordsOf(after, name) : undefined;
}
