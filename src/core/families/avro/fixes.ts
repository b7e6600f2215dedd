import type { Obstacle } from '../evolution/field-mapping.ts';
import { fieldFix } from '../evolution/fixes.ts';
import { logicalOf } from './logical.ts';
import { type AvroNamed, typeText } from './schema.ts';
import type { FieldRule, Plan } from '../../plan/schema.ts';
import type { Fix } from '../../plan/finding.ts';
import { nameInPlan } from './names.ts';
import {
  droppedFields,
  type EnumResolution,
  type FieldResolution,
  type RecordResolution,
  type Resolution,
} from './resolution.ts';
import { canConvert } from './scalars.ts';

// What stands in the way of reading a value, in the words and with the mends that both a check and an export give.

export class Obstacles {
  constructor(private readonly plan: Plan) {}

  fieldFix(label: string, owner: AvroNamed, rule: FieldRule, asks?: Fix['asks']): Fix {
    return fieldFix(label, nameInPlan(this.plan, owner), rule, asks);
  }

  /** For a new field: each dropped field that it could be. */
  renames(record: RecordResolution, field: string, candidates = droppedFields(record).map(({ name }) => name)): Fix[] {
    return candidates.map((from) => this.fieldFix(`Renamed from ${from}`, record.writer, { field, from }));
  }

  ofField(record: RecordResolution, { field, source, rivals, isGiven }: FieldResolution): Obstacle | undefined {
    const { name } = field;
    if (rivals) {
      const message = `By its name and aliases, ${name} matches several stored fields: ${rivals.join(', ')}.`;
      return { message, mends: this.renames(record, name, [...rivals]) };
    }
    if (source) return undefined;
    if (field.default !== undefined || isGiven) return undefined;
    return {
      message: `The new field ${name} has no default in its schema.`,
      mends: [
        this.fieldFix('Give it a value', record.writer, { field: name }, 'default'),
        ...this.renames(record, name),
      ],
    };
  }

  ofSymbols(resolution: EnumResolution): Obstacle | undefined {
    const { writer, reader } = resolution;
    const lost = lostSymbols(resolution);
    if (lost.length === 0 || reader.default !== undefined) return undefined;
    const added = reader.symbols.filter((symbol) => !resolution.symbols.includes(symbol));
    const mends = (added.length > 0 ? added : reader.symbols).map((symbol) => ({
      label: `${lost[0]} becomes ${symbol}`,
      patch: { classes: [{ from: nameInPlan(this.plan, writer), constants: { [lost[0]!]: symbol } }] },
    }));
    return { message: `${typeText(reader)} no longer has ${lost.join(', ')}, and has no default.`, mends };
  }

  /** `place` is the field that holds the mismatch, unless it is the whole value. */
  ofMismatch(
    { writer, reader, reason, onlyByName }: Extract<Resolution, { kind: 'mismatch' }>,
    place: { readonly owner: AvroNamed; readonly field: string } | undefined,
  ): Obstacle {
    if (onlyByName) {
      const rule = { from: nameInPlan(this.plan, writer as AvroNamed), to: (reader as AvroNamed).name };
      return { message: reason, mends: [{ label: `Renamed to ${rule.to}`, patch: { classes: [rule] } }] };
    }
    if (!place || !canConvert(writer, reader)) return { message: reason, mends: [] };
    const { owner, field } = place;
    const fix =
      writer.kind === 'null'
        ? this.fieldFix('Give nulls a value', owner, { field }, 'whenNull')
        : this.fieldFix('Convert it', owner, { field, convert: true });
    return { message: reason, mends: [fix] };
  }
}

export function lostSymbols({ writer, symbols }: EnumResolution): string[] {
  return writer.symbols.filter((_, index) => symbols[index] === undefined);
}

/** Avro ignores logical types when it resolves, so a number keeps its digits while its unit or scale changes. */
export function changedMeaning({ kind, writer, reader }: Resolution): string | undefined {
  const [before, after] = kind === 'scalar' ? [logicalOf(writer)?.meaning, logicalOf(reader)?.meaning] : [];
  if (before === undefined || after === undefined || before === after) return undefined;
  return `Avro keeps what is stored, so each ${before} is misread as a ${after}.`;
}
