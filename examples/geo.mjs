// One snapshot of each kind. Try it with: savepoint-explorer dump SAVEPOINT --plugin examples/geo.mjs

/** @type {import('savepoint-explorer').Plugin} */
export default ({ simpleSnapshot, compositeSnapshot, freeFormSnapshot }) => [
  simpleSnapshot({
    className: 'com.example.geo.PointSerializer$Snapshot',
    type: 'Point',
    read: (input) => ({ latitude: input.i32(), longitude: input.i32() }),
    write(out, { latitude, longitude }) {
      out.i32(latitude);
      out.i32(longitude);
    },
  }),

  compositeSnapshot({
    className: 'com.example.geo.StampedSerializer$Snapshot',
    type: 'Stamped',
    nested: ['item'],
    serializer: ([items]) => ({
      read: (input) => ({ time: input.i64(), item: items.read(input) }),
      write(out, { time, item }) {
        out.i64(time);
        items.write(out, item);
      },
    }),
  }),

  freeFormSnapshot({
    className: 'com.example.geo.TrackSerializer$Snapshot',
    type: 'Track',
    snapshot: {
      version: 7,
      read: (input) => ({ unit: input.utf(), step: input.f64(), codeBook: input.take(11) }),
      write(out, { unit, step, codeBook }) {
        out.utf(unit);
        out.f64(step);
        out.copy(codeBook);
      },
    },
    serializer: () => ({
      read: (input) => ({ heights: Array.from({ length: input.checkCount(input.i8(), 2) }, () => input.i16()) }),
      write(out, { heights }) {
        out.u8(heights.length);
        for (const height of heights) out.i16(height);
      },
    }),
  }),
];
