import { ClipboardCopy, FolderInput } from 'lucide-react';
import { lazy, type ReactNode, useState } from 'react';
import type { StateReport } from '../../core/evolution/report.ts';
import { call } from '../client/worker-client.ts';
import { PackageDialog } from '../repairs/package-dialog.tsx';
import type { Selected } from '../store/selection.ts';
import { Button } from '../widgets/button.tsx';
import { Badge } from '../widgets/notice.tsx';
import { useFirst } from '../widgets/show-more.tsx';
import { Boundary } from '../widgets/states.tsx';
import { AnswerIcon } from './answer-icon.tsx';
import { tell, tellError } from './draft.ts';
import { ModeBar, useShowsSource } from './mode-bar.tsx';
import { GivenFiles, JobSources } from './new-job.tsx';
import { Outcomes } from './outcomes.tsx';
import { PlaceLink } from './place.tsx';
import { type Answer, exportAnswer, isIn, ownAnswer, reportsOf, useVerdict } from './verdict.ts';

const SourcePane = lazy(() => import('./source-pane.tsx'));

const AnswerCell = ({ answer }: { readonly answer: Answer }): ReactNode => (
  <td>
    <span className="row">
      <AnswerIcon answer={answer} />
      {answer.text}
    </span>
  </td>
);

function StateTable({ states }: { readonly states: readonly StateReport[] }): ReactNode {
  const verdict = useVerdict();
  const rank = ({ restores }: StateReport): number => [false, null, true].indexOf(restores);
  const [shown, more] = useFirst(states.toSorted((left, right) => rank(left) - rank(right)));
  if (states.length === 0) return <p className="muted">There is no state to restore.</p>;
  return (
    <section aria-label="States">
      <table className="table">
        <thead>
          <tr>
            <th>State</th>
            <th>Type</th>
            <th>Flink by itself</th>
            {verdict.concernsExport && <th>With an export</th>}
          </tr>
        </thead>
        <tbody>
          {shown.map((report) => {
            const { operator, state, kind, type } = report;
            const within = isIn({ operator, name: state });
            return (
              <tr key={`${operator} ${kind} ${state}`}>
                <td>
                  <PlaceLink operator={operator} state={state} />
                </td>
                <td className="mono muted">{type}</td>
                <AnswerCell answer={ownAnswer(verdict, [report], within)} />
                {verdict.concernsExport && <AnswerCell answer={exportAnswer(verdict, within)} />}
              </tr>
            );
          })}
        </tbody>
      </table>
      {more}
    </section>
  );
}

const KRYO_TONES = { reads: 'good', fails: 'bad', unknown: 'unknown' } as const;

function KryoTable({ states }: { readonly states: readonly StateReport[] }): ReactNode {
  const [uses, more] = useFirst(
    states.flatMap(({ operator, state, kryo }) => kryo.map((use) => ({ ...use, operator, state }))),
  );
  return (
    <section aria-label="Under Kryo">
      <h3>Under Kryo</h3>
      {uses.length === 0 ? (
        <p className="muted">Nothing is stored by Kryo, whose format changes in Flink 2.</p>
      ) : (
        <table className="table">
          <thead>
            <tr>
              <th>Where</th>
              <th>Class</th>
              <th>On Flink 2</th>
            </tr>
          </thead>
          <tbody>
            {uses.map((use, index) => (
              <tr key={index}>
                <td>
                  <PlaceLink {...use} />
                </td>
                <td className="mono">{use.className}</td>
                <td>
                  <Badge tone={KRYO_TONES[use.outcome]}>{use.outcome}</Badge> {use.reason}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {more}
    </section>
  );
}

function Report({ operator }: Pick<Selected, 'operator'>): ReactNode {
  const verdict = useVerdict();
  const report = verdict.assessment?.report;
  const states = operator ? reportsOf(verdict, operator.id) : report?.states;
  return (
    <div className="page what-if report">
      {report?.isUpgrade && <h3>Upgrade to Flink {report.flink}</h3>}
      <GivenFiles />
      <Outcomes
        states={operator && states}
        within={(place) => !operator || (place.operator ?? operator.id) === operator.id}
        placeOf={(place) => place.operator && <PlaceLink {...place} />}
      />
      {report?.isUpgrade && <KryoTable states={states!} />}
      <JobSources />
      {report && <StateTable states={states!} />}
    </div>
  );
}

export default function ReportView({ operator }: Selected): ReactNode {
  const showsSource = useShowsSource();
  const { assessment, exported, blockers, isStale, work } = useVerdict();
  const [isMoving, setMoving] = useState(false);
  async function copy(): Promise<void> {
    const refused = blockers.length > 0 ? { restores: false, blockers, doubts: [], effects: [] } : undefined;
    await navigator.clipboard.writeText(await call('reportAsMarkdown', [assessment!.report, exported ?? refused]));
    tell({ tone: 'info', text: 'The report is copied, as Markdown.' });
  }
  return (
    <>
      <ModeBar label="Report">
        <Button variant="quiet" icon={FolderInput} onClick={() => setMoving(true)}>
          Move a package…
        </Button>
        <Button
          variant="quiet"
          icon={ClipboardCopy}
          disabled={!assessment || isStale || Boolean(work)}
          onClick={() => void copy().catch(tellError)}
        >
          Copy as Markdown
        </Button>
      </ModeBar>
      <Boundary>{showsSource ? <SourcePane state={undefined} /> : <Report operator={operator} />}</Boundary>
      {isMoving && <PackageDialog onClose={() => setMoving(false)} />}
    </>
  );
}
