import { ValueError } from '../../../io/errors.ts';
import { toBase64, toHex } from '../../../io/text.ts';
import { bytesOf } from '../../../io/writer.ts';
import { arrayClassOf } from '../../../java/primitives.ts';
import { formatUuid, uuidBytes } from '../../../model/jdk-text.ts';
import {
  type Decimal,
  doubleValue,
  floatValue,
  formatDecimal,
  parseBigInteger,
  parseDecimal,
} from '../../../model/numbers.ts';
import { asArray, asBytes, asInteger, asString, type Value } from '../../../model/value.ts';
import { fromTwosComplement, toTwosComplement } from '../../basic/big-numbers.ts';
import { asBoolean, asChar, asDouble, asFloat } from '../../basic/primitives.ts';
import { BOXES, type Form } from '../graph.ts';
import * as c from './codec.ts';

const same = <T extends Value>(data: T): T => data;
const whole =
  (bits: number) =>
  (value: Value): number =>
    Number(asInteger(value, bits));

function primitive<T>(
  name: string,
  codec: c.Codec<T>,
  show: (data: T) => Value,
  parse: (value: Value) => T,
): [string, Form][] {
  const array = c.scalarForm(
    c.repeated(codec, 1),
    (items) => items.map(show),
    (value) => asArray(value).map(parse),
  );
  return [
    [BOXES.get(name)!, c.scalarForm(codec, show, parse)],
    [arrayClassOf(name), array],
  ];
}

const BIG_INTEGER = c.mapped(
  c.checked(c.sizedBytes(1), 'number', (bytes) => bytes.length > 0),
  fromTwosComplement,
  toTwosComplement,
);

export const TEXT_FORM = c.scalarForm(c.TEXT, same, asString);

interface Uuid {
  readonly most: bigint;
  readonly least: bigint;
}

function showUuid({ most, least }: Uuid): string {
  return formatUuid(bytesOf((out) => [most, least].forEach((half) => out.i64(half))));
}

function parseUuid(value: Value): Uuid {
  const bits = BigInt(`0x${toHex(uuidBytes(value))}`);
  return { most: BigInt.asIntN(64, bits >> 64n), least: BigInt.asIntN(64, bits) };
}

export interface Locale {
  readonly language: string;
  readonly country: string;
  readonly variant: string;
  /** A script or extensions, which only Java serialization keeps. */
  readonly more?: string;
}

export function showLocale({ language, country, variant, more = '' }: Locale): string {
  return [language, country, variant].join('_').replace(/_+$/, '') + (more && `_#${more}`);
}

const LOCALE = c.mapped(
  c.struct<Omit<Locale, 'more'>>({ language: c.TEXT, country: c.TEXT, variant: c.TEXT }),
  (locale): Locale => locale,
  (locale) => {
    if (locale.more) throw new ValueError(`Kryo 5 would lose the script or extensions of ${showLocale(locale)}`);
    return locale;
  },
);

/** Kryo 5 writes the number of an empty optional only if there is one. */
function optionalNumber<T>(field: c.Codec<T>, alone: c.Codec<T>, zero: T, show: (data: T) => Value): Form {
  const fields = c.struct({ isPresent: c.BOOL, value: field });
  const compact: typeof fields = {
    read: (from) =>
      from.input.boolean() ? { isPresent: true, value: alone.read(from) } : { isPresent: false, value: zero },
    write(to, { isPresent, value }) {
      to.out.boolean(isPresent);
      if (isPresent) alone.write(to, value);
    },
  };
  return c.scalarForm(c.byVersion(fields, compact), ({ isPresent, value }) => ({
    value: isPresent ? show(value) : null,
  }));
}

const CLASS: c.Codec<string> = {
  read(from) {
    const name = from.className();
    if (name === null) throw from.input.error('bad-value', 'a class is missing');
    const primitiveName = [...BOXES].find(([, box]) => box === name)?.[0];
    const isPrimitive = (from.facts.version === 2 || primitiveName !== undefined) && from.input.boolean();
    return isPrimitive ? (primitiveName ?? 'void') : name;
  },
  write(to, name) {
    if (name === 'void') throw new ValueError('void.class cannot be written');
    const boxed = BOXES.get(name) ?? name;
    to.className(boxed);
    if (to.facts.version === 2 || [...BOXES.values()].includes(boxed)) to.out.boolean(BOXES.has(name));
  },
};

