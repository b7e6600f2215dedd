import { snapshotBytes } from '../../../../src/core/families/shared/envelope.ts';
import { ByteReader } from '../../../../src/core/io/reader.ts';
import type { ClassLibrary } from '../../../../src/core/java/model.ts';
import { type FlinkVersion, newestMetadata } from '../../../../src/core/model/flink-version.ts';
import type { StateReader } from '../../../../src/core/savepoint/part.ts';
import type { Savepoint } from '../../../../src/core/savepoint/savepoint.ts';
import { BACKEND_TYPE, ROLE, schemaOf } from '../../../../src/core/savepoint/state-info.ts';
import { builtInRegistry, decodingWith } from '../../../support/families.ts';

/** A snapshot and some values, in base64. */
export interface Stored {
  snapshot: string;
  values: string[];
}

const registry = builtInRegistry();
const readerOf = (bytes: Uint8Array) => new ByteReader(bytes, { file: 'differential', offset: 0 });
const base64 = (bytes: Uint8Array) => Buffer.from(bytes).toString('base64');

export const readSnapshot = (text: string) => registry.read(readerOf(Buffer.from(text, 'base64')));

/** An operator list state with these values, beside an empty state that shows the job's Kryo settings. */
export function savepointOf(
  { snapshot, values }: Stored,
  kryo: string,
  classes: ClassLibrary,
  flink: FlinkVersion,
): Savepoint {
  const decoding = decodingWith(classes, flink.major);
  const infos = [snapshot, kryo].map((text, index) => ({
    name: `state${index}`,
    kind: 'operator-list' as const,
    backendType: BACKEND_TYPE.operator,
    options: new Map(),
    serializers: new Map([[ROLE.value, readSnapshot(text)]]),
  }));
  const reader: StateReader = {
    layout: 'operator',
    size: values.length,
    snappy: false,
    states: infos,
    async *read(query) {
      for (const value of query?.states?.has(0) === false ? [] : values) {
        const bytes = Buffer.from(value, 'base64');
        yield {
          state: 0,
          keyGroup: -1,
          input: readerOf(bytes),
          bounds: [0, 0, 0, bytes.length],
          position: [],
          progress: 1,
        };
      }
    },
  };
  const subtask = {
    index: 0,
    finished: false,
    inputChannels: [],
    outputChannels: [],
    readers: { managedOperator: reader },
  };
  const states = infos.map((info, index) => ({
    ...info,
    views: [{ subtask: 0, reader, index, info, schema: schemaOf(info, undefined) }],
  }));
  const operators = [
    {
      id: '0'.repeat(32),
      uid: null,
      name: null,
      parallelism: 1,
      maxParallelism: 128,
      finished: false,
      subtasks: [subtask],
      states,
    },
  ];
  const metadata = {
    version: newestMetadata(flink),
    checkpointId: 1n,
    masterStates: [],
    operators,
    trailer: new Uint8Array(),
  };
  return { metadata, operators, problems: [], registry, decoding } as unknown as Savepoint;
}

/** The reverse of `savepointOf`. */
export async function storedIn({ operators }: Savepoint): Promise<Stored> {
  const [view] = operators[0]!.states[0]!.views;
  const values: string[] = [];
  for await (const { input, bounds } of view!.reader.read({ states: new Set([0]) }))
    for (let at = 0; at < bounds.length; at += 4)
      values.push(base64(input.bytes.subarray(bounds[at + 2], bounds[at + 3])));
  return { snapshot: base64(snapshotBytes(view!.schema.value!)), values };
}
