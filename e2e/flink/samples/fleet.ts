import { DAY, dice, NOW, type Sample, times } from './sample.ts';

const { below, pick } = dice('fleet');

const vehicle = (key: number): object[] => [
  {
    state: 'vehicle',
    key,
    value: {
      plate: `EV-${100 + key}-${pick('A', 'K', 'T', 'X')}`,
      status: pick('PARKED', 'DRIVING', 'DRIVING', 'CHARGING'),
      odometerMeters: below(250_000_000),
      depot: pick('east', 'west', 'airport'),
      legacyModem: below(10) === 0,
    },
  },
  {
    state: 'last-position',
    key,
    value: { latitude: (52_000 + below(500)) / 1000, longitude: (4500 + below(700)) / 1000, time: NOW - below(60_000) },
  },
  {
    state: 'trips-today',
    key,
    value: times(1 + below(4), () => ({ startedAt: NOW - below(DAY / 2), meters: below(40_000) })),
  },
];

export const fleet: Sample = {
  id: 'new-jar',
  title: 'Will the new jar restore?',
  description: 'A release adds, renames and widens fields. One change fails, and one would silently lose data.',
  writtenBy: '1.20',
  job: {
    backend: 'rocksdb',
    operators: [
      {
        uid: 'vehicles',
        key: 'Integer',
        states: [
          { name: 'vehicle', kind: 'value', type: 'com.example.fleet.Vehicle' },
          { name: 'last-position', kind: 'value', type: 'com.example.fleet.Position' },
          { name: 'trips-today', kind: 'list', type: 'com.example.fleet.Trip' },
        ],
      },
    ],
  },
  write: times(600, vehicle).flat(),
};
