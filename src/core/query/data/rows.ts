import { VOID_NAMESPACE } from '../../families/basic/windows.ts';
import type { DataType } from '../../model/data-type.ts';
import { dataTypeOf } from '../../model/snapshot.ts';
import { isKeyed, SCHEMA_SLOTS } from '../../model/state-schema.ts';
import { isArray, isRaw, toJson, type Value, type ValueObject, type ValuePath } from '../../model/value.ts';
import { typeAt } from '../../savepoint/conditions/field-path.ts';
import type { State } from '../../savepoint/savepoint.ts';
import type { Portion } from './portions.ts';

export type CellType = 'BOOLEAN' | 'INT32' | 'INT64' | 'FLOAT' | 'DOUBLE' | 'STRING';
export type Cell = null | boolean | number | bigint | string;

export interface DataColumn {
  readonly name: string;
  readonly type: CellType;
}

/** Turns rows into the bytes of a file, a few at a time. */
export interface RowWriter {
  write(rows: readonly (readonly Cell[])[]): Promise<string | Uint8Array>;
  finish(): Promise<string | Uint8Array>;
}

/** Holds, as JSON, all of an entry that no other column can: the fields of a subclass, raw bytes, a null record. */
export const OTHER_COLUMN = '_other';

function cellTypeOf(type: DataType): CellType {
  if (type.kind === 'integer') return type.bits === 64 || (type.bits === 32 && type.isUnsigned) ? 'INT64' : 'INT32';
  if (type.kind === 'float') return type.bits === 32 ? 'FLOAT' : 'DOUBLE';
  return type.kind === 'boolean' ? 'BOOLEAN' : 'STRING';
}

const asFraction = (value: Value): Cell | undefined =>
  typeof value === 'number'
    ? value
    : value === 'NaN' || value === 'Infinity' || value === '-Infinity'
      ? Number(value)
      : undefined;

/** Each gives undefined for a value that the type cannot hold exactly. */
const CELLS: Readonly<Record<CellType, (value: Value) => Cell | undefined>> = {
  BOOLEAN: (value) => (typeof value === 'boolean' ? value : undefined),
  INT32: (value) => (typeof value === 'number' && (value | 0) === value ? value : undefined),
  INT64: (value) =>
    typeof value === 'bigint' || Number.isSafeInteger(value) ? BigInt(value as number | bigint) : undefined,
  FLOAT: asFraction,
  DOUBLE: asFraction,
  // UTF-8 has no form for half a surrogate pair, which a Java string may hold.
  STRING: (value) => (typeof value !== 'string' ? toJson(value) : /\p{Cs}/u.test(value) ? undefined : value),
};

interface PathColumn extends DataColumn {
  readonly path: ValuePath;
}

function columnsOf({ kind, views }: State): PathColumn[] {
  const own = (name: string, type: CellType, member = name): PathColumn => ({ name, type, path: [member] });
  const byPath = new Map<string, PathColumn>();
  const names = new Set<string>([...SCHEMA_SLOTS, 'subtask', 'element', OTHER_COLUMN]);
  for (const slot of SCHEMA_SLOTS) {
    for (const snapshot of new Set(views.map(({ schema }) => schema[slot]))) {
      if (!snapshot || snapshot.className === VOID_NAMESPACE.className) continue;
      const { columns } = snapshot.describe();
      const dataType = dataTypeOf(snapshot);
      for (const column of columns?.length ? columns : [{ label: '', path: [] }]) {
        const path = [slot, ...column.path];
        const cellType = cellTypeOf(typeAt(dataType, column.path));
        const known = byPath.get(JSON.stringify(path));
        let name = column.path.length === 0 ? slot : slot === 'value' ? column.label : `${slot}.${column.label}`;
        while (column.path.length > 0 && names.has(name)) name = `${slot}.${name}`;
        names.add(name);
        // Subtasks may differ in a field's type.
        const merged = known && { ...known, type: known.type === cellType ? cellType : 'STRING' };
        byPath.set(JSON.stringify(path), merged ?? { name, path, type: cellType });
      }
    }
  }
  const all = [...byPath.values()];
  return [
    ...(isKeyed(kind) ? [] : [own('subtask', 'INT32')]),
    ...all.filter(({ path }) => path[0] !== 'value'),
    ...(kind === 'list' ? [own('element', 'INT32')] : []),
    ...(kind === 'timer' ? [own('timestamp', 'INT64', 'value')] : all.filter(({ path }) => path[0] === 'value')),
  ];
}

/** The columns, by the steps of their paths. */
interface Branch {
  column?: number;
  readonly next: Map<string, Branch>;
}

/** A state's entries as flat rows: a column for each field, and a row for each element of a list. */
export class RowMaker {
  readonly columns: readonly DataColumn[];
  private readonly root: Branch = { next: new Map() };

  constructor(private readonly state: State) {
    const columns = columnsOf(state);
    columns.forEach(({ path }, column) => {
      let branch = this.root;
      for (const step of path.map(String)) {
        if (!branch.next.has(step)) branch.next.set(step, { next: new Map() });
        branch = branch.next.get(step)!;
      }
      branch.column = column;
    });
    this.columns = [...columns.map(({ name, type }) => ({ name, type })), { name: OTHER_COLUMN, type: 'STRING' }];
  }

  rows({ entry, firstElement }: Portion, subtask: number): Cell[][] {
    const { kind } = this.state;
    const members = (isKeyed(kind) ? entry : { subtask, ...entry }) as unknown as ValueObject;
    if (kind !== 'list') return [this.row(members)];
    if (isArray(entry.value) && entry.value.length > 0)
      return entry.value.map((value, at) => this.row({ ...members, element: firstElement + at, value }));
    const { value: list, ...key } = members;
    return [this.row({ ...key, list: list! })];
  }

  private row(members: ValueObject): Cell[] {
    const cells = this.columns.map((): Cell => null);
    const other = this.fill(cells, members, this.root);
    if (other !== undefined) cells[cells.length - 1] = toJson(other);
    return cells;
  }

  /** Gives what of the value found no column. */
  private fill(cells: Cell[], value: Value, { column, next }: Branch): Value | undefined {
    if (isRaw(value)) return value;
    if (column !== undefined) {
      const cell = value === null ? null : CELLS[this.columns[column]!.type](value);
      if (cell === undefined) return value;
      cells[column] = cell;
      return undefined;
    }
    if (typeof value !== 'object' || value === null) return value;
    const left: [string, Value][] = [];
    for (const [name, member] of Object.entries(value)) {
      const branch = next.get(name);
      const rest = branch ? this.fill(cells, member, branch) : member;
      if (rest !== undefined) left.push([name, rest]);
    }
    return left.length > 0 ? Object.fromEntries(left) : undefined;
  }
}
