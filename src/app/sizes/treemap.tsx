import { hierarchy, treemap, treemapSquarify } from 'd3-hierarchy';
import { type ReactNode, useRef } from 'react';
import { useWidth } from '../widgets/hooks.ts';

export interface Tile {
  readonly label: string;
  readonly detail: string;
  /** Its share of its parent, against its siblings' weights. */
  readonly weight: number;
  readonly children?: readonly Tile[] | undefined;
  readonly onOpen: () => void;
}

const HEIGHT = 280;
const HEADING = 22;
const GAP = 2;
// Smaller tiles could be neither seen nor hit. The tables below the map list them.
const SMALLEST = 5;
const LABELLED = { width: 40, height: 19 };
const CHARACTER = 7;

interface TilesProps {
  readonly tiles: readonly Tile[];
  readonly width: number;
  readonly height: number;
  readonly path: string;
}

/** Each level is laid out in the room that its parent has left, so a small tile simply shows no parts. */
function Tiles({ tiles, width, height, path }: TilesProps): ReactNode {
  type Datum = Partial<Tile>;
  const root = hierarchy<Datum>({ children: tiles }, (tile) => (tile.label === undefined ? tile.children : undefined))
    .sum(({ weight = 0 }) => weight)
    .sort((left, right) => right.value! - left.value!);
  const layout = treemap<Datum>().tile(treemapSquarify).size([width, height]).paddingInner(GAP).round(true);
  return layout(root).children?.map(({ data, x0, x1, y0, y1 }) => {
    const { label, detail, children, onOpen } = data as Tile;
    const box = { left: x0, top: y0, width: x1 - x0, height: y1 - y0 };
    if (!(Math.min(box.width, box.height) >= SMALLEST)) return null;
    const isSplit = !!children?.length && box.height > 2 * HEADING && box.width > 2 * LABELLED.width;
    const fitsBeside = box.width > CHARACTER * (label.length + detail.length + 2);
    const fitsBelow = !isSplit && box.height > 2 * LABELLED.height && box.width > CHARACTER * (detail.length + 1);
    const hasDetail = fitsBeside || fitsBelow;
    const name = `${path}${label} ${detail}`;
    return (
      <div key={tiles.indexOf(data as Tile)} className="tile" data-split={isSplit || undefined} style={box}>
        <button type="button" aria-label={name} title={name} onClick={onOpen}>
          {box.width > LABELLED.width && box.height > LABELLED.height && (
            <>
              <span className="truncate">{label}</span> {hasDetail && <span className="tile-detail">{detail}</span>}
            </>
          )}
        </button>
        {isSplit && (
          <div className="tile-parts" style={{ top: HEADING, left: GAP }}>
            <Tiles
              tiles={children}
              width={box.width - 2 * GAP}
              height={box.height - HEADING - GAP}
              path={`${path}${label} › `}
            />
          </div>
        )}
      </div>
    );
  });
}

export function Treemap({ tiles }: { readonly tiles: readonly Tile[] }): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  const width = useWidth(ref);
  return (
    <div ref={ref} className="treemap" role="group" aria-label="Treemap" style={{ height: HEIGHT }}>
      <Tiles tiles={tiles} width={width} height={HEIGHT} path="" />
    </div>
  );
}
