import { DAY, dice, NOW, type Sample, times } from './sample.ts';

const { below, pick } = dice('visits');
const VISITORS = 300;
const visitor = (index: number): string => `user-${5000 + index}`;
const token = (): string => below(2 ** 47).toString(36);

const view = (key: string): object => ({
  state: 'page-views',
  key,
  mapKey: token(),
  value: {
    lastAccess: NOW - below(90 * DAY),
    value: {
      path: `/${pick('articles', 'videos', 'search')}/${token()}`,
      referrer: pick('search', 'newsletter', null),
      millisOnPage: below(300_000),
    },
  },
});

const recommendations = (): object[] =>
  times(VISITORS, (index) => ({ state: 'recommendations', key: visitor(index), value: times(10, token) }));

export const visits: Sample = {
  id: 'big-checkpoint',
  title: 'Why is my checkpoint so big?',
  description: 'An incremental RocksDB checkpoint with one hot key, overwritten values and old entries under a TTL.',
  show: { label: 'Show what takes the space', view: 'size' },
  writtenBy: '2.2',
  format: 'incremental',
  job: {
    backend: 'rocksdb',
    operators: [
      {
        uid: 'visitors',
        name: 'Profile visitors',
        key: 'String',
        states: [
          { name: 'page-views', kind: 'map', mapKey: 'String', type: 'com.example.visits.PageView', ttl: true },
          { name: 'recommendations', kind: 'value', type: 'String[]' },
        ],
      },
    ],
  },
  write: [
    ...times(1800, () => view('anonymous')),
    ...times(2 * VISITORS, () => view(visitor(below(VISITORS)))),
    ...recommendations(),
  ],
  rewrite: [
    recommendations(),
    [...recommendations(), ...times(60, (index) => ({ state: 'page-views', key: visitor(index) }))],
  ],
};
