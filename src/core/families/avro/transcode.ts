import { stringify } from 'lossless-json';
import { ValueError } from '../../io/errors.ts';
import { bytesOf } from '../../io/writer.ts';
import { sameSchema } from './compatibility.ts';
import { avroDataType } from './data-type.ts';
import { defaultBytes } from './defaults.ts';
import { readChoice } from './encoding.ts';
import { type AvroNamed, type AvroType, typeText } from './schema.ts';
import { AvroSnapshot } from './snapshot.ts';
import { avroSerializer, takesBytes } from './values.ts';
import { misfitText, parseValue } from '../../model/parse-value.ts';
import { excerpt, inField, misfit, type Value } from '../../model/value.ts';
import { noteRemoved } from '../evolution/renamed-field.ts';
import type { MigrationRule, TranscodeContext, Transcode } from '../evolution/transcode.ts';
import { copying } from '../evolution/splice.ts';
import type { FieldRule, Plan } from '../../plan/schema.ts';
import { checkRule, noteRule } from './check-rule.ts';
import { avroRename, scalarLoss, symbolRename } from './losses.ts';
import { changedMeaning, lostSymbols, type Obstacle, Obstacles } from './fixes.ts';
import {
  droppedFields,
  type EnumResolution,
  type FieldResolution,
  type RecordResolution,
  type Resolution,
  resolutionsWithin,
  resolveSchemas,
} from './resolution.ts';
import { canConvert, conversion, promotion } from './scalars.ts';

/** The field that a type is in. */
interface Holder {
  readonly owner: AvroNamed;
  readonly field: string;
  readonly rule: FieldRule | undefined;
  /** The type is that of the field's items, so the rule's `whenNull` is not about it. */
  readonly isItem?: boolean;
}

const copyOf = (type: AvroType): Transcode => copying(avroSerializer(type));

function refuse(context: TranscodeContext, { message, mends }: Obstacle): undefined {
  return context.block(message, ...mends);
}

/** Writes the same bytes for every value, or refuses the export if they cannot be made. */
function constant(context: TranscodeContext, message: string, make: () => Uint8Array): Transcode | undefined {
  try {
    const bytes = make();
    const counted = context.note('field-filled', message);
    return (_, out) => {
      counted.count++;
      out.copy(bytes);
    };
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return context.block(`The value for it does not fit: ${misfitText(error)}`);
  }
}

/** Neither the plan nor an alias changes what it holds. */
function isUnplanned(part: Resolution): boolean {
  if (part.kind === 'enum') return part.symbols.join() === part.writer.symbols.join();
  if (part.kind !== 'record') return part.kind !== 'mismatch';
  return part.fields.every(({ field, rule, source }) => !rule && source?.field.name === field.name);
}

const encoded = (type: AvroType, value: Value): Uint8Array =>
  bytesOf((out) => avroSerializer(type).write(out, parseValue(value, avroDataType(type))));

/** Compiles how one stored schema is written as a new one. Each method gives nothing where the bytes stay. */
class Transcoder {
  private readonly records = new Map<Resolution, Transcode | undefined>();

  private readonly obstacles: Obstacles;

  constructor(private readonly plan: Plan) {
    this.obstacles = new Obstacles(plan);
  }

  compile(resolution: Resolution, context: TranscodeContext, holder?: Holder): Transcode | undefined {
    const { writer, reader } = resolution;
    switch (resolution.kind) {
      case 'record':
        return this.record(resolution, context);
      case 'enum':
        return this.enum(resolution, context);
      case 'items':
        return this.items(resolution, this.compile(resolution.items, context, holder && { ...holder, isItem: true }));
      case 'from-union':
        return this.fromUnion(resolution, context, holder);
      case 'into-union': {
        const inner = this.compile(resolution.inner, context, holder) ?? copyOf(writer);
        return (input, out) => {
          out.i32(resolution.index);
          inner(input, out);
        };
      }
      case 'mismatch':
        if (context.convert || !(resolution.onlyByName || canConvert(writer, reader)))
          return conversion(writer, reader, context);
        return refuse(context, this.obstacles.ofMismatch(resolution, holder));
      case 'scalar':
        return this.scalar(resolution, context, holder);
    }
  }

