import { writeVersionedSnapshot } from '../families/shared/envelope.ts';
import { toBase64 } from '../io/text.ts';
import { bytesOf } from '../io/writer.ts';
import type { Description, TypeSerializerSnapshot } from '../model/snapshot.ts';
import { SCHEMA_SLOTS, type SchemaSlot, type StateSchema } from '../model/state-schema.ts';
import type { State } from '../savepoint/savepoint.ts';
import type { FamilyName } from './overview.ts';

/** A serializer snapshot and those within it, as plain data. */
export interface SnapshotNode extends Pick<Description, 'type' | 'family' | 'facts'> {
  readonly label: string;
  readonly className: string;
  readonly version: number;
  readonly children: readonly SnapshotNode[];
}

export interface SlotTree {
  readonly slot: SchemaSlot;
  readonly root: SnapshotNode;
  /** For each family but the built-in one, the outermost places where it is: `''` is the root, `cart.items` a field. */
  readonly places: ReadonlyMap<FamilyName, readonly string[]>;
}

/** The snapshots that some subtasks share. There is more than one variant only if they differ. */
export interface SchemaGroup {
  readonly subtasks: readonly number[];
  readonly slots: readonly SlotTree[];
}

function snapshotTree(label: string, snapshot: TypeSerializerSnapshot): SnapshotNode {
  const { type, family, facts } = snapshot.describe();
  const children = snapshot.children.map((child) => snapshotTree(child.label, child.snapshot));
  return { label, type, family, facts, className: snapshot.className, version: snapshot.version, children };
}

function placesOf(root: SnapshotNode): Map<FamilyName, string[]> {
  const places = new Map<FamilyName, string[]>();
  function visit({ family, children }: SnapshotNode, path: readonly string[], above: readonly FamilyName[]): void {
    if (!above.includes(family)) places.set(family, [...(places.get(family) ?? []), path.join('.')]);
    for (const child of children) visit(child, [...path, child.label], [...above, family]);
  }
  visit(root, [], ['built-in']);
  return places;
}

function slotTrees(schema: StateSchema): SlotTree[] {
  return SCHEMA_SLOTS.flatMap((slot) => {
    const root = schema[slot] && snapshotTree(slot, schema[slot]);
    return root ? { slot, root, places: placesOf(root) } : [];
  });
}

export function schemaGroups({ views }: State): SchemaGroup[] {
  const schemaGroups = new Map<string, SchemaGroup & { subtasks: number[] }>();
  for (const { schema, subtask } of views) {
    const snapshots = SCHEMA_SLOTS.flatMap((slot) => schema[slot] ?? []);
    const identity = toBase64(bytesOf((out) => out.list(snapshots, (one) => writeVersionedSnapshot(out, one))));
    if (!schemaGroups.has(identity)) schemaGroups.set(identity, { subtasks: [], slots: slotTrees(schema) });
    schemaGroups.get(identity)!.subtasks.push(subtask);
  }
  return [...schemaGroups.values()];
}
