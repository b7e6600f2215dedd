import type { Column, Knowledge, TypeSerializerSnapshot } from '../serializers/type-serializer.ts';
import { isRaw, type Value, valueAt, type ValuePath } from '../serializers/value.ts';
import { VOID_NAMESPACE } from '../serializers/windows.ts';
import type { State } from '../savepoint/savepoint.ts';
import { isKeyed, type SchemaSlot, type StateKind, type StateSchema } from '../savepoint/state-info.ts';
import { isoTime, type Shown, show } from './display.ts';
import { listHead, valueSize } from './large-value.ts';
import type { LocatedEntry } from './filter/selection.ts';

/** `path` starts at the entry: `['value', 'age']`. The columns of the role `place` say where an entry is stored. */
export interface TableColumn extends Column {
  readonly role: SchemaSlot | 'place';
}

/** A cell is null where the value has no such member. */
export type TableRow = readonly (Shown | null)[];

const CELL_LENGTH = 160;
const LIST_ELEMENTS_SHOWN = 24;
/** A page of larger values would take too long to decode. */
const CELL_VALUE_BYTES = 1024 * 1024;

function slotColumns(role: SchemaSlot, snapshot: TypeSerializerSnapshot | undefined): TableColumn[] {
  if (!snapshot || snapshot.className === VOID_NAMESPACE.className) return [];
  const { type, columns } = snapshot.describe();
  if (!columns?.length) return [{ role, label: role, path: [role], type }];
  const prefix = role === 'value' ? '' : `${role}.`;
  return columns.map(({ label, path, type }) => ({ role, label: prefix + label, path: [role, ...path], type }));
}

function valueColumns(kind: StateKind, { value }: StateSchema): TableColumn[] {
  const column = (label: string, member: string, type: string): TableColumn => ({
    role: 'value',
    label,
    path: [member],
    type,
  });
  if (kind === 'timer') return [column('timestamp', 'value', 'long'), column('time', 'time', 'UTC')];
  if (kind !== 'list') return slotColumns('value', value);
  return [column('elements', 'length', 'count'), column('value', 'value', `List<${value!.describe().type}>`)];
}

/** A column for each field that the state has in any subtask. */
export function tableColumns({ kind, pieces }: State): TableColumn[] {
  const ofFields = pieces.flatMap(({ schema }) => [
    ...(['key', 'namespace', 'mapKey'] as const).flatMap((slot) => slotColumns(slot, schema[slot])),
    ...valueColumns(kind, schema),
  ]);
  const place = (label: string, member: string): TableColumn => ({ role: 'place', label, path: [member], type: '' });
  return [
    ...new Map(ofFields.map((column) => [JSON.stringify(column.path), column])).values(),
    ...(isKeyed(kind) ? [place('key group', 'keyGroup')] : []),
    place('subtask', 'subtask'),
  ];
}

/** The member at `path`, or the null or the raw bytes that stand in the place of its parent. */
function memberAt(root: Value, path: ValuePath): Value | undefined {
  let value: Value | undefined = root;
  for (const step of path) if (value !== null && !isRaw(value)) value = valueAt(value, [step]);
  return value;
}

/** May throw `Pending`. */
export function tableRow(entry: LocatedEntry, columns: readonly TableColumn[], knowledge: Knowledge): TableRow {
  const list = listHead(entry, knowledge, LIST_ELEMENTS_SHOWN);
  const { codec, batch, index, piece } = list?.head ?? entry;
  const size = valueSize({ batch, index });
  const tooLarge = size > CELL_VALUE_BYTES;
  const members: Record<string, Value> = {
    ...(tooLarge ? codec.key(batch, index) : codec.decode(batch, index)),
    keyGroup: batch.keyGroup,
    subtask: piece.subtask,
  };
  if (list) members.length = list.length;
  const time = codec.kind === 'timer' && typeof members.value === 'bigint' ? isoTime(members.value) : undefined;
  if (time) members.time = time;
  const isCut = list !== undefined && list.length > LIST_ELEMENTS_SHOWN;
  return columns.map(({ path, type }) => {
    if (tooLarge && path[0] === 'value')
      return { kind: 'note', text: `${size} bytes`, reason: 'The value is large. Select the row to decode it.' };
    const value = memberAt(members, path);
    if (value === undefined) return null;
    const shown = show(value, CELL_LENGTH, type);
    return isCut && path[0] === 'value' ? { ...shown, text: shown.text.replace(/(, …)?]$/, ', …]') } : shown;
  });
}
