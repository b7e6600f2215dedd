import { ByteReader } from '../../src/core/io/reader.ts';
import { ByteWriter } from '../../src/core/io/writer.ts';
import type { StateKind, StateSchema } from '../../src/core/model/state-schema.ts';
import { EntryCodec } from '../../src/core/savepoint/entry-codec.ts';
import type { Savepoint } from '../../src/core/savepoint/savepoint.ts';
import { fixture, openFolder } from './fixtures.ts';

const dogs = await openFolder(fixture('evolution/int-to-long/savepoint-2.2.0'));

/** A savepoint of one state, with these entries in each subtask and in this order. An entry `{ unsplit }` is a raw run. */
export function madeState(kind: StateKind, schema: StateSchema, ...subtasks: any[][]): Savepoint {
  const codec = new EntryCodec(kind, schema, dogs.decoding);
  const info = { name: 'made', kind };
  const batchOf = (entries: any[]) => {
    const out = new ByteWriter();
    const bounds = entries.flatMap((entry) => {
      const start = out.length;
      if (!entry.unsplit) codec.writeKey(out, entry);
      const middle = out.length;
      if (entry.unsplit) out.zeros(10);
      else codec.valueSerializer!.write(out, entry.value);
      return [start, middle, middle, out.length];
    });
    const input = new ByteReader(out.written(), { file: 'made', offset: 0 });
    return { state: 0, keyGroup: 0, input, bounds, position: [], progress: 0, unsplit: entries[0]?.unsplit };
  };
  const views = subtasks.map((entries, subtask) => {
    const batches = [
      entries.filter(({ unsplit }) => !unsplit),
      ...entries.filter(({ unsplit }) => unsplit).map((run) => [run]),
    ];
    const reader = {
      states: [info],
      size: 0,
      async *read() {
        yield* batches.map(batchOf);
      },
    };
    return { subtask, index: 0, info, schema, reader };
  });
  const operator = { ...dogs.operators[0], parallelism: subtasks.length, subtasks: [], states: [{ ...info, views }] };
  return { ...dogs, operators: [operator] } as any;
}
