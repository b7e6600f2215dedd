import { ArrowDownToDot } from 'lucide-react';
import { type CSSProperties, type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { formatCount } from '../../core/api/amounts.ts';
import type { GraphEdge, JobGraph, Pairing } from '../../core/api/types.ts';
import type { Statement } from '../what-if/statements.ts';
import { Button } from '../widgets/button.tsx';
import { Edges, route, type Routes } from './edges.tsx';
import { nodeTitle, openTone, PAIRINGS, Row } from './graph-row.tsx';

interface Side {
  readonly routes: Routes;
  /** By row, in words, since the edges are only drawn. */
  readonly inputs: ReadonlyMap<number, readonly string[]>;
  readonly gutter: string;
}

function sideOf({ rows }: JobGraph, side: 'stored' | 'next', edges: readonly GraphEdge[]): Side {
  const routes = route(
    edges,
    rows.flatMap((row, at) => (row[side] ? [at] : [])),
  );
  const inputs = new Map<number, string[]>();
  for (const [from, to] of edges) inputs.set(to, [...(inputs.get(to) ?? []), nodeTitle(rows[from]![side]!)]);
  return { routes, inputs, gutter: `${routes.lanes === 0 ? 0 : Math.min(72, 8 + 9 * routes.lanes)}px` };
}

interface GraphProps {
  readonly graph: JobGraph;
  readonly statements: readonly (readonly Statement[])[];
  /** The id of the operator that is selected in the tree. */
  readonly selected: string | undefined;
  /** Under the heading of each side. */
  readonly captions: Readonly<Record<'stored' | 'next', ReactNode>>;
}

export function Graph({ graph, statements, selected, captions }: GraphProps): ReactNode {
  const { rows } = graph;
  const [stored, next] = useMemo(
    () => [sideOf(graph, 'stored', graph.storedEdges), sideOf(graph, 'next', graph.nextEdges)] as const,
    [graph],
  );
  const selectedRow = rows.findIndex((row) => selected !== undefined && row.stored?.id === selected);
  const [visited, setVisited] = useState(selectedRow);
  const current = Math.max(0, Math.min(visited, rows.length - 1));
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    list.current?.children[selectedRow]?.scrollIntoView({ block: 'center' });
  }, [selectedRow]);

  function visit(row: number | undefined): void {
    const element = list.current?.children[row ?? -1] as HTMLElement | undefined;
    element?.focus({ preventScroll: true });
    element?.scrollIntoView({ block: 'nearest' });
  }
  const where = (holds: (row: number) => boolean): number[] => [...rows.keys()].filter(holds);
  const visitNext = (among: readonly number[]): void => visit(among.find((row) => row > visited) ?? among[0]);
  const problems = where((row) => openTone(statements[row]!) !== undefined || rows[row]!.pairing === 'unknown');

  function onKeyDown(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey || (event.target as Element).closest('dialog')) return;
    const moves: Record<string, number> = {
      ArrowUp: current - 1,
      ArrowDown: current + 1,
      Home: 0,
      End: rows.length - 1,
    };
    if (event.key === 'n') visitNext(problems);
    else if (event.key in moves) visit(moves[event.key]);
    else return;
    event.preventDefault();
  }

  return (
    <section
      className={`job-graph ${graph.hasNewJob ? '' : 'alone'}`}
      aria-label="Job graph"
      onKeyDown={onKeyDown}
      style={{ '--stored-gutter': stored.gutter, '--next-gutter': next.gutter } as CSSProperties}
    >
      <header>
        <div className="job-heading stored">
          <h3>Stored job</h3>
          {captions.stored}
        </div>
        <div className="job-counts">
          {(Object.keys(PAIRINGS) as Pairing[]).map((pairing) => {
            const { counted, icon } = PAIRINGS[pairing];
            const among = where((row) => rows[row]!.pairing === pairing);
            return (
              among.length > 0 && (
                <Button
                  key={pairing}
                  variant="quiet"
                  icon={icon}
                  title="Go to the next"
                  onClick={() => visitNext(among)}
                >
                  {formatCount(among.length)} {counted}
                </Button>
              )
            );
          })}
          {problems.length > 0 && (
            <Button variant="quiet" icon={ArrowDownToDot} aria-keyshortcuts="n" onClick={() => visitNext(problems)}>
              Next problem <kbd aria-hidden>n</kbd>
            </Button>
          )}
        </div>
        <div className="job-heading next">
          <h3>New job</h3>
          {captions.next}
        </div>
      </header>
      <div className="job-grid" style={{ gridTemplateRows: `repeat(${rows.length}, auto)` }}>
        <Edges routes={stored.routes} side="stored" />
        <Edges routes={next.routes} side="next" />
        <ol ref={list} aria-label="Operators">
          {rows.map((row, index) => (
            <Row
              key={row.stored?.id ?? `new ${index}`}
              row={row}
              index={index}
              statements={statements[index]!}
              inputs={{ stored: stored.inputs.get(index), next: next.inputs.get(index) }}
              isCurrent={index === current}
              onFocus={() => setVisited(index)}
            />
          ))}
        </ol>
      </div>
    </section>
  );
}
