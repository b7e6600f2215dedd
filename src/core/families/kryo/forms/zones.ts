const SECONDS_PER_DAY = 86_400;
// The range of `Date`, less a margin.
const LATEST_SECOND = 8e12;

const formats = new Map<string, Intl.DateTimeFormat>();

/** The offset of a zone that is nothing more, such as `Z`, `+01:00` or `GMT-03:30`. */
function fixedOffset(zone: string): number | undefined {
  const found = /^(?:Z|UTC?|GMT)?(?:([+-])(\d\d):(\d\d)(?::(\d\d))?)?$/.exec(zone);
  if (!found || zone === '') return undefined;
  const [, sign, hours = 0, minutes = 0, seconds = 0] = found;
  const size = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  return sign === '-' ? -size : size;
}

function formatOf(timeZone: string): Intl.DateTimeFormat | undefined {
  try {
    if (!formats.has(timeZone))
      formats.set(timeZone, new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' }));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  return formats.get(timeZone);
}

/** The offset that Java gives a local time in a zone: the earlier one where clocks go back. Undefined if not known. */
export function defaultOffset(localSecond: number, zone: string): number | undefined {
  const fixed = fixedOffset(zone);
  const format = fixed === undefined && Math.abs(localSecond) < LATEST_SECOND ? formatOf(zone) : undefined;
  if (!format) return fixed;
  const offsetAt = (second: number): number | undefined =>
    fixedOffset(format.formatToParts(second * 1000).find(({ type }) => type === 'timeZoneName')!.value);
  return [offsetAt(localSecond - SECONDS_PER_DAY), offsetAt(localSecond + SECONDS_PER_DAY)].find(
    (offset) => offset !== undefined && offsetAt(localSecond - offset) === offset,
  );
}
