import { readEnvelope } from '../families/shared/envelope.ts';
import type { SnapshotRegistry } from '../families/shared/registry.ts';
import type { TrialReader } from '../families/shared/unknown-snapshot-end.ts';
import { type ByteReader, sameBytes } from '../io/reader.ts';
import { bytesOf } from '../io/writer.ts';
import type { TypeSerializerSnapshot } from '../model/snapshot.ts';
import { BACKEND_TYPE, readStateInfo, ROLE, type StateInfo } from './state-info.ts';

export interface Declarations {
  /** Absent for operator state. */
  readonly key?: TypeSerializerSnapshot | undefined;
  /** A state's id is its place here, and can differ between subtasks. */
  readonly states: readonly StateInfo[];
  /**
   * Why `states` lacks the header's later states: the end of an unknown snapshot is in doubt. Entries with their ids
   * are to be stepped over, and the part cannot be rewritten.
   */
  readonly unreadable?: { readonly message: string; readonly className: string } | undefined;
}

const VALUE_ROLE = bytesOf((out) => out.utf(ROLE.value));
const MAX_OPTIONS = 16;

/** Every state names this role once, so these places bound where a state can end. */
function valueRoles({ bytes, end }: ByteReader, first: number): number[] {
  const places: number[] = [];
  for (let at = first; at + VALUE_ROLE.length <= end; at++) {
    if (bytes[at + 1] === VALUE_ROLE[1] && sameBytes(bytes.subarray(at, at + VALUE_ROLE.length), VALUE_ROLE)) {
      places.push(at);
    }
  }
  return places;
}

/** Java's modified UTF-8 has no zero byte, so one shows that bytes before a name were taken for its length. */
function hasZeroInName({ bytes, view, end }: ByteReader, at: number): boolean {
  return at + 2 <= end && bytes.subarray(at + 2, at + 2 + view.getUint16(at)).includes(0);
}

/** A name, a backend type and a count of options. */
function mayStartState({ view, end }: ByteReader, at: number): boolean {
  const nameEnd = at + 2 <= end ? at + 2 + view.getUint16(at) : end;
  return (
    nameEnd + 8 <= end &&
    view.getUint32(nameEnd) <= BACKEND_TYPE.asyncKeyValue &&
    view.getUint32(nameEnd + 4) <= MAX_OPTIONS
  );
}

/** Reads the rest of a header: a key and one list of states, or for operator state two lists. */
export function readDeclarations(
  input: ByteReader,
  registry: SnapshotRegistry,
  { keyed, stateCount }: { readonly keyed: boolean; readonly stateCount?: number | undefined },
): Declarations {
  const first = input.pos;
  let roles: number[] | undefined;
  const rolePlaces = (): number[] => (roles ??= valueRoles(input, first));
  let key: TypeSerializerSnapshot | undefined;
  let states: StateInfo[] = [];

  function readList(snapshots: TrialReader, list: string): void {
    for (let left = input.checkCount(input.u16()) - 1; left >= 0; left--) {
      const later = Math.max(left, (stateCount ?? 0) - states.length - 1);
      const limit = (): number => (later === 0 ? input.end : (rolePlaces().at(-later) ?? 0));
      snapshots.enter(`${list} ${states.length} ${left} ${input.pos}`, limit);
      if (hasZeroInName(input, input.pos)) throw input.error('bad-value', 'no name of a state starts here');
      states.push(readStateInfo(input, snapshots));
    }
  }

  const reading = registry.resuming().read(input, {
    parse(snapshots): Declarations {
      [key, states] = [undefined, []];
      if (keyed) {
        // No count guards the key, as it comes first. It is taken not to hold a state's declaration itself.
        snapshots.enter('key', () => rolePlaces()[0] ?? input.end);
        key = readEnvelope(input, snapshots);
      }
      for (const list of keyed ? ['keyed'] : ['lists', 'broadcast']) readList(snapshots, list);
      input.expectEnd(`the header of ${keyed ? 'keyed' : 'operator'} state`);
      return { key, states };
    },
    mayFollow: (at) => at + 2 === input.end || mayStartState(input, at) || mayStartState(input, at + 2),
  });
  if (!reading.doubt) return reading.result;
  if (keyed && !key) throw reading.doubt;
  const lost = states.length === 0 ? 'The states here' : `The states declared after ${states.at(-1)!.name}`;
  const remedy = 'Describe that serializer in a plan, or load a plugin for it.';
  const { message, className } = reading.doubt;
  return { key, states, unreadable: { message: `${lost} cannot be read. ${message}. ${remedy}`, className } };
}
