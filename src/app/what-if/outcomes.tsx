import type { ReactNode } from 'react';
import type { Note } from '../../core/evolution/draft/assessment.ts';
import type { Blocker, FieldReport, StateReport, Whereabouts } from '../../core/evolution/report.ts';
import { Button } from '../widgets/button.tsx';
import { counted, formatCount } from '../widgets/format.ts';
import { Notice, type Tone } from '../widgets/notice.tsx';
import { ProgressBar } from '../widgets/states.tsx';
import { AnswerIcon } from './answer-icon.tsx';
import { changeDraft, useDraft } from './draft.ts';
import { Line } from './lines.tsx';
import { Mends } from './mends.tsx';
import { type Answer, exportAnswer, ownAnswer, useVerdict, type Verdict } from './verdict.ts';

/** A line, before it is decided where on the page it stands. */
export interface Statement extends Blocker {
  readonly tone: Tone;
  readonly details?: readonly string[];
}

const SEVERITY_TONES = { failure: 'bad', doubt: 'unknown', warning: 'warning' } as const;

const ofNote = (note: Note): Statement => ({ ...note, tone: SEVERITY_TONES[note.severity] });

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

/** What Flink does by itself. */
export function flinkStatements({ assessment, work }: Verdict): Statement[] {
  if (!assessment) return [];
  const { notes, report } = assessment;
  const shown = notes.filter(({ code }) => !work || code !== 'not-scanned');
  return [...shown.map(ofNote), ...report.states.flatMap((state) => quietChanges(state, notes))];
}

/** What an export does, or cannot do. */
export function exportStatements({ assessment, exported, blockers, concernsExport }: Verdict): Statement[] {
  if (!assessment || !concernsExport) return [];
  const effects = exported?.effects ?? assessment.effects;
  return [
    ...blockers.map((blocker): Statement => ({ ...blocker, tone: 'bad' })),
    ...(exported?.doubts ?? []).map((doubt): Statement => ({ ...doubt, tone: 'unknown' })),
    ...effects.map(
      (effect): Statement => ({
        ...effect,
        message: `${effect.message.replace(/\.$/, '')}.${'count' in effect && effect.count !== undefined ? ` (${counted(effect.count, effect.unit!)})` : ''}`,
        tone: effect.kind === 'loss' ? 'warning' : effect.kind === 'doubt' ? 'unknown' : 'good',
        mends: [],
      }),
    ),
  ];
}

interface StatementsProps {
  readonly statements: readonly Statement[];
  readonly placeOf?: (statement: Statement) => ReactNode;
}

export function Statements({ statements, placeOf }: StatementsProps): ReactNode {
  return statements.map((statement, index) => (
    <Line
      key={index}
      tone={statement.tone}
      place={placeOf?.(statement)}
      details={statement.details}
      actions={<Mends of={statement} />}
    >
      {statement.message}
    </Line>
  ));
}

export function Side({
  title,
  answer,
  children,
}: {
  readonly title: string;
  readonly answer: Answer;
  readonly children: ReactNode;
}): ReactNode {
  return (
    <section className="side" aria-label={title}>
      <header>
        <h3>{title}</h3>
        <strong className={answer.tone ? `tone-${answer.tone}` : 'muted'}>
          <AnswerIcon answer={answer} />
          {answer.text}
        </strong>
      </header>
      {children}
    </section>
  );
}

/** Why there is no verdict. */
export function Unjudged({ error }: { readonly error: Error }): ReactNode {
  const { awaited } = useDraft();
  const actions = awaited && <Button onClick={() => changeDraft({ awaited: undefined })}>Go on without them</Button>;
  return (
    <Notice tone="unknown" title="Nothing can be judged." actions={actions}>
      {error.message}
    </Notice>
  );
}

interface OutcomesProps extends Pick<StatementsProps, 'placeOf'> {
  readonly states: readonly StateReport[] | undefined;
  readonly within: (place: Whereabouts) => boolean;
  /** Statements that are shown elsewhere, beside their field. */
  readonly isPlaced?: (statement: Statement) => boolean;
}

const MOST_SHOWN = 200;

/** The two answers side by side: Flink's own, and an export's. */
export function Outcomes({ states, within, placeOf, isPlaced }: OutcomesProps): ReactNode {
  const verdict = useVerdict();
  if (verdict.error) return <Unjudged error={verdict.error} />;
  const chosen = (all: Statement[]): Statement[] => all.filter((one) => within(one) && !isPlaced?.(one));
  const exports = chosen(exportStatements(verdict));
  const list = (statements: Statement[]): ReactNode => (
    <>
      <Statements statements={statements.slice(0, MOST_SHOWN)} {...(placeOf && { placeOf })} />
      {statements.length > MOST_SHOWN && (
        <p className="muted">
          {formatCount(statements.length - MOST_SHOWN)} more are in the copied report, and under their states.
        </p>
      )}
    </>
  );
  const { work, resume, concernsExport, isStale } = verdict;
  return (
    <div className="outcomes" aria-busy={isStale}>
      <Side title="Flink by itself" answer={ownAnswer(verdict, states, within)}>
        {list(chosen(flinkStatements(verdict)))}
      </Side>
      <Side
        title="With an export"
        answer={concernsExport ? exportAnswer(verdict, within) : { tone: 'info', text: 'Nothing is changed yet' }}
      >
        {list(exports)}
      </Side>
      {work?.progress && <ProgressBar progress={work.progress} onCancel={work.cancel} />}
      {resume && (
        <div>
          <Button onClick={resume}>Read the entries to finish the check</Button>
        </div>
      )}
    </div>
  );
}
