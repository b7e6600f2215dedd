import { ValueError } from '../../../io/errors.ts';
import { formatDuration, formatOffset } from '../../../model/jdk-text.ts';
import {
  type CalendarDate,
  type ClockTime,
  floorDiv,
  formatDate,
  formatInstant,
  formatTime,
  type Instant,
  instantOf,
  instantOfMillis,
  isValidDate,
  isValidTime,
  millisOf,
  parseDate,
  parseDateTime,
  parseInstant,
  parseTime,
} from '../../../model/time-text.ts';
import { misfit, type Value } from '../../../model/value.ts';
import { type Form, scalarNode } from '../graph.ts';
import * as c from './codec.ts';
import { defaultOffset } from './zones.ts';

// Kryo 2 does not know java.time, and writes the fields of its classes in the order of their names.

const pad = (value: number): string => String(value).padStart(2, '0');
const hasValidNano = ({ nano }: Instant): boolean => nano >= 0 && nano < 1e9;

const DATE = c.checked(
  c.byVersion(
    c.struct<CalendarDate>({ day: c.I16, month: c.I16, year: c.INT }),
    c.struct<CalendarDate>({ year: c.VARINT, month: c.I8, day: c.I8 }),
  ),
  'date',
  isValidDate,
);

/** The last unit that is not zero is stored inverted, unless there are nanoseconds. */
const SHORT_TIME: c.Codec<ClockTime> = {
  read(from) {
    const units: number[] = [];
    do units.push(from.input.i8());
    while (units.length < 3 && units.at(-1)! >= 0);
    const [hour = 0, minute = 0, second = 0] = units.map((unit) => (unit < 0 ? ~unit : unit));
    return { hour, minute, second, nano: units.at(-1)! < 0 ? 0 : c.VARINT.read(from) };
  },
  write({ out }, { hour, minute, second, nano }) {
    const units = [hour, minute, second].slice(0, nano || second ? 3 : minute ? 2 : 1);
    units.forEach((unit, index) => out.u8(nano === 0 && index === units.length - 1 ? ~unit : unit));
    if (nano !== 0) out.varint(nano);
  },
};

const TIME = c.checked(
  c.byVersion(c.struct<ClockTime>({ hour: c.I8, minute: c.I8, nano: c.INT, second: c.I8 }), SHORT_TIME),
  'time of day',
  isValidTime,
);

const QUARTER_HOUR = 900;
const IN_SECONDS = 127;
const OFFSET = c.checked(
  c.byVersion(c.INT, {
    read(from) {
      const quarters = from.input.i8();
      return quarters === IN_SECONDS ? c.I32.read(from) : quarters * QUARTER_HOUR;
    },
    write(to, seconds) {
      to.out.u8(seconds % QUARTER_HOUR === 0 ? seconds / QUARTER_HOUR : IN_SECONDS);
      if (seconds % QUARTER_HOUR !== 0) c.I32.write(to, seconds);
    },
  }),
  'offset from UTC',
  (seconds) => Math.abs(seconds) <= 18 * 3600,
);

/** An object of its own in Kryo 2, and inline in Kryo 5. */
const part = <T>(name: string, codec: c.Codec<T>): c.Codec<T> => c.byVersion(c.held(`java.time.${name}`), codec);

const DATE_TIME = c.struct({ date: part('LocalDate', DATE), time: part('LocalTime', TIME) });
type DateTime = ReturnType<typeof DATE_TIME.read>;
const showDateTime = ({ date, time }: DateTime): string => `${formatDate(date)}T${formatTime(time)}`;

const HELD_DATE_TIME = part('LocalDateTime', DATE_TIME);
const HELD_OFFSET = part('ZoneOffset', OFFSET);

const isRegion = (zone: string): boolean => !/^(Z$|[+-])/.test(zone);

interface Zoned {
  readonly dateTime: DateTime;
  readonly offset: number | undefined;
  readonly zone: string;
}

const offsetIn = ({ date, time }: DateTime, zone: string): number | undefined =>
  defaultOffset(Number(instantOf(date, time).seconds), zone);

function showZoned({ dateTime, offset, zone }: Zoned): string {
  return `${showDateTime(dateTime)}${offset === undefined ? '' : formatOffset(offset)}${isRegion(zone) ? `[${zone}]` : ''}`;
}

function refuseOffset(zoned: Zoned): never {
  throw new ValueError(`the offset of ${showZoned(zoned)} would change, since Kryo 5 stores only its zone`);
}

const ZONED_FIELDS: c.Codec<Zoned> = {
  read(from) {
    const [dateTime, offset, zone] = [HELD_DATE_TIME.read(from), HELD_OFFSET.read(from), from.part([])];
    if (!zone?.className.startsWith('java.time.Zone') || typeof zone.value !== 'string')
      throw from.input.error('bad-value', 'a time zone is missing');
    return { dateTime, offset, zone: zone.value };
  },
  write(to, zoned) {
    const offset = scalarNode('java.time.ZoneOffset', null, zoned.offset ?? refuseOffset(zoned));
    HELD_DATE_TIME.write(to, zoned.dateTime);
    to.part(offset, { declared: offset.className });
    // Java tells a zone that is only an offset by its being the same object.
    to.part(isRegion(zoned.zone) ? scalarNode('java.time.ZoneRegion', zoned.zone) : offset);
  },
};

