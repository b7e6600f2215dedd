import { ClipboardCopy, FolderInput } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { StateReport } from '../../core/api/types.ts';
import { call } from '../client/worker-client.ts';
import { type Answer, AnswerIcon, exportAnswer, isIn, ownAnswer, reportsOf } from '../draft/answer.tsx';
import { tell, tellError } from '../draft/draft.ts';
import { useVerdict } from '../draft/verdict.ts';
import type { Selected } from '../store/selection.ts';
import { Button } from '../widgets/button.tsx';
import { Field } from '../widgets/inputs.tsx';
import { Badge } from '../widgets/notice.tsx';
import { PlaceLink } from '../widgets/place.tsx';
import { Boundary, Loading, onDemand } from '../widgets/states.tsx';
import { Table } from '../widgets/table.tsx';
import { ModeBar, useShowsSource } from './mode-bar.tsx';
import { GivenFiles, JobSources } from './new-job.tsx';
import { NotLookedAt, Outcomes } from './outcomes.tsx';
import { StepDialog } from './step-dialog.tsx';
import { AcceptedLosses } from './steps.tsx';

const SourcePane = onDemand(() => import('./source-pane.tsx'), <Loading />);

const AnswerCell = ({ answer }: { readonly answer: Answer }): ReactNode => (
  <span className="row">
    <AnswerIcon answer={answer} />
    {answer.text}
  </span>
);

function StateTable({ states }: { readonly states: readonly StateReport[] }): ReactNode {
  const verdict = useVerdict();
  if (states.length === 0) return <p className="muted">There is no state to restore.</p>;
  const rank = ({ restores }: StateReport): number => [false, null, true].indexOf(restores);
  const rows = states
    .toSorted((left, right) => rank(left) - rank(right))
    .map((report) => ({ report, within: isIn({ operator: report.operator, name: report.state }) }));
  return (
    <section aria-label="States">
      <Table
        label="Answers by state"
        rows={rows}
        columns={[
          { heading: 'State', cell: ({ report }) => <PlaceLink operator={report.operator} state={report.state} /> },
          { heading: 'Type', className: 'mono muted', cell: ({ report }) => report.type },
          {
            heading: 'Flink by itself',
            cell: ({ report, within }) => <AnswerCell answer={ownAnswer(verdict, [report], within)} />,
          },
          verdict.concernsExport && {
            heading: 'With an export',
            cell: ({ within }) => <AnswerCell answer={exportAnswer(verdict, within)} />,
          },
        ]}
      />
    </section>
  );
}

const KRYO_TONES = { reads: 'good', fails: 'bad', unknown: 'unknown' } as const;

function KryoTable({ states }: { readonly states: readonly StateReport[] }): ReactNode {
  const uses = states.flatMap(({ operator, state, kryo }) => kryo.map((use) => ({ ...use, operator, state })));
  return (
    <section aria-label="Under Kryo">
      <h3>Under Kryo</h3>
      {uses.length === 0 && <p className="muted">Nothing is stored by Kryo, whose format changes in Flink 2.</p>}
      <Table
        label="Classes under Kryo"
        rows={uses}
        columns={[
          { heading: 'Where', cell: (use) => <PlaceLink {...use} /> },
          { heading: 'Class', className: 'mono', cell: ({ className }) => className },
          {
            heading: 'On Flink 2',
            width: '50%',
            cell: ({ outcome, reason }) => (
              <>
                <Badge tone={KRYO_TONES[outcome]}>{outcome}</Badge> {reason}
              </>
            ),
          },
        ]}
      />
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
      <AcceptedLosses />
      {report?.isUpgrade && <KryoTable states={states!} />}
      <JobSources />
      {report && <StateTable states={states!} />}
      <NotLookedAt />
    </div>
  );
}

function PackageDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  const [from, setFrom] = useState('');
  const [to, setTo] = useState('');
  const patch = from && to ? { packages: [{ from: from.trim(), to: to.trim() }] } : undefined;
  return (
    <StepDialog title="Move a package" patch={patch} onClose={onClose}>
      <Field
        data-autofocus
        label="Stored package"
        hint="Its subpackages move with it."
        value={from}
        onChange={setFrom}
      />
      <Field label="New package" value={to} onChange={setTo} />
    </StepDialog>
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
