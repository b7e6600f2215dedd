import { toBase64 } from '../io/text.ts';
import type { Savepoint, State, StatePiece } from '../savepoint/savepoint.ts';
import { SCHEMA_SLOTS } from '../savepoint/state-info.ts';
import { snapshotBytes } from '../families/shared/envelope.ts';
import { type TypeSerializerSnapshot, walkSnapshots } from '../model/snapshot.ts';

/** The types of a savepoint, each once however many subtasks repeat it. Work that follows an edit runs over these. */
export class StoredIndex {
  /** Every distinct snapshot, nested ones too. */
  readonly snapshots: readonly TypeSerializerSnapshot[];
  private readonly ids = new Map<string, number>();
  private readonly idOfSnapshot = new WeakMap<TypeSerializerSnapshot, number>();
  private readonly idOfPiece = new Map<StatePiece, string>();
  private readonly variantsOfState = new Map<State, readonly StatePiece[]>();

  constructor({ operators }: Savepoint) {
    for (const state of operators.flatMap(({ states }) => states)) {
      const variants = new Map<string, StatePiece>();
      for (const piece of state.pieces) {
        const slots = SCHEMA_SLOTS.map((slot) => piece.schema[slot] && this.id(piece.schema[slot]));
        const id = [...slots, piece.info.backendType, piece.part.layout, piece.part.defect].join();
        this.idOfPiece.set(piece, id);
        if (!variants.has(id)) variants.set(id, piece);
      }
      this.variantsOfState.set(state, [...variants.values()]);
    }
    const roots = [...this.variantsOfState.values()]
      .flat()
      .flatMap(({ schema }) => SCHEMA_SLOTS.flatMap((slot) => schema[slot] ?? []));
    const all = roots.flatMap((root) => [...walkSnapshots(root)]);
    this.snapshots = [...new Map(all.map((snapshot) => [this.id(snapshot), snapshot])).values()];
  }

  /** Equal snapshots have the same number. */
  id(snapshot: TypeSerializerSnapshot): number {
    if (!this.idOfSnapshot.has(snapshot)) {
      const bytes = toBase64(snapshotBytes(snapshot));
      if (!this.ids.has(bytes)) this.ids.set(bytes, this.ids.size);
      this.idOfSnapshot.set(snapshot, this.ids.get(bytes)!);
    }
    return this.idOfSnapshot.get(snapshot)!;
  }

  /** One piece for each way in which the state's subtasks declare it. */
  variants(state: State): readonly StatePiece[] {
    return this.variantsOfState.get(state)!;
  }

  /** The one of `variants` that stands for this piece. */
  variantOf(state: State, piece: StatePiece): StatePiece {
    return this.variants(state).find((variant) => this.idOfPiece.get(variant) === this.idOfPiece.get(piece))!;
  }
}

const indexes = new WeakMap<Savepoint, StoredIndex>();

export function storedIndex(savepoint: Savepoint): StoredIndex {
  if (!indexes.has(savepoint)) indexes.set(savepoint, new StoredIndex(savepoint));
  return indexes.get(savepoint)!;
}
