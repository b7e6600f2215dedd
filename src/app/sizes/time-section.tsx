import { type ReactNode, useState } from 'react';
import { formatCount, plural } from '../../core/api/amounts.ts';
import type { StateSizes } from '../../core/api/types.ts';
import { showEntries } from '../store/filters.ts';
import { Button } from '../widgets/button.tsx';
import { sumBy } from '../widgets/format.ts';
import { stateLabel } from '../widgets/labels.tsx';
import { Bars } from './bars.tsx';

type Times = NonNullable<StateSizes['times']>;

/** A savepoint stores when each value was last touched, but not the TTL. */
function Expiry({ state, times: { spans, width } }: { readonly state: StateSizes; readonly times: Times }): ReactNode {
  const [ttl, setTtl] = useState('');
  const [unit, setUnit] = useState<keyof typeof TIME_UNITS>('days');
  const [now] = useState(Date.now);
  const cutoff = Math.floor(now - Number(ttl) * TIME_UNITS[unit]);
  const countUpTo = (latest: number): number => sumBy(spans, ({ start, count }) => (start <= latest ? count : 0));
  const bounds = [...new Set([countUpTo(cutoff - width + 1), countUpTo(cutoff)])];
  return (
    <div className="row expiry">
      <label className="row">
        The job’s TTL is not stored. If it is
        <input type="number" min={0} value={ttl} onChange={(event) => setTtl(event.target.value)} />
      </label>
      <select
        aria-label="Unit of the TTL"
        value={unit}
        onChange={(event) => setUnit(event.target.value as typeof unit)}
      >
        {Object.keys(TIME_UNITS).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      {Number(ttl) > 0 && Number.isSafeInteger(cutoff) && (
        <Button variant="link" onClick={() => showEntries(state, { where: `value.lastAccess <= ${cutoff}` })}>
          {bounds.map(formatCount).join(' to ')} of {plural(countUpTo(Number.POSITIVE_INFINITY), 'value')} expired by
          now
        </Button>
      )}
    </div>
  );
}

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

export function TimeSection({ state }: { readonly state: StateSizes }): ReactNode {
  const { times } = state;
  if (!times?.spans.length) return null;
  const { spans, width } = times;
  const isTimer = times.of === 'timers';
  const field = isTimer ? 'value' : 'value.lastAccess';
  const title = `${isTimer ? 'Timers over time' : 'Last touched'}: ${stateLabel(state)}`;
  const bars = spans.map(({ start, count }, at) => {
    // Near the ends of a long's range, a double is thousands of milliseconds off.
    const slack = Number.isSafeInteger(start) ? 0n : 4096n;
    const [from, to] = [BigInt(start) - slack, BigInt(start) + BigInt(width) + slack];
    return {
      name: timeText(start),
      value: count,
      detail: plural(count, isTimer ? 'timer' : 'value'),
      afterGap: at > 0 && start > spans[at - 1]!.start + width,
      onOpen: () => showEntries(state, { where: `${field} >= ${from} and ${field} < ${to}` }),
    };
  });
  return (
    <section>
      <h3>{title}</h3>
      <p className="muted">
        From {bars[0]!.name} to {timeText(spans.at(-1)!.start + width)}. A bar is {durationText(width)}
        {bars.some(({ afterGap }) => afterGap) && ', and a dotted line is a time with none'}.
      </p>
      <Bars label={title} bars={bars} />
      {!isTimer && <Expiry state={state} times={times} />}
    </section>
  );
}
