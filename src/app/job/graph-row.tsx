import { ArrowRight, CircleHelp, CircleMinus, CirclePlus, Link2, type LucideIcon, Trash2, Unlink } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatCount, placeText } from '../../core/api/amounts.ts';
import type { GraphNode, GraphRow, Pairing, StateLocation } from '../../core/api/types.ts';
import { navigate } from '../store/selection.ts';
import { Statements } from '../what-if/outcomes.tsx';
import { codePlace, type Statement } from '../what-if/statements.ts';
import { KIND_LABELS, stateLabel } from '../widgets/labels.tsx';
import { type Tone, ToneIcon } from '../widgets/notice.tsx';
import { usePlace } from '../widgets/place.tsx';

/** In the order in which they are counted. */
export const PAIRINGS: Readonly<Record<Pairing, { label: string; counted: string; icon: LucideIcon; tone?: Tone }>> = {
  unclaimed: { label: 'State left behind', counted: 'left behind', icon: Unlink, tone: 'bad' },
  unknown: { label: 'Not known', counted: 'not known', icon: CircleHelp, tone: 'unknown' },
  dropped: { label: 'Dropped by the plan', counted: 'dropped', icon: Trash2, tone: 'warning' },
  moved: { label: 'Matched once exported', counted: 'moved', icon: ArrowRight, tone: 'good' },
  matched: { label: 'Matched', counted: 'matched', icon: Link2 },
  new: { label: 'New', counted: 'new', icon: CirclePlus, tone: 'info' },
  removed: { label: 'Removed, had no state', counted: 'removed', icon: CircleMinus },
};

export const nodeTitle = ({ name, uid, id }: GraphNode): string => name ?? uid ?? id ?? 'Unnamed operator';

const SHOWN_STATES = 6;
const SHOWN_STATEMENTS = 8;

interface NodeProps {
  readonly node: GraphNode;
  readonly side: 'stored' | 'next';
  /** The other operator of its row. What differs from that is marked. */
  readonly other: GraphNode | undefined;
  readonly inputs: readonly string[] | undefined;
  readonly isCurrent?: boolean;
}

function Node({ node, side, other, inputs, isCurrent }: NodeProps): ReactNode {
  const { id, uid, name, states, at } = node;
  const Differing = side === 'stored' ? 'del' : 'ins';
  const marked = (text: string, differs: boolean): ReactNode => (differs ? <Differing>{text}</Differing> : text);
  const title = nodeTitle(node);
  const identity = uid ?? id?.slice(0, 8);
  return (
    <div className={`job-node ${side}`}>
      <span className="visually-hidden">{side === 'stored' ? 'Stored:' : 'New:'}</span>
      <strong
        className={`truncate ${title === id ? 'mono' : ''}`}
        title={[title, at && codePlace(at)].filter(Boolean).join('\n')}
      >
        {side === 'stored' ? (
          <button
            type="button"
            tabIndex={isCurrent ? 0 : -1}
            onClick={() => navigate({ operator: id, view: 'what-if' })}
          >
            {title}
          </button>
        ) : (
          title
        )}
      </strong>
      {name !== undefined && (
        <code className="muted job-identity" title={id}>
          {uid === undefined ? 'id' : 'uid'}{' '}
          {identity === undefined ? 'not known' : marked(identity, other !== undefined && other.id !== id)}
        </code>
      )}
      {inputs && <span className="visually-hidden">Reads from {inputs.join(', ')}.</span>}
      {states.length > 0 && (
        <ul aria-label="States">
          {states.slice(0, SHOWN_STATES).map(({ name: state, kind, type }) => {
            const namesake = other?.states.find((one) => one.name === state);
            return (
              <li key={`${kind} ${state}`} title={`${KIND_LABELS[kind]} ${state}: ${type ?? 'type not known'}`}>
                <span className="truncate">{marked(state, other !== undefined && !namesake)}</span>
                <code className="truncate muted">
                  {type === undefined ? 'not known' : marked(type, (namesake?.type ?? type) !== type)}
                </code>
              </li>
            );
          })}
          {states.length > SHOWN_STATES && <li className="muted">{formatCount(states.length - SHOWN_STATES)} more</li>}
        </ul>
      )}
    </div>
  );
}

/** The worst that is still open. */
export const openTone = (statements: readonly Statement[]): Tone | undefined =>
  (['bad', 'warning', 'unknown'] as const).find((tone) => statements.some((one) => one.tone === tone));

const OPEN_WORDS: Partial<Record<Tone, string>> = {
  bad: 'but fails',
  warning: 'with a warning',
  unknown: 'not judged',
};

function Link({ row, statements }: { readonly row: GraphRow; readonly statements: readonly Statement[] }): ReactNode {
  const { pairing, stored, next } = row;
  if (!pairing) return null;
  const { label, icon: Icon, tone: own } = PAIRINGS[pairing];
  const isJoined = pairing === 'matched' || pairing === 'moved';
  const open = isJoined ? openTone(statements) : undefined;
  const tone = open ?? own;
  return (
    <div className={`job-link ${tone ? `tone-${tone}` : ''} ${isJoined ? '' : 'broken'}`}>
      <span className={stored && 'wire'} />
      <span className="pairing">
        {open ? <ToneIcon tone={open} /> : <Icon aria-hidden />}
        {open ? `${label}, ${OPEN_WORDS[open]}` : label}
        {pairing === 'new' && next!.states.length > 0 && ', starts empty'}
      </span>
      <span className={next && `wire ${isJoined ? 'arrives' : ''}`} />
    </div>
  );
}

function StatePlace(place: StateLocation): ReactNode {
  const { state } = usePlace(place);
  return placeText({ state: state ? stateLabel(state) : place.state, path: place.path }, 'short');
}

interface RowProps {
  readonly row: GraphRow;
  readonly index: number;
  readonly statements: readonly Statement[];
  readonly inputs: Readonly<Record<NodeProps['side'], readonly string[] | undefined>>;
  readonly isCurrent: boolean;
  readonly onFocus: () => void;
}

export function Row({ row, index, statements, inputs, isCurrent, onFocus }: RowProps): ReactNode {
  const { stored, next, pairing, gap } = row;
  const title = nodeTitle((stored ?? next)!);
  return (
    <li
      className="job-row"
      style={{ gridRow: index + 1 }}
      aria-label={pairing ? `${title}: ${PAIRINGS[pairing].label}` : title}
      tabIndex={isCurrent ? 0 : -1}
      onFocus={onFocus}
      // A fix takes its button away, and the focus would go with it.
      onClickCapture={({ target, currentTarget }) =>
        currentTarget.contains(target as Element) &&
        !(target as Element).closest('dialog') &&
        currentTarget.focus({ preventScroll: true })
      }
    >
      {stored && <Node node={stored} side="stored" other={next} inputs={inputs.stored} isCurrent={isCurrent} />}
      <div className="job-between">
        <Link row={row} statements={statements} />
        {gap && statements.length === 0 && (
          <p className="muted job-reason" title={gap.at && codePlace(gap.at)}>
            {gap.reason}
          </p>
        )}
        <Statements
          statements={statements.slice(0, SHOWN_STATEMENTS)}
          placeOf={(place) => place.state && <StatePlace {...place} />}
        />
        {statements.length > SHOWN_STATEMENTS && (
          <p className="muted">{formatCount(statements.length - SHOWN_STATEMENTS)} more are under What if.</p>
        )}
      </div>
      {next && <Node node={next} side="next" other={stored} inputs={inputs.next} />}
    </li>
  );
}
