import { classRule } from '../../plan/rules.ts';
import type { Plan } from '../../plan/schema.ts';
import { type FieldPairs, pairFields } from '../evolution/field-pairs.ts';
import { byPair, fieldsNamedBy, namesMatch, pairwise, promotes, sameSchema } from './compatibility.ts';
import { nameInPlan, renamedType } from './names.ts';
import {
  type AvroEnum,
  type AvroField,
  type AvroNamed,
  type AvroRecord,
  type AvroType,
  type AvroUnion,
  isNamed,
  shortName,
  typesWithin,
  typeText,
} from './schema.ts';

// Mirrors Avro's Resolver, which decides how a value is read. It is not quite the test that gives Flink's verdict.

export interface FieldResolution {
  readonly field: AvroField;
  /** The plan says what it holds if it is new. */
  readonly isGiven: boolean;
  /** Absent for a field that the stored record lacks. */
  readonly source?: { readonly field: AvroField; readonly resolution: Resolution } | undefined;
  /** The stored fields that its name and aliases all match, where there are several. */
  readonly rivals?: readonly string[] | undefined;
}

export interface RecordResolution {
  readonly kind: 'record';
  readonly writer: AvroRecord;
  readonly reader: AvroRecord;
  readonly pairs: FieldPairs<AvroField>;
  /** In the new order. */
  readonly fields: readonly FieldResolution[];
}

export interface EnumResolution {
  readonly kind: 'enum';
  readonly writer: AvroEnum;
  readonly reader: AvroEnum;
  /** For each stored symbol its new one, if it has one of its own. */
  readonly symbols: readonly (string | undefined)[];
}

type Step =
  /** Of the same kind, or promoted. */
  | { readonly kind: 'scalar' }
  | { readonly kind: 'mismatch'; readonly reason: string; readonly onlyByName?: boolean }
  | { readonly kind: 'items'; readonly items: Resolution }
  | { readonly kind: 'from-union'; readonly branches: readonly Resolution[] }
  /** With `missed`, the branch is plain to see, but Avro's reader does not find it. */
  | { readonly kind: 'into-union'; readonly index: number; readonly inner: Resolution; readonly missed?: boolean };

/** How a stored type is read as a new one. A graph, as the types are. */
export type Resolution =
  RecordResolution | EnumResolution | (Step & { readonly writer: AvroType; readonly reader: AvroType });

export function partsOf(resolution: Resolution): readonly Resolution[] {
  if (resolution.kind === 'items') return [resolution.items];
  if (resolution.kind === 'from-union') return resolution.branches;
  if (resolution.kind === 'into-union') return [resolution.inner];
  return resolution.kind === 'record' ? resolution.fields.flatMap(({ source }) => source?.resolution ?? []) : [];
}

/** Stored fields that no new field takes. */
export function droppedFields({ pairs }: RecordResolution): AvroField[] {
  return pairs.dropped.map(({ field }) => field);
}

/** With `intoRecords` false, records are among the result but their fields are not. */
export function resolutionsWithin(root: Resolution, intoRecords = true): Resolution[] {
  const all = new Set([root]);
  for (const one of all) if (intoRecords || one.kind !== 'record') for (const part of partsOf(one)) all.add(part);
  return [...all];
}

class Resolver {
  private readonly aliases: ReadonlyMap<string, string>;
  private readonly records = new Map<string, RecordResolution>();

  constructor(
    reader: AvroType,
    private readonly plan: Plan,
    private readonly usesAliases: boolean,
  ) {
    const named = usesAliases ? [...typesWithin(reader)].filter(isNamed) : [];
    this.aliases = new Map(named.flatMap(({ name, aliases }) => aliases.map((alias) => [alias, name])));
  }

  resolve(writer: AvroType, reader: AvroType): Resolution {
    const pair = { writer, reader };
    if (writer.kind === 'union') {
      const inPlace = reader.kind === 'union' && this.equivalent(writer, reader);
      const branches = writer.branches.map((branch, index) =>
        inPlace ? this.intoBranch(branch, reader, index) : this.resolve(branch, reader),
      );
      return { ...pair, kind: 'from-union', branches };
    }
    if (reader.kind === 'union') return this.intoUnion(writer, reader);
    if (writer.kind !== reader.kind)
      return promotes(writer, reader) ? { ...pair, kind: 'scalar' } : mismatch(writer, reader);
    if (isNamed(writer) && isNamed(reader) && !namesMatch({ ...writer, name: this.newName(writer) }, reader)) {
      const reason = `${writer.name} is now ${reader.name}, which has no alias for it.`;
      return { ...pair, kind: 'mismatch', reason, onlyByName: true };
    }
    if (writer.kind === 'record') return this.record(writer, reader as AvroRecord);
    if (writer.kind === 'enum') return this.enum(writer, reader as AvroEnum);
    if ('items' in writer && 'items' in reader)
      return { ...pair, kind: 'items', items: this.resolve(writer.items, reader.items) };
    if (writer.kind === 'fixed' && reader.kind === 'fixed' && writer.size !== reader.size) {
      return {
        ...pair,
        kind: 'mismatch',
        reason: `${writer.name} had ${writer.size} bytes, and now has ${reader.size}.`,
      };
    }
    return { ...pair, kind: 'scalar' };
  }

