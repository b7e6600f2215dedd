import { type KeyboardEvent, type ReactNode, useState } from 'react';

export interface Bar {
  /** Where it is on the axis. */
  readonly name: string;
  readonly value: number;
  readonly detail: string;
  /** Something lies between it and the bar before. */
  readonly afterGap?: boolean;
  readonly onOpen: () => void;
}

/** One stop for Tab, with the arrow keys moving between bars. The line below reads out the one pointed at, or the tallest. */
export function Bars({ label, bars }: { readonly label: string; readonly bars: readonly Bar[] }): ReactNode {
  const [pointed, setPointed] = useState<number>();
  const tallest = bars.reduce((best, { value }, at) => (value > bars[best]!.value ? at : best), 0);
  const shown = pointed !== undefined && pointed < bars.length ? pointed : tallest;
  if (bars.length === 0) return null;
  function move({ key, currentTarget, target }: KeyboardEvent<HTMLElement>): boolean {
    const buttons = [...currentTarget.querySelectorAll('button')];
    const at = buttons.indexOf(target as HTMLButtonElement);
    const next = buttons[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: buttons.length - 1 }[key] ?? -1];
    next?.focus();
    return next !== undefined;
  }
  return (
    <div className="chart">
      <div
        className="bars"
        role="toolbar"
        aria-label={label}
        onKeyDown={(event) => move(event) && event.preventDefault()}
        onPointerLeave={() => setPointed(undefined)}
      >
        {bars.map(({ name, value, detail, afterGap, onOpen }, at) => (
          <button
            key={name}
            type="button"
            aria-label={`${name}: ${detail}`}
            tabIndex={at === shown ? 0 : -1}
            data-shown={at === shown || undefined}
            data-gap={afterGap || undefined}
            onFocus={() => setPointed(at)}
            onPointerEnter={() => setPointed(at)}
            onClick={onOpen}
          >
            {value > 0 && <span style={{ height: `${(100 * value) / bars[tallest]!.value}%` }} />}
          </button>
        ))}
      </div>
      <p className="truncate" aria-hidden>
        {bars[shown]!.name} <span className="muted">· {bars[shown]!.detail}</span>
      </p>
    </div>
  );
}
