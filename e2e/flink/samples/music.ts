import { dice, type Sample, times } from './sample.ts';

const { below, pick } = dice('music');

const playlist = (index: number): object => ({
  state: 'playlist',
  key: 90_000 + index,
  value: {
    title: `${pick('Morning', 'Late', 'Rainy', 'Summer')} ${pick('run', 'focus', 'drive', 'jazz')}`,
    trackIds: times(1 + below(8), () => `trk-${below(100_000)}`),
    plays: below(5000),
  },
});

const royalties = (index: number): object => ({
  state: 'owed',
  key: `artist-${index}`,
  value: { cents: below(2_000_000), currency: pick('EUR', 'USD', 'GBP') },
});

export const music: Sample = {
  id: 'flink-2',
  title: 'Move to Flink 2',
  description: 'The classes are unchanged, but Flink 1.20 stored a List field and a whole class with Kryo.',
  writtenBy: '1.20',
  flink: '2.2',
  job: {
    operators: [
      {
        uid: 'playlists',
        key: 'Long',
        states: [{ name: 'playlist', kind: 'value', type: 'com.example.music.Playlist' }],
      },
      { uid: 'royalties', key: 'String', states: [{ name: 'owed', kind: 'value', type: 'com.example.music.Money' }] },
    ],
  },
  write: [...times(600, playlist), ...times(250, royalties)],
};