const ZONED = c.byVersion(
  ZONED_FIELDS,
  c.mapped(
    c.struct({ dateTime: DATE_TIME, zone: c.TEXT }),
    (stored): Zoned => ({ ...stored, offset: offsetIn(stored.dateTime, stored.zone) }),
    (zoned) => (zoned.offset === offsetIn(zoned.dateTime, zoned.zone) ? zoned : refuseOffset(zoned)),
  ),
);

function secondsAndNanos(what: string, kryo5Seconds: c.Codec<bigint>): c.Codec<Instant> {
  const kryo5 = c.struct<Instant>({ seconds: kryo5Seconds, nano: c.VARINT });
  return c.checked(c.byVersion(c.struct<Instant>({ nano: c.INT, seconds: c.LONG }), kryo5), what, hasValidNano);
}

function showPeriod({ years, months, days }: Record<'years' | 'months' | 'days', number>): string {
  return `P${`${years ? `${years}Y` : ''}${months ? `${months}M` : ''}${days ? `${days}D` : ''}` || '0D'}`;
}

function parseMillis(value: Value): Instant {
  const instant = parseInstant(value);
  if (instant.nano % 1e6 !== 0) throw misfit(value, 'a time in whole milliseconds');
  return instant;
}

export const DATE_FORM = c.scalarForm(c.mapped(c.VARLONG, instantOfMillis, millisOf), formatInstant, parseMillis);

/** Kryo 2 counts the milliseconds twice, and Kryo 5 leaves them to the nanoseconds. */
export function timestampForm(repeatsMillis: boolean): Form {
  const codec = c.mapped(
    c.struct({ millis: c.VARLONG, nano: c.VARINT }),
    ({ millis, nano }): Instant => ({ seconds: floorDiv(millis, 1000n), nano }),
    (time) => ({ millis: repeatsMillis ? millisOf(time) : time.seconds * 1000n, nano: time.nano }),
  );
  return c.scalarForm(c.checked(codec, 'timestamp', hasValidNano), formatInstant, parseInstant);
}

const CALENDAR = c.struct({
  zone: c.TEXT,
  millis: c.VARLONG,
  lenient: c.BOOL,
  firstDayOfWeek: c.VARINT,
  minimalDaysInFirstWeek: c.VARINT,
  gregorianChange: c.LONG,
});

const JAVA_TIME: Record<string, Form> = {
  LocalDate: c.scalarForm(DATE, formatDate, parseDate),
  LocalTime: c.scalarForm(TIME, formatTime, parseTime),
  LocalDateTime: c.scalarForm(DATE_TIME, showDateTime, (value) => {
    const [date, time] = parseDateTime(value);
    return { date, time };
  }),
  Instant: c.scalarForm(secondsAndNanos('instant', c.VARLONG), formatInstant, parseInstant),
  Duration: c.scalarForm(secondsAndNanos('duration', c.I64), formatDuration),
  ZoneOffset: c.scalarForm(OFFSET, formatOffset),
  ZoneRegion: c.scalarForm(c.byVersion(c.held<string>('java.lang.String'), c.TEXT), String),
  OffsetTime: c.scalarForm(
    c.byVersion(
      c.struct({ offset: HELD_OFFSET, time: part('LocalTime', TIME) }),
      c.struct({ time: TIME, offset: OFFSET }),
    ),
    ({ time, offset }) => formatTime(time) + formatOffset(offset),
  ),
  OffsetDateTime: c.scalarForm(
    c.struct({ dateTime: HELD_DATE_TIME, offset: HELD_OFFSET }),
    ({ dateTime, offset }) => showDateTime(dateTime) + formatOffset(offset),
  ),
  ZonedDateTime: c.scalarForm(ZONED, showZoned),
  Year: c.scalarForm(c.byVersion(c.INT, c.VARINT), String),
  YearMonth: c.scalarForm(
    c.byVersion(c.struct({ month: c.INT, year: c.INT }), c.struct({ year: c.VARINT, month: c.I8 })),
    (data) =>
      formatDate({ ...data, day: 1 })
        .slice(0, -3)
        .replace('+', ''),
  ),
  MonthDay: c.scalarForm(
    c.byVersion(c.struct({ day: c.INT, month: c.INT }), c.struct({ month: c.I8, day: c.I8 })),
    ({ month, day }) => `--${pad(month)}-${pad(day)}`,
  ),
  Period: c.scalarForm(
    c.byVersion(
      c.struct({ days: c.INT, months: c.INT, years: c.INT }),
      c.struct({ years: c.VARINT, months: c.VARINT, days: c.VARINT }),
    ),
    showPeriod,
  ),
};

export const TIME_FORMS: ReadonlyMap<string, Form> = new Map([
  ...Object.entries(JAVA_TIME).map(([name, form]): [string, Form] => [`java.time.${name}`, form]),
  ...['util.Date', 'sql.Date', 'sql.Time', 'sql.Timestamp'].map((name): [string, Form] => [`java.${name}`, DATE_FORM]),
  [
    'java.util.GregorianCalendar',
    c.scalarForm(CALENDAR, ({ millis, zone }) => ({ time: formatInstant(instantOfMillis(millis)), zone })),
  ],
]);
