import type { CSSProperties, ReactNode } from 'react';
import type { GraphEdge } from '../../core/api/types.ts';

// The two graphs share their rows, so no operator is free to move. An edge runs straight down to the next operator, or
// around others in a lane beside them.

interface Routed {
  readonly from: number;
  readonly to: number;
  /** Absent for a straight one. */
  readonly lane?: number;
}

export interface Routes {
  readonly edges: readonly Routed[];
  readonly lanes: number;
}

function degrees(ends: readonly number[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const end of ends) counts.set(end, (counts.get(end) ?? 0) + 1);
  return counts;
}

/** `filled` are the rows that have an operator on this side. Edges that fan out of one operator, or into one, share a lane. */
export function route(edges: readonly GraphEdge[], filled: readonly number[]): Routes {
  const below = new Map(filled.map((row, at) => [row, filled[at + 1]]));
  const bent = edges.filter(([from, to]) => below.get(from) !== to);
  const [outs, ins] = [degrees(bent.map(([from]) => from)), degrees(bent.map(([, to]) => to))];
  const fans = new Map<string, GraphEdge[]>();
  for (const edge of bent) {
    const [from, to] = edge;
    const fan = ins.get(to)! > outs.get(from)! ? `into ${to}` : `from ${from}`;
    fans.set(fan, [...(fans.get(fan) ?? []), edge]);
  }
  const spans = [...fans.values()].map((fan) => ({ fan, top: Math.min(...fan.flat()), end: Math.max(...fan.flat()) }));
  const lanes: (typeof spans)[] = [];
  // The short ones go innermost, where they cross the fewest.
  for (const span of spans.sort((left, right) => left.end - left.top - (right.end - right.top))) {
    const free = lanes.find((lane) => lane.every(({ top, end }) => end < span.top || top > span.end));
    if (free) free.push(span);
    else lanes.push([span]);
  }
  return {
    lanes: lanes.length,
    edges: [
      ...edges.filter(([from, to]) => below.get(from) === to).map(([from, to]) => ({ from, to })),
      ...lanes.flatMap((held, lane) => held.flatMap(({ fan }) => fan.map(([from, to]) => ({ from, to, lane })))),
    ],
  };
}

/** Each edge is an item of the graph's grid, so it follows the rows as they grow. */
export function Edges({ routes, side }: { readonly routes: Routes; readonly side: 'stored' | 'next' }): ReactNode {
  return routes.edges.map(({ from, to, lane }) => (
    <span
      key={`${from} ${to}`}
      className={`edge ${side} ${lane === undefined ? 'straight' : 'bent'} ${to < from ? 'upward' : ''}`}
      style={
        {
          gridRow: `${Math.min(from, to) + 1} / ${Math.max(from, to) + 1}`,
          '--reach': lane === undefined ? undefined : (lane + 1) / routes.lanes,
        } as CSSProperties
      }
    />
  ));
}
