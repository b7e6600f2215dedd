import { ChevronRight } from 'lucide-react';
import { type CSSProperties, Fragment, type ReactNode, useState } from 'react';
import type { SchemaSlot, SlotTree, SnapshotNode } from '../../core/api/types.ts';
import { useCall } from '../client/hooks.ts';
import type { Selected } from '../store/selection.ts';
import { FamilyBadge } from '../widgets/labels.tsx';
import { Notice } from '../widgets/notice.tsx';
import { Answer } from '../widgets/states.tsx';
import { EVOLUTION_RULES, KEY_RULE } from './evolution-rules.ts';
import './serializer.css';

const SLOT_TITLES: Readonly<Record<SchemaSlot, string>> = {
  value: 'Value',
  mapKey: 'Map key',
  key: 'Key',
  namespace: 'Namespace',
};
const SLOT_ORDER = Object.keys(SLOT_TITLES);
const OPEN_DEPTH = 4;
const LISTED = 6;

const someOf = (items: readonly (string | number)[]): string =>
  items.slice(0, LISTED).join(', ') + (items.length > LISTED ? ` and ${items.length - LISTED} more` : '');

function SnapshotRows({ node, depth }: { readonly node: SnapshotNode; readonly depth: number }): ReactNode {
  const { label, type, family, className, version, facts = [], children } = node;
  const [isOpen, setOpen] = useState(depth < OPEN_DEPTH);
  const indent = (levels: number): CSSProperties => ({ paddingLeft: 16 * levels });
  return (
    <>
      <tr>
        <td style={indent(depth)}>
          <span className="row snapshot-label">
            {facts.length + children.length > 0 ? (
              <button
                type="button"
                className="chevron"
                aria-expanded={isOpen}
                aria-label={`Parts of ${label}`}
                onClick={() => setOpen(!isOpen)}
              >
                <ChevronRight aria-hidden />
              </button>
            ) : (
              <span className="chevron" />
            )}
            {label}
          </span>
        </td>
        <td>
          {type} <FamilyBadge family={family} />
        </td>
        <td className="muted" title={className}>
          {className.replace(/^org\.apache\.flink\.(\w+\.)*/, '')}
        </td>
        <td className="numeric muted">{version}</td>
      </tr>
      {isOpen &&
        facts.map(([name, text], index) => (
          <tr key={index} className="snapshot-fact">
            <td style={indent(depth + 2)}>{name}</td>
            <td colSpan={3}>
              <pre tabIndex={text.length > 200 || text.includes('\n') ? 0 : undefined}>{text}</pre>
            </td>
          </tr>
        ))}
      {isOpen && children.map((child, index) => <SnapshotRows key={index} node={child} depth={depth + 1} />)}
    </>
  );
}

function Rules({ slot, places }: SlotTree): ReactNode {
  const note = ({ tone, title, text } = KEY_RULE, where: readonly string[] = []): ReactNode => (
    <Notice key={title} tone={tone} title={title}>
      {text}
      {where.length > 0 && !where.includes('') && (
        <>
          {' '}
          Applies to <code>{someOf(where)}</code>.
        </>
      )}
    </Notice>
  );
  if (slot !== 'value') return slot === 'key' ? note() : null;
  return places.size === 0
    ? note(EVOLUTION_RULES['built-in'])
    : Array.from(places, ([family, where]) => note(EVOLUTION_RULES[family], where));
}

function Slot({ tree }: { readonly tree: SlotTree }): ReactNode {
  return (
    <section>
      <h3>{SLOT_TITLES[tree.slot]}</h3>
      <Rules {...tree} />
      <table className="table fixed snapshots">
        <thead>
          <tr>
            <th>Part</th>
            <th>Type</th>
            <th>Snapshot class</th>
            <th className="numeric">Version</th>
          </tr>
        </thead>
        <tbody className="mono">
          <SnapshotRows node={tree.root} depth={0} />
        </tbody>
      </table>
    </section>
  );
}

export function SerializerView({ state }: Selected): ReactNode {
  return (
    <Answer of={useCall('serializers', [state!])}>
      {(schemaGroups) => (
        <div className="page narrow" tabIndex={0}>
          {schemaGroups.map(({ subtasks, slots }) => (
            <Fragment key={subtasks[0]}>
              {schemaGroups.length > 1 && (
                <Notice title={`Subtask ${someOf(subtasks)}.`}>
                  The subtasks stored {schemaGroups.length} different sets of snapshots.
                </Notice>
              )}
              {slots
                .toSorted((left, right) => SLOT_ORDER.indexOf(left.slot) - SLOT_ORDER.indexOf(right.slot))
                .map((tree) => (
                  <Slot key={tree.slot} tree={tree} />
                ))}
            </Fragment>
          ))}
        </div>
      )}
    </Answer>
  );
}
