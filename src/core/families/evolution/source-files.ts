import type { Diagnostic, SourceText } from '../../java/library.ts';
import { packageOf, shortName } from '../../java/type-text.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import type { Finding, Fix } from '../../plan/finding.ts';
import type { Plan } from '../../plan/schema.ts';
import type { Evolution } from './family.ts';
import type { JobClasses } from './job-classes.ts';
import type { Lack } from './snapshot-maker.ts';

// A job's types come from Java, or from files in a family's own language of schemas.

/** A file of the editor. Its text is the plan's source of that name, or else `generated`. */
export interface DraftFile {
  readonly name: string;
  readonly generated: string | undefined;
  /** The classes or other types that it declares, by their new names. */
  readonly declares: readonly string[];
}

/** What a job's files in one language define. */
export interface Schemas {
  has(className: string): boolean;
  snapshotOf(className: string): Snapshot | undefined;
  /** Whether a schema decides what becomes of this stored snapshot, and Flink's type extraction does not. */
  governs(stored: Snapshot): boolean;
  /** For a snapshot that it governs. */
  newSnapshot(stored: Snapshot, job: JobClasses): Snapshot | Lack;
}

/** `stored` is always every distinct snapshot of the savepoint, of any family. */
export interface SchemaLanguage {
  readonly isFile: (file: { readonly name: string }) => boolean;
  /** Throws for a file that is not sound. */
  parse(files: readonly SourceText[]): Schemas;
  /** What `parse` would throw, for files that may be half typed. */
  diagnose(files: readonly SourceText[]): Diagnostic[];
  /** The types within a snapshot that a plan's class rules may name, beside Java's classes. */
  typeNames(snapshot: Snapshot, plan: Plan): string[];
  /** What the new job's files call those types. */
  newNames(snapshot: Snapshot, plan: Plan): string[];
  /** The stored schemas as files. */
  print(stored: readonly Snapshot[], plan: Plan): DraftFile[];
  /** Where the plan's files may not say what was meant. */
  doubts(stored: readonly Snapshot[], plan: Plan): Finding[];
}

export const schemaLanguages = (evolutions: readonly Evolution[]): SchemaLanguage[] =>
  evolutions.flatMap(({ schemaLanguage }) => schemaLanguage ?? []);

export const isSchemaFile = (file: { readonly name: string }, evolutions: readonly Evolution[]): boolean =>
  schemaLanguages(evolutions).some(({ isFile }) => isFile(file));

export const renameFixes = (from: string, names: readonly string[]): Fix[] =>
  names.slice(0, 3).map((to) => ({ label: `It is now ${to}`, patch: { classes: [{ from, to }] } }));

export function topLevelClass(name: string): string {
  return [packageOf(name), shortName(name).split('.')[0]].filter(Boolean).join('.');
}

export const fileOfClass = (name: string): string => `${topLevelClass(name).replaceAll('.', '/')}.java`;
