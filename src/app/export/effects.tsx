import type { ReactNode } from 'react';
import { plural } from '../../core/api/amounts.ts';
import type { Blocker, CountedEffect, Loss, StateLocation } from '../../core/api/types.ts';
import { Fixes } from '../what-if/fixes.tsx';
import { counted } from '../widgets/format.ts';
import { ToneIcon } from '../widgets/notice.tsx';
import { usePlace } from '../widgets/place.tsx';
import { useFirst } from '../widgets/table.tsx';

const GROUPS = {
  loss: { tone: 'warning', title: 'Lost' },
  doubt: { tone: 'unknown', title: 'Copied without being judged' },
  change: { tone: 'info', title: 'Changed' },
} as const;

function Place(place: StateLocation): ReactNode {
  const { text } = usePlace(place);
  return text && <code className="effect-place">{text}</code>;
}

function EffectGroup({
  kind,
  effects,
  isCounted,
}: {
  readonly kind: CountedEffect['kind'];
  readonly effects: readonly CountedEffect[];
  readonly isCounted: boolean;
}): ReactNode {
  const [shown, more] = useFirst(effects, 30);
  const { tone, title } = GROUPS[kind];
  if (effects.length === 0) return null;
  return (
    <section className="effects" aria-label={title}>
      <h3>{title}</h3>
      <ul>
        {shown.map((effect, index) => (
          <li key={index}>
            <ToneIcon tone={tone} />
            <span className="grow">
              <Place {...effect} />
              {effect.message}
            </span>
            {effect.unit && (
              <span className="effect-count">{isCounted ? counted(effect.count, effect.unit) : 'not counted'}</span>
            )}
          </li>
        ))}
      </ul>
      {more}
    </section>
  );
}

/** What an export changes and loses, the losses first. */
export function Effects({
  effects,
  isCounted,
}: {
  readonly effects: readonly CountedEffect[];
  readonly isCounted: boolean;
}): ReactNode {
  return (Object.keys(GROUPS) as CountedEffect['kind'][]).map((kind) => (
    <EffectGroup
      key={kind}
      kind={kind}
      effects={effects.filter((effect) => effect.kind === kind)}
      isCounted={isCounted}
    />
  ));
}

export function Blockers({ blockers }: { readonly blockers: readonly (Blocker | Loss)[] }): ReactNode {
  const [shown, more] = useFirst(blockers, 30);
  return (
    <section className="effects" aria-label="Decisions">
      <h3>{plural(blockers.length, 'decision is', 'decisions are')} needed first</h3>
      <ul>
        {shown.map((blocker, index) => (
          <li key={index}>
            <ToneIcon tone="bad" />
            <span className="grow">
              <Place {...blocker} />
              {blocker.message}
              {'count' in blocker && blocker.count !== undefined && (
                <span className="muted"> · {counted(blocker.count, blocker.unit)}</span>
              )}
            </span>
            <Fixes of={blocker} />
          </li>
        ))}
      </ul>
      {more}
    </section>
  );
}