  private scalar(resolution: Resolution, context: TranscodeContext, holder: Holder | undefined): Transcode | undefined {
    const { writer, reader } = resolution;
    const meaning = changedMeaning(resolution);
    if (meaning === undefined || holder?.rule?.convert === false)
      return promotion(writer, reader, context, scalarLoss('value-rounded', writer, holder));
    if (context.convert) return conversion(writer, reader, context);
    const keep =
      holder && this.obstacles.fieldFix('Keep what is stored', holder.owner, { field: holder.field, convert: false });
    return context.block(meaning, context.convertFix, ...(keep ? [keep] : []));
  }

  private enum(resolution: EnumResolution, context: TranscodeContext): Transcode | undefined {
    const { writer, reader, symbols } = resolution;
    const obstacle = this.obstacles.ofSymbols(resolution);
    if (obstacle && !context.convert)
      return refuse(context, { ...obstacle, mends: [...obstacle.mends, context.convertFix] });
    const indexes = symbols.map((symbol) => reader.symbols.indexOf(symbol ?? reader.default ?? ''));
    const lost = lostSymbols(resolution);
    if (lost.length === 0 && indexes.every((index, stored) => index === stored)) return undefined;
    const defaulted =
      lost.length > 0 && !obstacle
        ? context.noteLoss(
            'constant-defaulted',
            `${lost.join(', ')} becomes the enum's default, ${reader.default}`,
            symbolRename(resolution, this.plan),
          )
        : undefined;
    const places = [...indexes.keys()];
    return (input, out) => {
      const stored = readChoice(input, places, writer.name);
      if (indexes[stored]! < 0) throw misfit(writer.symbols[stored], `a symbol of ${typeText(reader)}`);
      if (defaulted && symbols[stored] === undefined) defaulted.count++;
      out.i32(indexes[stored]!);
    };
  }

  private items(
    resolution: Extract<Resolution, { kind: 'items' }>,
    item: Transcode | undefined,
  ): Transcode | undefined {
    if (!item) return undefined;
    const copyKey = resolution.writer.kind === 'map' ? copyOf({ kind: 'string', props: {} }) : undefined;
    const leastBytes = copyKey || takesBytes(resolution.items.writer) ? 1 : 0;
    return (input, out) => {
      for (let count = input.varint(); count > 0; count = input.varint()) {
        out.varint(input.checkCount(count, leastBytes));
        for (let left = count; left > 0; left--) {
          copyKey?.(input, out);
          item(input, out);
        }
      }
      out.u8(0);
    };
  }

  private fromUnion(
    { writer, reader, branches }: Extract<Resolution, { kind: 'from-union' }>,
    context: TranscodeContext,
    holder: Holder | undefined,
  ): Transcode | undefined {
    const whenNull = holder?.isItem ? undefined : holder?.rule?.whenNull;
    let staysInPlace = true;
    const compiled = branches.map((branch, stored): Transcode | undefined => {
      const replacesNull = whenNull !== undefined && branch.writer.kind === 'null';
      if (replacesNull || branch.kind !== 'into-union') {
        staysInPlace = false;
        if (replacesNull)
          return constant(context, `null becomes ${excerpt(whenNull)}`, () => encoded(reader, whenNull));
        return this.compile(branch, context, holder) ?? copyOf(branch.writer);
      }
      const changed = this.compile(branch.inner, context, holder);
      staysInPlace &&= !changed && branch.index === stored;
      const inner = changed ?? copyOf(branch.writer);
      return (input, out) => {
        out.i32(branch.index);
        inner(input, out);
      };
    });
    const type = typeText(writer);
    return staysInPlace ? undefined : (input, out) => readChoice(input, compiled, type)?.(input, out);
  }

