import { ValueError } from '../../io/errors.ts';
import { PRIMITIVE_ARRAYS } from '../basic/arrays.ts';
import { logicalOf } from './logical.ts';
import { type AvroType, typeText } from './schema.ts';
import { avroSerializer } from './values.ts';
import { BIG_DECIMAL } from '../basic/big-numbers.ts';
import { EnumSnapshot } from '../enum/snapshot.ts';
import { BOOLEAN, DOUBLE, FLOAT, INT, LONG } from '../basic/primitives.ts';
import { STRING } from '../basic/string.ts';
import { INSTANT } from '../basic/times.ts';
import type { TypeSerializerSnapshot } from '../../model/snapshot.ts';
import { isRaw } from '../../model/value.ts';
import { type Convert, converter } from '../evolution/convert-value.ts';
import type { TranscodeContext, Transcode } from '../evolution/transcode.ts';
import type { LossMark } from '../../plan/finding.ts';

export const NUMBERS: readonly string[] = ['int', 'long', 'float', 'double'];

/** Java's cast. Going by way of a double would round twice, so the bits that a double lacks are folded into one. */
function toFloat(whole: bigint): number {
  const size = whole < 0n ? -whole : whole;
  const folded = size < 2n ** 53n || size % 2048n === 0n ? size : (size & ~2047n) | 2048n;
  return Math.fround(Number(whole < 0n ? -folded : folded));
}

/** Avro's own widening of a number. Nothing where the bytes stay, as between a string and bytes. */
export function promotion(
  writer: AvroType,
  reader: AvroType,
  context: TranscodeContext,
  loss: LossMark,
): Transcode | undefined {
  if (writer.kind === reader.kind || !NUMBERS.includes(writer.kind)) return undefined;
  const widened = context.note('value-converted', `${writer.kind} becomes ${reader.kind}`);
  const mayRound = reader.kind === 'float' || writer.kind === 'long';
  const rounded = mayRound
    ? context.noteLoss('digits-rounded', `digits that a ${reader.kind} cannot hold are rounded, as Avro does`, {
        ...loss,
        mends: [],
      })
    : undefined;
  return (input, out) => {
    widened.count++;
    if (writer.kind === 'float') return out.f64(input.f32());
    const whole = writer.kind === 'int' ? BigInt(input.i32()) : input.i64();
    if (reader.kind === 'long') return out.i64(whole);
    const number = reader.kind === 'float' ? toFloat(whole) : Number(whole);
    if (rounded && BigInt(number) !== whole) rounded.count++;
    return reader.kind === 'float' ? out.f32(number) : out.f64(number);
  };
}

const PLAIN_STAND_INS: Partial<Record<AvroType['kind'], TypeSerializerSnapshot>> = {
  boolean: BOOLEAN,
  int: INT,
  long: LONG,
  float: FLOAT,
  double: DOUBLE,
  string: STRING,
  bytes: PRIMITIVE_ARRAYS.byte,
  fixed: PRIMITIVE_ARRAYS.byte,
};

/** The type of Flink's whose values are shown alike, so that fields convert as those of a POJO do. */
export function standIn(type: AvroType): TypeSerializerSnapshot | undefined {
  const kind = logicalOf(type)?.type.kind;
  if (kind === undefined)
    return type.kind === 'enum' ? new EnumSnapshot(type.name, type.symbols) : PLAIN_STAND_INS[type.kind];
  return kind === 'decimal' ? BIG_DECIMAL : kind === 'instant' ? INSTANT : STRING;
}

function valueConverter(writer: AvroType, reader: AvroType): Convert | undefined {
  const [from, to] = [standIn(writer), standIn(reader)];
  if (writer.kind === 'null' || (from && from.className === to?.className)) return (value) => value;
  return from && to && converter(from, to);
}

export function canConvert(writer: AvroType, reader: AvroType): boolean {
  return valueConverter(writer, reader) !== undefined;
}

/** Keeps a value as people read it. One that the new type cannot hold, a null among them, is a `ValueError`. */
export function conversion(writer: AvroType, reader: AvroType, context: TranscodeContext): Transcode | undefined {
  const change = `${typeText(writer)} becomes ${typeText(reader)}`;
  const convert = valueConverter(writer, reader);
  if (!convert) return context.block(`${change}, and there is no conversion between them.`);
  const [from, to] = [avroSerializer(writer), avroSerializer(reader)];
  const counted = writer.kind === 'null' ? undefined : context.note('value-converted', change);
  return (input, out) => {
    const value = from.read(input);
    if (isRaw(value)) throw new ValueError(value['@reason']);
    to.write(out, convert(value));
    if (counted) counted.count++;
  };
}
