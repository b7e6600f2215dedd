import { plural } from '../widgets/format.ts';

export const TIME_UNITS = { days: 86_400_000, hours: 3_600_000, minutes: 60_000, seconds: 1000 };

export function timeText(millis: number): string {
  const date = new Date(millis);
  if (Number.isNaN(date.getTime())) return `${millis.toExponential(6)} ms`;
  return `${date.toISOString().replace('T', ' ').replace('.000Z', '')} UTC`;
}

/** In the largest unit that it reaches. It is a second at least. */
export function durationText(millis: number): string {
  const [unit, length] = Object.entries(TIME_UNITS).find((entry) => millis >= entry[1])!;
  return plural(Math.round(millis / length), unit.slice(0, -1));
}
