import { Download, FolderOpen, ListChecks, Trash2, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCall } from '../client/hooks.ts';
import { pickFiles } from '../open/picked-files.ts';
import { useSavepoint } from '../store/savepoint.ts';
import { discardDraft, isPristine, setSource, tellError, useDraft } from '../what-if/draft.ts';
import { openPlan } from '../what-if/given-files.ts';
import { savePlan } from '../what-if/kept-draft.ts';
import { GivenFiles } from '../what-if/new-job.tsx';
import { PlaceLink } from '../what-if/place.tsx';
import { RemoveStep, useSteps } from '../what-if/steps.tsx';
import { useVerdict } from '../what-if/verdict.ts';
import { Button, IconButton } from '../widgets/button.tsx';
import { CommandLine } from '../widgets/command-line.tsx';
import { Notice } from '../widgets/notice.tsx';
import { Answer, Empty } from '../widgets/states.tsx';
import { Table } from '../widgets/table.tsx';

async function choosePlan(): Promise<void> {
  const [file] = await pickFiles({ accept: '.json' });
  if (file) await openPlan(file);
}

export default function PlanView(): ReactNode {
  const draft = useDraft();
  const steps = useSteps();
  const listed = useCall('listSteps', [draft.plan], { keepPrevious: true });
  const fault = useVerdict(({ assessment, error }) => error?.message ?? assessment?.planError);
  const { sources = [] } = draft.plan;
  const rows = [
    ...sources.map(({ name }) => ({
      place: name,
      text: 'The new job has it as edited',
      remove: <IconButton icon={X} label={`Remove the edits to ${name}`} onClick={() => setSource(name, undefined)} />,
    })),
    ...steps.map((step) => ({
      place: step.className ?? <PlaceLink operator={step.operator} state={step.state} />,
      text: step.text,
      remove: <RemoveStep step={step} />,
    })),
  ];
  const hasOldClasses = useSavepoint(({ open }) => Boolean(open?.source.classes?.length));
  const command = [
    'savepoint-explorer migrate SAVEPOINT --plan plan.json',
    draft.classes && '--classes CLASSES',
    hasOldClasses && '--old-classes OLD_CLASSES',
    '--out FOLDER',
  ]
    .filter(Boolean)
    .join(' ');
  return (
    <>
      <div className="toolbar">
        <Button icon={Download} disabled={isPristine(draft)} onClick={() => savePlan(draft)}>
          Save the plan
        </Button>
        <Button icon={FolderOpen} onClick={() => void choosePlan().catch(tellError)}>
          Open a plan…
        </Button>
        <span className="grow" />
        <Button variant="quiet" icon={Trash2} disabled={isPristine(draft)} onClick={discardDraft}>
          Discard the draft
        </Button>
      </div>
      <Answer of={listed}>
        {() =>
          rows.length === 0 ? (
            <Empty icon={ListChecks} title="The plan has no steps">
              Edit a class under What if, or choose a repair beside an operator or a state. Each step is listed here,
              and an export takes them all.
            </Empty>
          ) : (
            <div className="page narrow">
              {fault && (
                <Notice tone="bad" title="The plan cannot be run.">
                  {fault}
                </Notice>
              )}
              <GivenFiles />
              <Table
                label="Steps"
                rows={rows}
                columns={[
                  { heading: 'Where', className: 'mono', width: '35%', cell: ({ place }) => place },
                  { heading: 'Step', cell: ({ text }) => text },
                  { heading: 'Remove', isUnlabelled: true, width: 26, cell: ({ remove }) => remove },
                ]}
              />
              {!draft.newSavepoint && (
                <section>
                  <h3>The same from the command line</h3>
                  <CommandLine text={command} />
                </section>
              )}
            </div>
          )
        }
      </Answer>
    </>
  );
}
