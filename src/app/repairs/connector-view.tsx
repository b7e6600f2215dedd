import { Plug, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { KafkaRule } from '../../core/evolution/kafka/plan.ts';
import type { ConnectorState } from '../../core/savepoint/connectors/connectors.ts';
import type { KafkaPartition } from '../../core/savepoint/connectors/kafka-source.ts';
import { useCall } from '../client/hooks.ts';
import { call } from '../client/worker-client.ts';
import { ProblemList } from '../overview/problem-list.tsx';
import type { Selected } from '../store/selection.ts';
import { editDraft, NO_CHANGES, useDraft } from '../what-if/draft.ts';
import { StepDialog } from '../what-if/step-dialog.tsx';
import { StepChips, useSteps } from '../what-if/steps.tsx';
import { typedValue } from '../what-if/typed-value.ts';
import { Button } from '../widgets/button.tsx';
import { formatSize } from '../widgets/format.ts';
import { CommitInput } from '../widgets/inputs.tsx';
import { Badge } from '../widgets/notice.tsx';
import { useFirst } from '../widgets/show-more.tsx';
import { Answer, Empty } from '../widgets/states.tsx';
import './repairs.css';

const SHOWN_BYTES = 32;

type Cell = ReactNode | bigint;

function Table({
  title,
  heads,
  rows,
  action,
}: {
  readonly title: ReactNode;
  readonly heads: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
  readonly action?: ReactNode;
}): ReactNode {
  const [shown, more] = useFirst(rows, 200);
  if (rows.length === 0) return null;
  return (
    <section>
      <div className="row">
        <h3 className="grow">{title}</h3>
        {action}
      </div>
      <table className="table connector-table">
        <thead>
          <tr>
            {heads.map((head) => (
              <th key={head}>{head}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, column) => (
                <td key={column} className="mono">
                  {cell ?? <span className="muted">none</span>}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </section>
  );
}

interface TopicProps {
  readonly operator: string;
  readonly id: string;
  readonly topic: string;
  readonly partitions: readonly KafkaPartition[];
}

function Topic({ operator, id, topic, partitions }: TopicProps): ReactNode {
  const { kafka = [] } = useDraft().plan;
  const [isRemoving, setRemoving] = useState(false);
  const ruleAt = (at: readonly (string | number)[]): KafkaRule | undefined =>
    at[0] === 'kafka' ? kafka[at[1] as number] : undefined;
  const steps = useSteps().filter((step) => step.operator === id && ruleAt(step.at)?.topic === topic);
  const isRemoved = steps.some(({ at }) => ruleAt(at)!.remove);
  const offsetCell = ({ partition, offset: stored, editable }: KafkaPartition): Cell => {
    if (isRemoved) return <Badge>removed</Badge>;
    if (!editable) return <span className="muted">cannot be set</span>;
    const step = steps.findLast(({ at }) => (ruleAt(at)!.partition ?? partition) === partition);
    const planned = step && (ruleAt(step.at)!.offset as bigint | number | string);
    async function set(text: string): Promise<void> {
      if (step && ruleAt(step.at)!.partition === partition && (text === '' || text === String(stored)))
        return editDraft({ kind: 'remove', at: step.at });
      const patch = { kafka: [{ operator, topic, partition, offset: typedValue(text) }] };
      await call('previewStep', [NO_CHANGES, patch, undefined]);
      await editDraft({ kind: 'merge', patch });
    }
    return (
      <CommitInput
        label={`New offset of ${topic}-${partition}`}
        placeholder="unchanged"
        value={String(planned ?? '')}
        onCommit={set}
      />
    );
  };
  const action = !isRemoved && (
    <Button variant="quiet" icon={Trash2} onClick={() => setRemoving(true)}>
      Remove the topic…
    </Button>
  );
  return (
    <div className="stack" role="group" aria-label={`Topic ${topic}`}>
      <Table
        title={
          <>
            Topic <code>{topic}</code>
          </>
        }
        action={action}
        heads={['Partition', 'Next offset', 'New offset', 'Stops at', 'Status', 'Subtask']}
        rows={partitions.map((one) => [one.partition, one.offset, offsetCell(one), one.stop, one.status, one.subtask])}
      />
      <StepChips steps={steps} />
      {isRemoving && (
        <StepDialog
          isRepair
          title={`Remove the topic ${topic}`}
          patch={{ kafka: [{ operator, topic, remove: true }] }}
          onClose={() => setRemoving(false)}
        >
          <p>
            A restored source goes on reading a topic that the job no longer names. This takes it out of the readers and
            the enumerator.
          </p>
        </StepDialog>
      )}
    </div>
  );
}

const hex = (bytes: Uint8Array): string =>
  Array.from(bytes.subarray(0, SHOWN_BYTES), (byte) => byte.toString(16).padStart(2, '0')).join(' ') +
  (bytes.length > SHOWN_BYTES ? ' …' : '');

function Connector({ operator, uid, source, sink, others }: ConnectorState): ReactNode {
  const { partitions = [] } = source ?? {};
  return (
    <>
      {source && (
        <p className="muted">
          {source.api}. An offset is the next one to read: a number, or earliest, latest or committed.
        </p>
      )}
      {[...new Set(partitions.map(({ topic }) => topic))].map((topic) => (
        <Topic
          key={topic}
          operator={uid ?? operator}
          id={operator}
          topic={topic}
          partitions={partitions.filter((one) => one.topic === topic)}
        />
      ))}
      {sink && (
        <p className="muted">
          {sink.api}.{' '}
          {sink.transactions.length === 0
            ? 'No transaction is pending.'
            : 'A restore commits the transactions that are pending or retrying.'}
        </p>
      )}
      <Table
        title="Writers"
        heads={['Subtask', 'Transactional id prefix', 'Precommitted']}
        rows={
          sink?.writers.map((one) => [
            one.subtask,
            one.transactionalIdPrefix,
            one.precommitted.map(({ transactionalId }) => transactionalId).join(', ') || null,
          ]) ?? []
        }
      />
      <Table
        title="Transactions"
        heads={['Subtask', 'Transactional id', 'Producer id', 'Epoch', 'Status', 'Checkpoint']}
        rows={
          sink?.transactions.map((one) => [
            one.subtask,
            one.transactionalId,
            one.producerId,
            one.epoch,
            one.status,
            one.checkpointId,
          ]) ?? []
        }
      />
      <Table
        title="Not recognised, and copied as it is"
        heads={['State', 'Subtask', 'Version', 'Size', 'Bytes']}
        rows={others.map((one) => [
          one.state ?? 'coordinator',
          one.subtask,
          one.version,
          formatSize(one.size),
          hex(one.bytes),
        ])}
      />
    </>
  );
}

export default function ConnectorView({ operator }: Selected): ReactNode {
  return (
    <Answer of={useCall('connectors', [operator!.id])}>
      {({ operators: [found], problems }) =>
        found || problems.length > 0 ? (
          <div className="page narrow" tabIndex={0} role="group" aria-label="State of the connector">
            <ProblemList problems={problems} />
            {found && <Connector {...found} />}
          </div>
        ) : (
          <Empty icon={Plug} title="No state of a connector">
            This operator stores nothing for a source, a sink or a coordinator.
          </Empty>
        )
      }
    </Answer>
  );
}
