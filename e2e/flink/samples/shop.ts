import { DAY, dice, HOUR, NOW, type Sample, times } from './sample.ts';

const { below, pick } = dice('shop');
const sku = (index: number): string => `SKU-${1000 + index}`;
const PRODUCTS = 300;

function customer(index: number): object[] {
  const key = `c-${10_000 + index}`;
  const wholesale = index % 50 === 7;
  const orderCount = wholesale ? 2000 + below(6000) : 1 + below(40);
  const address = pick(
    { city: 'Amsterdam', country: 'NL' },
    { city: 'Berlin', country: 'DE' },
    { city: 'Kraków', country: 'PL' },
    { city: 'Lyon', country: 'FR' },
    { city: 'Malmö', country: 'SE' },
    { city: 'Porto', country: 'PT' },
    null,
  );
  const profile = {
    email: `${key}@example.com`,
    tier: wholesale ? 'WHOLESALE' : pick('BASIC', 'BASIC', 'BASIC', 'PLUS'),
    address,
    orderCount,
    lifetimeSpendCents: wholesale ? 2 ** 31 - 1 - below(400_000_000) : orderCount * (1500 + below(9000)),
    memberSince: new Date(NOW - below(2000) * DAY).toISOString(),
  };
  const entries: object[] = [{ state: 'profile', key, value: profile }];
  if (below(3) === 0) {
    const order = (nth: number) => ({
      id: 7e9 + index * 4 + nth,
      totalCents: 500 + below(20_000),
      shipped: below(4) > 0,
    });
    entries.push({ state: 'recent-orders', key, value: times(1 + below(3), order) });
  }
  if (below(4) === 0) {
    const first = below(PRODUCTS - 4);
    entries.push(
      ...times(1 + below(4), (nth) => ({ state: 'cart', key, mapKey: sku(first + nth), value: 1 + below(3) })),
    );
    entries.push({ state: '_timer_state/event_user-timers', key, value: NOW + below(24 * HOUR) });
  }
  return entries;
}

const product = (index: number): object[] => [
  {
    state: 'stock',
    key: sku(index),
    value: { available: below(900), reserved: below(30), warehouse: pick('north', 'south', 'harbour') },
  },
  { state: 'units-sold', key: sku(index), value: below(50_000) },
];

const discounts = (subtask: number): object[] =>
  Object.entries({ WELCOME: 0.1, AUTUMN: 0.15, BULK: 0.25 }).map(([mapKey, value]) => ({
    state: 'discounts',
    subtask,
    mapKey,
    value,
  }));

export const shop: Sample = {
  id: 'int-to-long',
  title: 'An int must become a long',
  description: 'A shop’s lifetimeSpendCents is about to overflow, and Flink refuses the wider field.',
  writtenBy: '2.2',
  job: {
    backend: 'rocksdb',
    operators: [
      {
        uid: 'customers',
        name: 'Track customers',
        key: 'String',
        states: [
          { name: 'profile', kind: 'value', type: 'com.example.shop.Customer' },
          { name: 'recent-orders', kind: 'list', type: 'com.example.shop.Order' },
          { name: 'cart', kind: 'map', mapKey: 'String', type: 'Integer' },
          { name: 'user-timers', kind: 'timer' },
        ],
      },
      {
        uid: 'inventory',
        name: 'Reserve stock',
        key: 'String',
        states: [
          { name: 'stock', kind: 'value', type: 'com.example.shop.Stock' },
          { name: 'units-sold', kind: 'reducing', type: 'Long' },
        ],
      },
      {
        uid: 'pricing',
        name: 'Apply discounts',
        states: [{ name: 'discounts', kind: 'broadcast', mapKey: 'String', type: 'Double' }],
      },
    ],
  },
  write: [...times(2000, customer), ...times(PRODUCTS, product), ...times(2, discounts)].flat(),
};
