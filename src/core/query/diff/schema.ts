import { sameSnapshot } from '../../families/shared/envelope.ts';
import type { TypeSerializerSnapshot } from '../../model/snapshot.ts';
import { SCHEMA_SLOTS } from '../../model/state-schema.ts';
import type { State } from '../../savepoint/savepoint.ts';

/** A type that differs. The side that lacks the part is absent. */
export interface SchemaChange {
  readonly path: string;
  readonly before?: string | undefined;
  readonly after?: string | undefined;
}

type Snapshot = TypeSerializerSnapshot | undefined;

const FACT_LENGTH = 200;

function membersOf(snapshot: TypeSerializerSnapshot): Map<string, Snapshot> {
  return new Map(snapshot.children.map((child) => [child.label, child.snapshot]));
}

/** For two snapshots that differ in nothing that they hold: what they say of themselves. */
function ownChanges(path: string, before: TypeSerializerSnapshot, after: TypeSerializerSnapshot): SchemaChange[] {
  const [old, next] = [before, after].map((snapshot) => {
    const { columns = [], facts = [] } = snapshot.describe();
    return [
      new Map(columns.map(({ label, type }) => [`${path}.${label}`, type])),
      new Map(facts.map(([label, text]) => [`${path} (${label})`, text])),
      new Map([[`${path} (serializer)`, `${snapshot.className} version ${snapshot.version}`]]),
    ];
  });
  for (const [level, left] of old!.entries()) {
    const right = next![level]!;
    const differing = [...new Set([...left.keys(), ...right.keys()])].filter(
      (name) => left.get(name) !== right.get(name),
    );
    const cut = (text: string | undefined): string | undefined =>
      text && text.length > FACT_LENGTH ? `${text.slice(0, FACT_LENGTH)}…` : text;
    if (differing.length > 0)
      return differing.map((name) => ({ path: name, before: cut(left.get(name)), after: cut(right.get(name)) }));
  }
  return [{ path: `${path} (serializer)`, before: 'one configuration', after: 'another' }];
}

function changesOf(path: string, before: Snapshot, after: Snapshot): SchemaChange[] {
  if (before && after ? sameSnapshot(before, after) : before === after) return [];
  const [old, next] = [before?.describe().type, after?.describe().type];
  // The names choose only the wording: where they read alike, "Dog → Dog" would show nothing, so look further in.
  const whole = { path, before: old, after: next };
  if (!before || !after || (old !== next && before.className !== after.className)) return [whole];
  const [left, right] = [membersOf(before), membersOf(after)];
  const changes = [...new Set([...left.keys(), ...right.keys()])].flatMap((label) =>
    changesOf(`${path}.${label}`, left.get(label), right.get(label)),
  );
  if (before.userClass !== after.userClass) changes.unshift({ path, before: before.userClass, after: after.userClass });
  return changes.length > 0 ? changes : old === next ? ownChanges(path, before, after) : [whole];
}

/** Between the first subtask of each side. */
export function schemaChanges(before: State, after: State): SchemaChange[] {
  return SCHEMA_SLOTS.flatMap((slot) => changesOf(slot, before.views[0]!.schema[slot], after.views[0]!.schema[slot]));
}
