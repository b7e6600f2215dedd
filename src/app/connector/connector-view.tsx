import { Plug } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatSize } from '../../core/api/amounts.ts';
import type { ConnectorState } from '../../core/api/types.ts';
import { useCall } from '../client/hooks.ts';
import { ProblemList } from '../open/problem-list.tsx';
import type { Selected } from '../store/selection.ts';
import { formatHex } from '../widgets/format.ts';
import { Answer, Empty } from '../widgets/states.tsx';
import { Table } from '../widgets/table.tsx';
import { storedColumn, TopicSection } from './topic-section.tsx';
import './connector.css';

const SHOWN_BYTES = 32;

const firstBytes = (bytes: Uint8Array): string =>
  Array.from(bytes.subarray(0, SHOWN_BYTES), (byte) => formatHex(byte, 2)).join(' ') +
  (bytes.length > SHOWN_BYTES ? ' …' : '');

interface SectionProps<Row> {
  readonly title: string;
  readonly rows: readonly Row[];
  /** By heading. */
  readonly values: Readonly<Record<string, (row: Row) => ReactNode>>;
}

function Section<Row>({ title, rows, values }: SectionProps<Row>): ReactNode {
  if (rows.length === 0) return null;
  const columns = Object.entries(values).map(([heading, valueOf]) => storedColumn(heading, valueOf));
  return (
    <section>
      <h3>{title}</h3>
      <Table label={title} className="connector-table" rows={rows} columns={columns} />
    </section>
  );
}

function Source({ operator, uid, source }: ConnectorState): ReactNode {
  if (!source) return null;
  const { api, partitions } = source;
  return (
    <>
      <p className="muted">
        {api}. An offset is the next one to read: a number, or earliest or committed. The other operators keep their
        state, so records that are read again count twice.
      </p>
      {[...new Set(partitions.map(({ topic }) => topic))].map((topic) => (
        <TopicSection
          key={topic}
          operator={uid ?? operator}
          id={operator}
          topic={topic}
          partitions={partitions.filter((one) => one.topic === topic)}
        />
      ))}
    </>
  );
}

function transactionsText({ writers, transactions }: NonNullable<ConnectorState['sink']>): string {
  if (transactions.length > 0) return 'A restore commits the transactions that are pending or retrying.';
  return writers.length > 0
    ? 'This is its writer. Pending transactions are kept by its committer, which is another operator.'
    : 'No transaction is pending.';
}

function Sink({ sink }: ConnectorState): ReactNode {
  if (!sink) return null;
  const { api, writers, transactions } = sink;
  return (
    <>
      <p className="muted">
        {api}. {transactionsText(sink)}
      </p>
      <Section
        title="Writers"
        rows={writers}
        values={{
          Subtask: ({ subtask }) => subtask,
          'Transactional id prefix': ({ transactionalIdPrefix }) => transactionalIdPrefix,
          Precommitted: ({ precommitted }) =>
            precommitted.map(({ transactionalId }) => transactionalId).join(', ') || null,
        }}
      />
      <Section
        title="Transactions"
        rows={transactions}
        values={{
          Subtask: ({ subtask }) => subtask,
          'Transactional id': ({ transactionalId }) => transactionalId,
          'Producer id': ({ producerId }) => producerId,
          Epoch: ({ epoch }) => epoch,
          Status: ({ status }) => status,
          Checkpoint: ({ checkpointId }) => checkpointId,
        }}
      />
    </>
  );
}

function Connector(connector: ConnectorState): ReactNode {
  return (
    <>
      <Source {...connector} />
      <Sink {...connector} />
      <Section
        title="Not recognised, and copied as it is"
        rows={connector.others}
        values={{
          State: ({ state }) => state ?? 'coordinator',
          Subtask: ({ subtask }) => subtask,
          Version: ({ version }) => version,
          Size: ({ size }) => formatSize(size),
          Bytes: ({ bytes }) => firstBytes(bytes),
        }}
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
