import { VOID_NAMESPACE } from '../../families/basic/windows.ts';
import { sameSnapshot } from '../../families/shared/envelope.ts';
import { LIMITS } from '../../io/limits.ts';
import type { Heap } from '../../java/evaluation/heap.ts';
import { firstUnknown } from '../../java/evaluation/joins.ts';
import { type Instance, TRUE, Unknowable, type Unknown } from '../../java/evaluation/values.ts';
import {
  type CodeLocation,
  type DeclaredState,
  type Fact,
  type Gap,
  known,
  unknown,
} from '../../model/job-declaration.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import { isKeyed, SCHEMA_SLOTS, type StateSchema } from '../../model/state-schema.ts';
import { gapOf } from './flink-objects.ts';
import type { BuiltInState, Operation } from './transformation.ts';
import type { SerializerSettings } from './types/type-information.ts';

function sameSchema(left: Fact<StateSchema>, right: Fact<StateSchema>): boolean {
  if (!left.known || !right.known) return false;
  return SCHEMA_SLOTS.every((slot) => {
    const [own, other] = [left.value[slot], right.value[slot]];
    return own && other ? sameSnapshot(own, other) : own === other;
  });
}

/** Gathers the states that one operator declares, on whichever path. */
export class StateCollector {
  readonly states: DeclaredState[] = [];
  readonly gaps: Gap[] = [];
  /** Whether it is past `open()`, and processing records. */
  isRunning = false;
  /** Has a mark for each state, which tells whether every path has declared it. */
  private readonly marks: Instance;

  constructor(
    private readonly heap: Heap,
    readonly environment: Instance,
    readonly operation: Operation,
    readonly settings: SerializerSettings,
    /** Absent if it is not keyed. */
    readonly key: Fact<Snapshot> | undefined,
  ) {
    this.marks = heap.make('');
  }

  private schemaOf({ kind, namespace, mapKey, value }: BuiltInState): Fact<StateSchema> {
    const slots = isKeyed(kind)
      ? { key: this.key, namespace: namespace ?? known(VOID_NAMESPACE), mapKey, value }
      : { mapKey, value };
    const given = Object.entries<Fact<Snapshot> | undefined>(slots).filter(
      (slot): slot is [string, Fact<Snapshot>] => slot[1] !== undefined,
    );
    const lacking = given.map(([, fact]) => fact).find((fact) => !fact.known);
    return (
      lacking ?? known(Object.fromEntries(given.map(([slot, fact]) => [slot, fact.known ? fact.value : undefined])))
    );
  }

  add(state: BuiltInState, at: CodeLocation | undefined, ttlMillis?: Fact<bigint>): void {
    const { name, kind, javaType } = state;
    const schema = this.schemaOf(state);
    // A keyed state and an operator state may share a name.
    const place = this.states.findIndex((other) => other.name === name && isKeyed(other.kind) === isKeyed(kind));
    const earlier = this.states[place];
    this.heap.set(this.marks, earlier ? place : this.states.length, TRUE);
    if (!earlier) {
      if (this.states.length === LIMITS.states) throw new Unknowable(`it declares more than ${LIMITS.states} states`);
      const isLazy = state.isLazy || this.isRunning || undefined;
      const located = schema.known ? schema : { ...schema, at: schema.at ?? at };
      this.states.push({
        name,
        kind,
        schema: located,
        ttlMillis,
        javaType: javaType?.replace(/^\??$/, '') || undefined,
        isLazy,
        at,
      });
    } else if (earlier.schema.known && (earlier.kind !== kind || !sameSchema(earlier.schema, schema))) {
      const gap: Gap = schema.known
        ? { reason: `the state ${name} is declared in two ways`, at, needs: 'flink-lib' }
        : schema;
      this.states[place] = { ...earlier, schema: unknown(gap) };
    } else if (
      ttlMillis &&
      earlier.ttlMillis?.known &&
      (!ttlMillis.known || ttlMillis.value !== earlier.ttlMillis.value)
    ) {
      this.states[place] = {
        ...earlier,
        ttlMillis: unknown({ reason: `the state ${name} has two times to live`, at }),
      };
    }
  }

  /** A state that only some paths declare is not known to be there, if `isDoubt` holds for what decides between them. */
  doubt(isDoubt: (cause: Unknown | undefined) => boolean): void {
    for (const [place, state] of this.states.entries()) {
      const mark = this.marks.slots.get(place);
      if (mark === TRUE || !isDoubt(firstUnknown([mark]))) continue;
      this.states[place] = {
        ...state,
        schema: unknown(gapOf(`whether the state ${state.name} is declared`, mark)),
        isLazy: true,
      };
    }
  }
}
