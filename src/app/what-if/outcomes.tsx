import type { ReactNode } from 'react';
import { formatCount } from '../../core/api/amounts.ts';
import type { StateLocation, StateReport } from '../../core/api/types.ts';
import { type Answer, AnswerIcon, exportAnswer, ownAnswer } from '../draft/answer.tsx';
import { useVerdict } from '../draft/verdict.ts';
import { useOverview } from '../store/savepoint.ts';
import { Button } from '../widgets/button.tsx';
import { Line } from '../widgets/line.tsx';
import { ProgressBar } from '../widgets/states.tsx';
import { Fixes } from './fixes.tsx';
import { Remedy } from './remedy.tsx';
import { codePlace, exportStatements, flinkStatements, type Statement } from './statements.ts';
import { Unjudged } from './unjudged.tsx';
import './what-if.css';

interface StatementsProps {
  readonly statements: readonly Statement[];
  readonly placeOf?: (statement: Statement) => ReactNode;
}

/** A doubt's own words hold its place already. */
function detailsOf({ message, details = [], at }: Statement): readonly string[] {
  return at && !message.includes(codePlace(at)) ? [...details, `In ${codePlace(at)}`] : details;
}

export function NotLookedAt(): ReactNode {
  const sentences = useVerdict().assessment?.report.notLookedAt;
  if (!sentences) return null;
  return (
    <section aria-label="Not looked at">
      <h3>Not looked at</h3>
      <ul className="muted">
        {sentences.map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
      </ul>
    </section>
  );
}

export function Statements({ statements, placeOf }: StatementsProps): ReactNode {
  return statements.map((statement, index) => (
    <Line
      key={index}
      tone={statement.tone}
      place={placeOf?.(statement)}
      amount={statement.amount}
      details={detailsOf(statement)}
      actions={
        <>
          {statement.needs && <Remedy needs={statement.needs} />}
          <Fixes of={statement} />
        </>
      }
    >
      {statement.message}
    </Line>
  ));
}

function Side({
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

interface OutcomesProps extends Pick<StatementsProps, 'placeOf'> {
  readonly states: readonly StateReport[] | undefined;
  readonly within: (place: StateLocation) => boolean;
  /** Statements that are shown elsewhere, beside their field. */
  readonly isPlaced?: (statement: Statement) => boolean;
}

const MOST_SHOWN = 200;

/** The two answers side by side: Flink's own, and an export's. */
export function Outcomes({ states, within, placeOf, isPlaced }: OutcomesProps): ReactNode {
  const verdict = useVerdict();
  const { hasData } = useOverview();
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
        answer={
          concernsExport
            ? exportAnswer(verdict, within)
            : { tone: 'info', text: hasData ? 'Nothing is changed yet' : 'That needs a savepoint' }
        }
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
