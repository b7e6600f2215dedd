import { parse, stringify } from 'lossless-json';
import { renamedType } from '../families/avro/names.ts';
import { AvroSchemaError, parseSchemas } from '../families/avro/parse.ts';
import { isNamed, typesWithin } from '../families/avro/schema.ts';
import { AvroSnapshot } from '../families/avro/snapshot.ts';
import { renameSnapshot } from '../families/evolution/job-classes.ts';
import { fileOfClass, isAvroFile } from '../families/evolution/source-files.ts';
import { PojoSnapshot } from '../families/pojo/snapshot.ts';
import { InputError } from '../io/errors.ts';
import { type Diagnostic, parseSources, type SourceText } from '../java/library.ts';
import type { JavaClass } from '../java/model.ts';
import { printSource } from '../java/print-source.ts';
import { classesOfSnapshots, type HoldsNull } from '../job/stored-classes.ts';
import { storedIndex } from '../job/stored-index.ts';
import { untouchedClasses } from '../job/target-job.ts';
import { type TypeSerializerSnapshot as Snapshot, walkSnapshots } from '../model/snapshot.ts';
import { SCHEMA_SLOTS, type SchemaSlot } from '../model/state-schema.ts';
import { renamedClass } from '../plan/rules.ts';
import type { Plan } from '../plan/schema.ts';
import type { Savepoint, State } from '../savepoint/savepoint.ts';

/** A file of the editor. Its text is the plan's source of that name, or else `generated`. */
export interface DraftFile {
  readonly name: string;
  readonly generated: string | undefined;
  /** The classes or Avro types that it declares, by their new names. */
  readonly declares: readonly string[];
}

export interface DraftSources {
  readonly files: readonly DraftFile[];
  readonly diagnostics: readonly Diagnostic[];
  /** The classes of the plan's sources. */
  readonly edited: readonly JavaClass[];
  /** The stored classes under their new names. */
  readonly untouched: readonly JavaClass[];
}

/** The snapshots of these slots of a state, nested ones too, the outermost first. */
export function snapshotsIn(
  savepoint: Savepoint,
  state: State,
  slots: readonly SchemaSlot[] = SCHEMA_SLOTS.toReversed(),
): Snapshot[] {
  const roots = storedIndex(savepoint)
    .schemaGroups(state)
    .flatMap(({ schema }) => slots.flatMap((slot) => schema[slot] ?? []));
  return roots.flatMap((root) => [...walkSnapshots(root)]);
}

/** A snapshot's class, and those that declare its fields. */
export function classesNamed(snapshot: Snapshot): string[] {
  const declaring = snapshot instanceof PojoSnapshot ? snapshot.fields.map((field) => field.declaringClass) : [];
  return [...new Set([snapshot.userClass, ...declaring])].filter((name) => name !== undefined);
}

function renamedClasses(savepoint: Savepoint, plan: Plan, holdsNull: HoldsNull): JavaClass[] {
  const { snapshots } = storedIndex(savepoint);
  const rename = (name: string): string => renamedClass(plan, name);
  const storedName = new Map(snapshots.flatMap(classesNamed).map((name) => [rename(name), name]));
  return classesOfSnapshots(
    snapshots.map((snapshot) => renameSnapshot(snapshot, rename)),
    (name, field) => holdsNull(storedName.get(name) ?? name, field),
  );
}

/** A class from another language may have names that Java cannot write. It has no file. */
function isPrintable(model: JavaClass): boolean {
  try {
    return printSource([model]).length > 0;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

function javaFiles(sources: readonly SourceText[], edited: readonly JavaClass[], untouched: JavaClass[]): DraftFile[] {
  const printed = new Map(printSource(untouched.filter(isPrintable)).map(({ name, text }) => [name, text]));
  const names = (models: readonly JavaClass[]): string[] => models.map(({ name }) => name);
  const own = sources.map(({ name }) => ({
    name,
    generated: printed.get(name),
    declares: names(edited.filter(({ file }) => file === name)),
  }));
  const taken = new Set([...sources.map(({ name }) => name), ...names(edited).map(fileOfClass)]);
  const rest = [...printed].filter(([name]) => !taken.has(name));
  return [
    ...own,
    ...rest.map(([name, generated]) => ({
      name,
      generated,
      declares: names(untouched).filter((className) => fileOfClass(className) === name),
    })),
  ];
}

function avroFiles(savepoint: Savepoint, plan: Plan, diagnostics: Diagnostic[]): DraftFile[] {
  const stored = new Map<string, DraftFile>();
  for (const snapshot of storedIndex(savepoint).snapshots) {
    if (!(snapshot instanceof AvroSnapshot) || !isNamed(snapshot.schema)) continue;
    const name = `${snapshot.schema.name}.avsc`;
    const declares = [...typesWithin(snapshot.schema)].filter(isNamed).map((type) => renamedType(plan, type));
    stored.set(name, { name, generated: `${stringify(parse(snapshot.text), null, 2)}\n`, declares });
  }
  const sources = plan.sources?.filter(isAvroFile) ?? [];
  try {
    parseSchemas(sources);
  } catch (error) {
    if (!(error instanceof AvroSchemaError)) throw error;
    const [, line = 1, column = 1] = /^line (\d+), column (\d+)/.exec(error.place) ?? [];
    const message = error.place.startsWith('line ') ? error.detail : `${error.place}: ${error.detail}`;
    diagnostics.push({ file: error.file, line: Number(line), column: Number(column), message });
  }
  const added = sources.filter(({ name }) => !stored.has(name));
  return [...stored.values(), ...added.map(({ name }) => ({ name, generated: undefined, declares: [] }))];
}

/** The files that the editor offers. Source may be half typed. */
export async function draftSources(savepoint: Savepoint, plan: Plan, holdsNull: HoldsNull): Promise<DraftSources> {
  const sources = plan.sources?.filter((source) => !isAvroFile(source)) ?? [];
  const parsed = sources.length > 0 ? await parseSources(sources, untouchedClasses(savepoint, plan)) : undefined;
  const edited = parsed?.classes ?? [];
  const diagnostics = [...(parsed?.diagnostics ?? [])];
  const untouched = renamedClasses(savepoint, plan, holdsNull);
  const files = [...javaFiles(sources, edited, untouched), ...avroFiles(savepoint, plan, diagnostics)];
  return { files, diagnostics, edited, untouched };
}
