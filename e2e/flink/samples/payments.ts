import { project } from '../support/java.ts';
import { dice, type Sample, times } from './sample.ts';

const { below } = dice('payments');
const offsets = times(6, () => `${48_000_000 + below(900_000)}L`);

export const payments: Sample = {
  id: 'kafka-rewind',
  title: 'Rewind one Kafka partition',
  description: 'Partition 3 of “payments” must be read again, while the other five carry on where they are.',
  show: { label: 'Show the offsets', view: 'connector', uid: 'payments-source' },
  writtenBy: '2.2',
  scaffolding: project('samples/kafka-source'),
  job: {
    source: {
      uid: 'payments-source',
      name: 'Kafka payments',
      parallelism: 2,
      using: `new BrokerlessKafkaSource("payments", ${offsets.join()})`,
    },
    operators: [
      {
        uid: 'balances',
        name: 'Keep balances',
        key: 'String',
        states: [{ name: 'balance', kind: 'value', type: 'BigDecimal' }],
      },
    ],
  },
  write: times(500, (index) => ({
    state: 'balance',
    key: `account-${700 + index}`,
    value: (below(5_000_000) / 100).toFixed(2),
  })),
};
