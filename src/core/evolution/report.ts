import type { PlanPatch } from './plan/merge.ts';

/** A step that would mend a problem. It is offered, and never applied unasked. */
export interface Mend {
  /** What a button would say: "Convert it". */
  readonly label: string;
  readonly patch: PlanPatch;
  /** The member of the patch's one rule whose value the person must give first. */
  readonly asks?: 'default' | 'whenNull' | 'to' | 'lastAccess';
}

/** Where in a savepoint something is found. */
export interface Whereabouts {
  /** The operator's id in the input. */
  readonly operator?: string | undefined;
  readonly state?: string | undefined;
  /** Field names joined by dots. */
  readonly path?: string | undefined;
}

/** Something that an export will not decide by itself. */
export interface Blocker extends Whereabouts {
  readonly message: string;
  readonly mends: readonly Mend[];
}
