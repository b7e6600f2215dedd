// The new job has another serializer for points, which migrates from the old one. Load it together with geo.mjs:
// savepoint-explorer migrate SAVEPOINT --plugin examples/geo.mjs --plugin examples/geo-next.mjs --out migrated

/** @type {import('savepoint-explorer').Plugin} */
export default ({ simpleSnapshot }) => [
  simpleSnapshot({
    className: 'com.example.geo.DegreesSerializer$Snapshot',
    type: 'Degrees',
    read: (input) => ({ latitude: input.f64(), longitude: input.f64() }),
    write(out, { latitude, longitude }) {
      out.f64(latitude);
      out.f64(longitude);
    },
    replaces: {
      className: 'com.example.geo.PointSerializer$Snapshot',
      migrate: ({ latitude, longitude }) => ({ latitude: latitude / 1000, longitude: longitude / 1000 }),
    },
  }),
];
