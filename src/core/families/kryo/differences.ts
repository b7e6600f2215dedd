import type { JavaType } from '../../java/model.ts';
import { typeText } from '../../java/type-text.ts';
import { BOXES, elementOf } from './graph.ts';
import { isJdk } from './known-classes.ts';
import type { KryoSetup } from './setup.ts';
import { Undecodable } from '../../model/undecodable.ts';
import type { StoredField } from './generics.ts';

export interface Difference {
  readonly className: string;
  readonly field?: string;
  readonly change: 'added' | 'removed' | 'type-changed' | 'constants-changed' | 'final-changed';
  readonly message: string;
  /** Whether the values are right if the bytes still read, as with an `int` that became a `long`. */
  readonly isHarmless: boolean;
}

/** The fields that Kryo stores for a class, if it goes field by field and they are known. */
export function fieldsOf(setup: KryoSetup, className: string): readonly StoredField[] | undefined {
  try {
    return setup.formOf(className).fields;
  } catch (error) {
    if (error instanceof Undecodable) return undefined;
    throw error;
  }
}

function namesIn(type: JavaType | undefined): string[] {
  if (type?.kind === 'class') return [type.name, ...type.args.flatMap(namesIn)];
  return type?.kind === 'array' ? namesIn(type.component) : type?.kind === 'wildcard' ? namesIn(type.upper) : [];
}

/** A class and those that its fields declare, at any depth. Values may hold subclasses too. */
export function declaredClasses(setup: KryoSetup, className: string): string[] {
  const found = new Set([elementOf(className)]);
  for (const name of found)
    for (const { type } of fieldsOf(setup, name) ?? []) for (const each of namesIn(type)) found.add(each);
  return [...found].filter((name) => !isJdk(name) && !BOXES.has(name));
}

/** A type as text in which a primitive and its box are the same. */
export function boxedText(type: JavaType, rename: (name: string) => string = (name) => name): string {
  return type.kind === 'primitive' ? (BOXES.get(type.name) ?? type.name) : typeText(type, rename);
}

/** How a class that both jobs have differs, in what Kryo's bytes depend on. */
export function differences(className: string, old: KryoSetup, next: KryoSetup): Difference[] {
  const [before, after] = [old.model(className), next.model(className)];
  if (!before || !after) return [];
  const found: Difference[] = [];
  const add = (change: Difference['change'], message: string, isHarmless: boolean, field?: string): unknown =>
    found.push({ className, change, message, isHarmless, ...(field === undefined ? {} : { field }) });

  if (old.isFinal(className) !== next.isFinal(className))
    add(
      'final-changed',
      `${className} is ${after.isFinal ? 'now' : 'no longer'} final, which decides whether Kryo stores its name.`,
      true,
    );
  if (before.constants?.some((constant, index) => constant !== after.constants?.[index]))
    add(
      'constants-changed',
      `The constants of ${className} moved or changed, and Kryo stores only their positions.`,
      true,
    );

  const [oldFields = [], newFields = []] = [fieldsOf(old, className), fieldsOf(next, className)];
  for (const { label, type } of newFields) {
    const stored = oldFields.find((field) => field.label === label)?.type;
    const [from, to] = [stored && typeText(stored, String), typeText(type, String)];
    if (!stored)
      add('added', `${className} gained the field ${label}, and Kryo stores fields without their names.`, false, label);
    else if (from !== to) {
      const isWidened = boxedText(stored) === BOXES.get('int') && boxedText(type) === BOXES.get('long');
      add(
        'type-changed',
        `The field ${label} of ${className} changed from ${typeText(stored)} to ${typeText(type)}.`,
        isWidened,
        label,
      );
    }
  }
  for (const { label } of oldFields.filter((field) => !newFields.some((each) => each.label === field.label)))
    add('removed', `${className} lost the field ${label}, and Kryo stores fields without their names.`, false, label);
  return found;
}
