import type {
  Blocker,
  CodeLocation,
  FieldReport,
  Loss,
  Note,
  StateLocation,
  StateReport,
} from '../../core/api/types.ts';
import { lossesOf } from '../draft/answer.tsx';
import type { Verdict } from '../draft/verdict.ts';
import { counted } from '../widgets/format.ts';
import type { Tone } from '../widgets/notice.tsx';

/** A line, before it is decided where on the page it stands. */
export interface Statement extends Omit<Blocker, 'code'>, Pick<Note, 'at' | 'needs' | 'loss'> {
  readonly tone: Tone;
  readonly details?: readonly string[];
  /** How much it touches: `2,000 values`. */
  readonly amount?: string | undefined;
}

export const codePlace = ({ className, line }: CodeLocation): string =>
  line === undefined ? className : `${className}, line ${line}`;

const SEVERITY_TONES = { failure: 'bad', doubt: 'unknown', warning: 'warning' } as const;

const isAt = (place: StateLocation, { operator, state, path }: StateLocation): boolean =>
  place.operator === operator && place.state === state && place.path === path;

/** A note that is a loss offers to accept it, unless the plan's export has no such loss. */
function ofNote(note: Note, losses: readonly Loss[]): Statement {
  const loss = losses.find((one) => one.name === note.loss?.name && isAt(one, note));
  const accepting = loss?.mends.filter(({ patch }) => patch.acceptLoss) ?? [];
  return { ...note, mends: [...note.mends, ...accepting], tone: SEVERITY_TONES[note.severity] };
}

/** Changes that Flink takes without complaint, and that no note speaks of. */
function quietChanges({ operator, state, fields }: StateReport, notes: readonly Note[]): Statement[] {
  const isTold = ({ path }: FieldReport): boolean =>
    notes.some((note) => note.operator === operator && note.state === state && note.path === path) ||
    fields.some((other) => other.path.startsWith(`${path}.`));
  return fields
    .filter((field) => field.change !== 'unchanged' && !isTold(field))
    .map(({ path, verdict, reason, mends, change }) => ({
      operator,
      state,
      path,
      mends,
      message: change === 'added' ? `Added. ${reason}` : reason,
      tone: verdict === 'incompatible' ? 'bad' : verdict === 'unknown' ? 'unknown' : 'good',
    }));
}

/** What is said of a state is about the line that declares it, unless it names another. */
function located(statements: Statement[], states: readonly StateReport[]): Statement[] {
  const keyOf = ({ operator, state }: StateLocation): string => JSON.stringify([operator, state]);
  const lines = new Map(states.map((state) => [keyOf(state), state.at]));
  return statements.map((one) => ({ ...one, at: one.at ?? lines.get(keyOf(one)) }));
}

/** What Flink does by itself. */
export function flinkStatements(verdict: Verdict): Statement[] {
  const { assessment, work } = verdict;
  if (!assessment) return [];
  const { notes, report } = assessment;
  const shown = notes.filter(({ code }) => !work || code !== 'not-scanned');
  const losses = lossesOf(verdict);
  return [
    ...located(
      shown.map((note) => ofNote(note, losses)),
      report.states,
    ),
    ...report.states.flatMap((state) => quietChanges(state, notes)),
  ];
}

/** What an export does, or cannot do. */
export function exportStatements({ assessment, exported, blockers, concernsExport }: Verdict): Statement[] {
  if (!assessment || !concernsExport) return [];
  const effects = exported?.effects ?? assessment.effects;
  return [
    ...located(
      blockers.map((blocker) => ({ ...blocker, tone: 'bad' })),
      assessment.report.states,
    ),
    ...(exported?.doubts ?? []).map((doubt): Statement => ({ ...doubt, tone: 'unknown' })),
    ...effects.map(
      (effect): Statement => ({
        ...effect,
        amount: 'count' in effect && effect.count !== undefined ? counted(effect.count, effect.unit!) : undefined,
        tone: effect.kind === 'loss' ? 'warning' : effect.kind === 'doubt' ? 'unknown' : 'good',
        mends:
          exported?.losses?.find((loss) => 'lossName' in effect && loss.name === effect.lossName && isAt(loss, effect))
            ?.mends ?? [],
      }),
    ),
  ];
}