const BITS = Array.from({ length: 64 }, (_, bit) => bit);
const BIT_SET = c.scalarForm(c.repeated(c.I64, 0), (words) =>
  words.flatMap((word, index) => BITS.filter((bit) => (word >> BigInt(bit)) & 1n).map((bit) => index * 64 + bit)),
);

/** What both versions of Kryo do by themselves. */
export const SCALAR_FORMS: ReadonlyMap<string, Form> = new Map([
  ...primitive('boolean', c.BOOL, same, asBoolean),
  ...primitive('byte', c.I8, same, whole(8)),
  ...primitive('char', c.U16, (code) => String.fromCharCode(code), asChar),
  ...primitive('short', c.I16, same, whole(16)),
  ...primitive('int', c.INT, same, whole(32)),
  ...primitive('long', c.LONG, same, (value) => asInteger(value, 64)),
  ...primitive('float', c.F32, floatValue, asFloat),
  ...primitive('double', c.F64, doubleValue, asDouble),
  ['[B', c.scalarForm(c.sizedBytes(1), toBase64, asBytes)],
  ...[
    'java.lang.String',
    'java.lang.StringBuilder',
    'java.lang.StringBuffer',
    'java.util.Currency',
    'java.util.SimpleTimeZone',
    'sun.util.calendar.ZoneInfo',
  ].map((name): [string, Form] => [name, TEXT_FORM]),
  ['java.lang.Class', c.scalarForm(CLASS, same)],
  ['java.math.BigInteger', c.scalarForm(BIG_INTEGER, String, parseBigInteger)],
  [
    'java.math.BigDecimal',
    c.scalarForm(c.struct<Decimal>({ unscaled: BIG_INTEGER, scale: c.INT }), formatDecimal, parseDecimal),
  ],
  ['java.util.UUID', c.scalarForm(c.struct<Uuid>({ least: c.LONG, most: c.LONG }), showUuid, parseUuid)],
  ['java.util.Locale', c.scalarForm(LOCALE, showLocale)],
  ['java.util.OptionalInt', optionalNumber(c.INT, c.I32, 0, same)],
  ['java.util.OptionalLong', optionalNumber(c.LONG, c.I64, 0n, same)],
  ['java.util.OptionalDouble', optionalNumber(c.F64, c.F64, 0, doubleValue)],
]);

export const KRYO_5_SCALAR_FORMS: ReadonlyMap<string, Form> = new Map([
  ['java.net.URL', TEXT_FORM],
  ['java.util.BitSet', BIT_SET],
]);

const PATTERN = c.byVersion(
  c.mapped(
    c.TEXT,
    (pattern) => ({ pattern, flags: 0 }),
    ({ pattern, flags }) => {
      if (flags !== 0) throw new ValueError(`Kryo 2 would lose the flags of the pattern ${pattern}`);
      return pattern;
    },
  ),
  c.struct({ pattern: c.TEXT, flags: c.VARINT }),
);

/** What Flink's registrar sets for the classes that it gives an id. */
export const REGISTRAR_SCALAR_FORMS: ReadonlyMap<string, Form> = new Map([
  ['java.util.BitSet', BIT_SET],
  ['java.util.regex.Pattern', c.scalarForm(PATTERN, same)],
  ['java.net.URI', TEXT_FORM],
  ['java.net.InetSocketAddress', c.scalarForm(c.struct({ host: c.TEXT, port: c.VARINT }), same)],
  [
    'java.util.UUID',
    c.scalarForm(
      c.byVersion(c.struct<Uuid>({ most: c.LONG, least: c.LONG }), c.struct<Uuid>({ most: c.I64, least: c.I64 })),
      showUuid,
      parseUuid,
    ),
  ],
]);
