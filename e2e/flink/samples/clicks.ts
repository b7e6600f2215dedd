import type { JobDescription } from '../support/judge.ts';
import { dice, HOUR, NOW, type Sample, times } from './sample.ts';

const { below, pick } = dice('clicks');

const job = (sessionsUid: string): JobDescription => ({
  operators: [
    { uid: 'deduplicate', key: 'Long', states: [{ name: 'seen', kind: 'value', type: 'Boolean' }] },
    {
      uid: sessionsUid,
      key: 'String',
      states: [
        { name: 'session', kind: 'value', type: 'com.example.clicks.Session' },
        { name: 'user-timers', kind: 'timer' },
      ],
    },
    { uid: 'batch-writer', states: [{ name: 'pending', kind: 'operator-list', type: 'Tuple2<String, Integer>' }] },
  ],
});

function session(index: number): object[] {
  const key = `visitor-${4000 + index}`;
  const value = { startedAt: NOW - below(HOUR), pageViews: 1 + below(25), landingPage: pick('/', '/pricing', '/docs') };
  return [
    { state: 'session', key, value },
    { state: '_timer_state/event_user-timers', key, value: NOW + below(HOUR / 2) },
  ];
}

export const clicks: Sample = {
  id: 'operator-hash',
  title: 'A restore failed, and all I have is a hash',
  description: 'Flink 1.20 cannot map an operator’s state, because the uid “session-tracker” became “sessions”.',
  writtenBy: '1.20',
  job: job('session-tracker'),
  failingProgress: job('sessions'),
  write: [
    ...times(1200, (index) => ({ state: 'seen', key: 880_000_000 + index, value: true })),
    ...times(400, session).flat(),
    ...times(12, (index) => ({
      state: 'pending',
      subtask: index % 2,
      value: [`visitor-${3900 + index}`, 1 + below(25)],
    })),
  ],
};