  private newName(writer: AvroNamed): string {
    const planned = renamedType(this.plan, writer);
    return planned === writer.name ? (this.aliases.get(planned) ?? planned) : planned;
  }

  /** The same but for namespaces. Avro then pairs the branches of two unions by their place. */
  private readonly equivalent = byPair(true, (writer, reader): boolean => {
    if (writer.kind !== reader.kind) return false;
    if (isNamed(writer) && shortName(this.newName(writer)) !== shortName((reader as AvroNamed).name)) return false;
    if (writer.kind === 'union') return pairwise(writer.branches, (reader as AvroUnion).branches, this.equivalent);
    if (writer.kind === 'enum') return writer.symbols.join() === (reader as AvroEnum).symbols.join();
    if (writer.kind === 'fixed') return writer.size === (reader as typeof writer).size;
    if (writer.kind !== 'record')
      return !('items' in writer) || this.equivalent(writer.items, (reader as typeof writer).items);
    const sameField = (stored: AvroField, field: AvroField): boolean =>
      stored.name === field.name && this.equivalent(stored.type, field.type);
    return pairwise(writer.fields, (reader as AvroRecord).fields, sameField);
  });

  private intoBranch(writer: AvroType, reader: AvroUnion, index: number, missed = false): Resolution {
    return { writer, reader, kind: 'into-union', index, inner: this.resolve(writer, reader.branches[index]!), missed };
  }

  private intoUnion(writer: AvroType, reader: AvroUnion): Resolution {
    const { branches } = reader;
    const name = isNamed(writer) ? this.newName(writer) : undefined;
    const exact = branches.findIndex(
      (branch) => branch.kind === writer.kind && (!isNamed(branch) || branch.name === name),
    );
    if (exact >= 0) return this.intoBranch(writer, reader, exact);
    const near =
      name === undefined
        ? branches.findIndex((branch) => promotes(writer, branch))
        : branches.findLastIndex(
            (branch) => branch.kind === writer.kind && isNamed(branch) && shortName(branch.name) === shortName(name),
          );
    if (near >= 0) return this.intoBranch(writer, reader, near, writer.kind === 'enum' || writer.kind === 'fixed');
    const others = branches.filter(({ kind }) => kind !== 'null');
    // An optional type has one branch that could be meant, and saying why that one does not fit is of more use.
    if (others.length === 1 && writer.kind !== 'null')
      return this.intoBranch(writer, reader, branches.indexOf(others[0]!));
    return mismatch(writer, reader);
  }

  private enum(writer: AvroEnum, reader: AvroEnum): Resolution {
    const renamed = new Map(Object.entries(classRule(this.plan, nameInPlan(this.plan, writer))?.constants ?? {}));
    const known = new Set(reader.symbols);
    const symbols = writer.symbols.map((symbol) => renamed.get(symbol) ?? symbol);
    return { kind: 'enum', writer, reader, symbols: symbols.map((symbol) => (known.has(symbol) ? symbol : undefined)) };
  }

  private record(writer: AvroRecord, reader: AvroRecord): Resolution {
    const id = `${writer.name} ${reader.name}`;
    if (this.records.has(id)) return this.records.get(id)!;
    // The reader renames stored fields by their aliases first, and only in a record whose full name it knows.
    const aliased = this.usesAliases && this.newName(writer) === reader.name ? reader.fields : [];
    const newNames = new Map(aliased.flatMap(({ name, aliases }) => aliases.map((alias) => [alias, name])));
    const byNewName = new Map(writer.fields.map((stored) => [newNames.get(stored.name) ?? stored.name, stored]));
    const pairs = pairFields(this.plan, {
      storedName: writer.name,
      newName: reader.name,
      planName: nameInPlan(this.plan, writer),
      stored: writer.fields,
      next: reader.fields,
      match: ({ name }) => byNewName.get(name),
    });
    const fields: FieldResolution[] = [];
    this.records.set(id, { kind: 'record', writer, reader, pairs, fields });
    for (const { field, source, isChosen, isGiven } of pairs.fields) {
      const named = this.usesAliases && !isChosen ? fieldsNamedBy(writer, field) : [];
      fields.push({
        field,
        isGiven,
        source: source && { field: source.field, resolution: this.resolve(source.field.type, field.type) },
        rivals: named.length > 1 ? named.map(({ name }) => name) : undefined,
      });
    }
    return this.records.get(id)!;
  }
}

function mismatch(writer: AvroType, reader: AvroType): Resolution {
  return {
    writer,
    reader,
    kind: 'mismatch',
    reason: `Avro cannot read a stored ${typeText(writer)} as ${typeText(reader)}.`,
  };
}

/** With an empty plan, this is what Avro does by itself. It ignores aliases between equal schemas. */
export function resolveSchemas(writer: AvroType, reader: AvroType, plan: Plan): Resolution {
  return new Resolver(reader, plan, !sameSchema(writer, reader)).resolve(writer, reader);
}
