import { SourceCursor } from '../../../io/cursor.ts';
import { InputError } from '../../../io/errors.ts';
import { LIMITS } from '../../../io/limits.ts';
import { ByteReader } from '../../../io/reader.ts';
import { cursorAt } from '../../../io/snappy.ts';
import { readRange } from '../../../io/source.ts';
import { ofAnySize } from '../../file-resolver.ts';
import type { ChangelogHandle, ChangesHandle } from '../../metadata/keyed-handle.ts';
import type { ReaderContext } from '../../part.ts';
import { readStateInfo, type StateInfo } from '../../state-info.ts';

// Mirrors StateChangeFormat and AbstractStateChangeLogger. A change is an operation, a state's id and its data.
export const OPERATION = {
  clear: 0,
  set: 1,
  setInternal: 2,
  add: 3,
  mergeNamespaces: 4,
  addElement: 5,
  putElement: 6,
  removeElement: 7,
  declare: 8,
} as const;

/** A declaration ends in the state's id and its backend type. */
const DECLARATION_TAIL_BYTES = 3;

export interface Change {
  readonly operation: number;
  /** A window of the log, and where the change's data lies in it. */
  readonly window: ByteReader;
  readonly start: number;
  readonly end: number;
}

export interface LoggedState {
  /** A state is declared anew after each restore and materialization. */
  readonly declarations: StateInfo[];
  /** By key group, oldest first. */
  readonly changes: Map<number, Change[]>;
}

type OnChange = (keyGroup: number, window: ByteReader, start: number, end: number) => void;

/** A file starts with whether it is compressed. `offset` counts the unpacked bytes after that. */
async function readChangeSet(
  { stream, offset }: ChangesHandle['files'][number],
  context: ReaderContext,
  onChange: OnChange,
): Promise<void> {
  const source = context.open(ofAnySize(stream));
  const snappy = (await readRange(source, 0, 1)).boolean();
  const cursor = await cursorAt(new SourceCursor(source), snappy ? [1, offset] : [1 + offset, 0], source.size, snappy);
  for (let groups = await cursor.parse((input) => input.count(8)); groups > 0; groups--) {
    const [count, keyGroup] = await cursor.parse((input) => [input.count(4), input.i32()] as const);
    for (let left = count; left > 0; left--) {
      const start = await cursor.parse((input) => input.skip(input.count()));
      onChange(keyGroup, cursor.input, start, cursor.input.pos);
    }
  }
}

/** The changes to the handle's key groups, by the name of their state. */
export async function readLog(
  { keyGroups, changes }: ChangelogHandle,
  context: ReaderContext,
): Promise<Map<string, LoggedState>> {
  const byName = new Map<string, LoggedState>();
  const byId = new Map<number, LoggedState>();
  let heldBytes = 0;

  const onChange: OnChange = (keyGroup, window, start, end) => {
    heldBytes += end - start;
    if (heldBytes > LIMITS.changelogBytes)
      throw new InputError(`It has more than ${LIMITS.changelogBytes / 2 ** 20} MiB of changes.`);
    const input = new ByteReader(window.bytes, window.origin, start, end);
    const operation = input.u8();
    if (operation === OPERATION.declare) {
      const [_version, info] = [input.i32(), readStateInfo(input, context.registry)];
      if (!byName.has(info.name)) byName.set(info.name, { declarations: [], changes: new Map() });
      byName.get(info.name)!.declarations.push(info);
      input.pos = Math.max(input.pos, end - DECLARATION_TAIL_BYTES);
      byId.set(input.i16(), byName.get(info.name)!);
    } else if (keyGroup >= keyGroups.first && keyGroup < keyGroups.first + keyGroups.count) {
      const state = byId.get(input.i16());
      if (!state) throw input.error('bad-value', 'a change is to a state that the log has not declared');
      if (!state.changes.has(keyGroup)) state.changes.set(keyGroup, []);
      state.changes.get(keyGroup)!.push({ operation, window, start: input.pos, end });
    }
  };

  for (const handle of changes) {
    if (handle.kind !== 'changes') throw new InputError('It has a handle that is not a list of changes.');
    const origin = { file: '_metadata', offset: 0, unpacked: true };
    for (const { keyGroup, bytes } of handle.inline) onChange(keyGroup, new ByteReader(bytes, origin), 0, bytes.length);
    for (const file of handle.files) await readChangeSet(file, context, onChange);
  }
  return byName;
}
