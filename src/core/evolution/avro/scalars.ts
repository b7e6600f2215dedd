import { ByteReader } from '../../bytes/reader.ts';
import type { ByteWriter } from '../../bytes/writer.ts';
import { logicalOf } from '../../serializers/avro/logical.ts';
import { type AvroType, typeText } from '../../serializers/avro/schema.ts';
import { avroSerializer } from '../../serializers/avro/values.ts';
import { toJson, type Value } from '../../serializers/value.ts';
import type { Site, Transcode } from '../migration/rule.ts';

const NUMBERS: readonly string[] = ['int', 'long', 'float', 'double'];

/** Java's cast. Going by way of a double would round twice, so the bits that a double lacks are folded into one. */
function toFloat(whole: bigint): number {
  const size = whole < 0n ? -whole : whole;
  const folded = size < 2n ** 53n || size % 2048n === 0n ? size : (size & ~2047n) | 2048n;
  return Math.fround(Number(whole < 0n ? -folded : folded));
}

/** Avro's own widening of a number. Nothing where the bytes stay, as between a string and bytes. */
export function promotion(writer: AvroType, reader: AvroType, site: Site): Transcode | undefined {
  if (writer.kind === reader.kind || !NUMBERS.includes(writer.kind)) return undefined;
  const widened = site.note('change', `Widened from ${writer.kind} to ${reader.kind}.`);
  const mayRound = reader.kind === 'float' || writer.kind === 'long';
  const rounded = mayRound ? site.note('loss', `Rounded where too large for a ${reader.kind}.`) : undefined;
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

function isPlainBytes(type: AvroType): boolean {
  return (type.kind === 'bytes' || type.kind === 'fixed') && !logicalOf(type);
}

/** Bytes are shown in base64, which must not be taken for their text, nor text for base64. */
export function canConvert(writer: AvroType, reader: AvroType): boolean {
  return writer.kind === 'null' || isPlainBytes(writer) === isPlainBytes(reader);
}

function adapted(value: Value, reader: AvroType): Value {
  if (typeof value === 'object') return value;
  if (reader.kind === 'string' || reader.props.logicalType === 'decimal') return String(value);
  if (typeof value !== 'string' || logicalOf(reader)) return value;
  if (reader.kind === 'boolean') return value === 'true' || value === 'false' ? value === 'true' : value;
  if (reader.kind === 'int' || reader.kind === 'long')
    return /^[+-]?\d+(\.0+)?$/.test(value) ? BigInt(value.split('.')[0]!) : value;
  const isNumber =
    NUMBERS.includes(reader.kind) && /^[+-]?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(value) && Number.isFinite(Number(value));
  return isNumber ? Number(value) : value;
}

/** Keeps a value as people read it. One that the new type cannot hold is a `ValueError`. */
export function conversion(writer: AvroType, reader: AvroType, site: Site): Transcode {
  const [from, to] = [avroSerializer(writer), avroSerializer(reader)];
  const converted = site.note('change', `Converted from ${typeText(writer)} to ${typeText(reader)}.`);
  const rounded = reader.kind === 'float' ? site.note('loss', 'Rounded to a float.') : undefined;
  const lastWritten = (out: ByteWriter, start: number): Value =>
    to.read(new ByteReader(out.written(), { file: 'the converted value', offset: 0 }, start));
  return (input, out) => {
    const [value, start] = [adapted(from.read(input), reader), out.length];
    to.write(out, value);
    converted.count++;
    if (rounded && toJson(lastWritten(out, start)) !== toJson(value)) rounded.count++;
  };
}