  private field(record: RecordResolution, resolved: FieldResolution, outer: TranscodeContext): Transcode | undefined {
    const { field, rule, source } = resolved;
    const holder = { owner: record.writer, field: field.name, rule };
    const convertFix = this.obstacles.fieldFix('Convert it', record.writer, { field: field.name, convert: true });
    const context = outer.within({ field: field.name, convert: rule?.convert === true, convertFix });
    const obstacle = this.obstacles.ofField(record, resolved);
    if (obstacle) return refuse(context, obstacle);
    if (!source) {
      const planned = rule?.default;
      if (planned === undefined)
        return constant(context, `added as its schema's default, ${stringify(field.default)}`, () =>
          defaultBytes(field),
        );
      return constant(context, `added as ${excerpt(planned)}`, () => encoded(field.type, planned));
    }
    if (source.field.name !== field.name)
      context.note('field-renamed', `takes the values of ${source.field.name}`, false);
    return this.compile(source.resolution, context, holder);
  }

  private record(resolution: RecordResolution, context: TranscodeContext): Transcode | undefined {
    if (this.records.has(resolution)) return this.records.get(resolution);
    const { writer, reader, fields } = resolution;
    if (sameSchema(writer, reader) && resolutionsWithin(resolution).every(isUnplanned)) return undefined;
    const stored = writer.fields.map(({ type }) => avroSerializer(type));
    const places = fields.map(({ source }) => (source ? writer.fields.indexOf(source.field) : -1));
    const dropped = droppedFields(resolution).map((field) => ({
      place: writer.fields.indexOf(field),
      branches: field.type.kind === 'union' ? field.type.branches : undefined,
      count: noteRemoved(
        context.within({ field: field.name }),
        'the field is removed',
        avroRename(resolution, field, this.plan),
      ),
    }));
    const transcode: Transcode = (input, out) => {
      const starts = [input.pos];
      for (const serializer of stored) {
        serializer.skip(input);
        starts.push(input.pos);
      }
      places.forEach((place, index) => {
        const part = parts[index];
        if (place >= 0) input.pos = starts[place]!;
        try {
          if (part) part(input, out);
          else out.copy(input.bytes, starts[place], starts[place + 1]);
        } catch (error) {
          throw inField(error, fields[index]!.field.name);
        }
      });
      for (const { place, branches, count } of dropped) {
        input.pos = starts[place]!;
        const type = branches ? readChoice(input, branches, writer.name) : writer.fields[place]!.type;
        if (type.kind !== 'null') count(() => avroSerializer(type).read(input));
      }
      input.pos = starts.at(-1)!;
    };
    // A record that holds itself finds this while its fields are compiled.
    this.records.set(resolution, transcode);
    const parts = fields.map((field) => this.field(resolution, field, context));
    const stays = places.length === stored.length && places.every((place, index) => place === index && !parts[index]);
    this.records.set(resolution, stays ? undefined : transcode);
    return this.records.get(resolution);
  }
}

export function avroTranscoder(resolution: Resolution, plan: Plan, context: TranscodeContext): Transcode | undefined {
  return new Transcoder(plan).compile(resolution, context);
}

export const AVRO_RULES: readonly MigrationRule[] = [
  {
    followsClassRules: true,
    applies: (old, next) => old instanceof AvroSnapshot && next instanceof AvroSnapshot,
    compile(old, next, context) {
      const { plan } = context.job;
      const resolution = resolveSchemas((old as AvroSnapshot).schema, (next as AvroSnapshot).schema, plan);
      for (const part of resolutionsWithin(resolution)) {
        checkRule(part, plan);
        noteRule(part, context);
      }
      return avroTranscoder(resolution, plan, context);
    },
  },
];
