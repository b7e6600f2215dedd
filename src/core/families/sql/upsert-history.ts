import { defineComposite } from '../shared/composite.ts';
import { expectVersion, sameSnapshot, writeVersionedSnapshot } from '../shared/envelope.ts';
import { columnsUnder, record, wrapping } from '../shared/layouts.ts';
import type { SnapshotFamily, TypeSerializerSnapshot } from '../../model/snapshot.ts';

// The linked history of rows that the upsert materializer keeps for each key, from Flink 2.2.

const LINKED = 'org.apache.flink.table.runtime.sequencedmultisetstate.linked';

function plainRecord(name: string, labels: readonly string[]): SnapshotFamily {
  return defineComposite({
    className: `${LINKED}.${name}Serializer$${name}SerializerSnapshot`,
    outerVersion: 0,
    labels,
    describe: (fields) => ({
      type: name,
      family: 'sql',
      columns: labels.flatMap((label, index) => columnsUnder([label], label, fields[index]!)),
    }),
    serializer: (fields) => wrapping('row', record(labels.map((label, index) => [label, fields[index]!]))),
  });
}

const ROW_KEY_CLASS = `${LINKED}.RowDataKeySerializerSnapshot`;

/** `generated` is the code that compares and hashes rows. Flink accepts any stored row without comparing its type. */
function rowKey(generated: readonly Uint8Array[], row: TypeSerializerSnapshot): TypeSerializerSnapshot {
  return {
    className: ROW_KEY_CLASS,
    version: 0,
    children: [{ label: 'row', snapshot: row }],
    writeSnapshot(out) {
      for (const code of generated) out.sizedBytes(code);
      writeVersionedSnapshot(out, row);
    },
    restoreSerializer: (context) => context.nested(row, ''),
    resolveSchemaCompatibility(old) {
      if (old.className !== ROW_KEY_CLASS) return 'incompatible';
      return sameSnapshot(row, old.children[0]!.snapshot) ? 'as-is' : 'unknown';
    },
    describe: () => row.describe(),
    withChildren: ([next]) => rowKey(generated, next!),
  };
}

export const ROW_KEY: SnapshotFamily = {
  className: ROW_KEY_CLASS,
  readSnapshot(input, version, snapshots) {
    expectVersion(input, ROW_KEY_CLASS, version, 0);
    return rowKey([Uint8Array.from(input.sizedBytes()), Uint8Array.from(input.sizedBytes())], snapshots.read(input));
  },
};

export const UPSERT_HISTORY_FAMILIES: readonly SnapshotFamily[] = [
  ROW_KEY,
  plainRecord('Node', ['row', 'sqn', 'previousSqn', 'nextSqn', 'nextSqnForRecord', 'timestamp']),
  plainRecord('RowSqnInfo', ['firstSqn', 'lastSqn']),
  plainRecord('MetaSqnInfo', ['highSqn', 'size']),
];
