import { SourceCursor } from '../../io/cursor.ts';
import { FormatError } from '../../io/errors.ts';
import { ByteReader, sameBytes } from '../../io/reader.ts';
import { SNAPPY_IDENTIFIER, SnappyCursor } from '../../io/snappy.ts';
import { type ByteSource, placeIn, readRange } from '../../io/source.ts';
import { type DecodeContext, restoreSerializer } from '../../model/snapshot.ts';
import { Undecodable } from '../../model/undecodable.ts';
import { type Header, readOperatorHeader } from '../header.ts';
import type { OperatorStateHandle } from '../metadata/model.ts';
import type { EntryBatch, EntryQuery, ReaderContext, StateReader } from '../part.ts';
import { schemaOf, type StateInfo } from '../state-info.ts';

// Mirrors DefaultOperatorStateBackendSnapshotStrategy: bare elements, whose offsets are in _metadata.

const SHARED_OFFSETS =
  'Flink 1.18.1 wrote this compressed operator state with one offset for all the elements of a list. Flink 1.18 fails ' +
  'to restore it, and later versions restore each list as its first element repeated. An export mends it.';

async function readHeader(
  source: ByteSource,
  firstOffset: number,
  states: number,
  context: ReaderContext,
): Promise<Header> {
  const input = await readRange(source, 0, firstOffset);
  while (
    sameBytes(input.bytes.subarray(Math.max(0, input.end - SNAPPY_IDENTIFIER.length), input.end), SNAPPY_IDENTIFIER)
  ) {
    input.end -= SNAPPY_IDENTIFIER.length;
  }
  return readOperatorHeader(input, context.registry, states);
}

/** All from one offset to the next, unpacked. */
async function readRegion(packed: SourceCursor, start: number, end: number, snappy: boolean): Promise<ByteReader> {
  packed.seek(start, end);
  const cursor = snappy ? new SnappyCursor(packed) : packed;
  if (snappy) while (await cursor.fill(2 * cursor.input.remaining + 1));
  else await cursor.fill(end - start);
  return cursor.input.frame(cursor.input.remaining);
}

/** Finds the entries of a region that holds a broadcast map, or `elements` that share one offset. */
function split(
  region: ByteReader,
  info: StateInfo,
  elements: number,
  decoding: DecodeContext,
): Pick<EntryBatch, 'bounds' | 'unsplit' | 'needsClass'> {
  const whole = [region.pos, region.pos, region.pos, region.end];
  if (info.kind !== 'broadcast' && elements === 1) return { bounds: whole };
  const schema = schemaOf(info, undefined);
  const key = schema.mapKey && restoreSerializer(schema.mapKey, decoding);
  const value = restoreSerializer(schema.value!, decoding);
  const input = new ByteReader(region.bytes, region.origin, region.pos, region.end);
  const bounds: number[] = [];
  try {
    for (let left = key ? input.count() : elements; left > 0; left--) {
      bounds.push(input.pos);
      key?.skip(input);
      bounds.push(input.pos, input.pos);
      value.skip(input);
      bounds.push(input.pos);
    }
  } catch (error) {
    if (error instanceof Undecodable) return { bounds: whole, unsplit: error.message, needsClass: error.needsClass };
    throw error;
  }
  input.expectEnd(`the state ${info.name}`);
  return { bounds };
}

export async function openOperatorState(
  handle: OperatorStateHandle,
  context: ReaderContext,
): Promise<StateReader | undefined> {
  const source = context.open(handle.stream);
  if (source.size === 0 && handle.states.length === 0) return undefined;
  const starts = [...new Set(handle.states.flatMap(({ offsets }) => offsets))].sort((left, right) => left - right);
  const ends = new Map(starts.map((start, index) => [start, starts[index + 1] ?? source.size]));
  const header = await readHeader(source, starts[0] ?? source.size, handle.states.length, context);
  const undeclared = handle.states.find(({ name }) => !header.states.some((info) => info.name === name));
  if (undeclared && header.unreadable === undefined)
    throw new FormatError(
      'bad-value',
      placeIn(source, 0),
      `the header lacks the state ${undeclared.name}, which _metadata names`,
    );
  const offsetsOf = header.states.map((info) => handle.states.find(({ name }) => name === info.name)?.offsets ?? []);

  async function* read(query: EntryQuery = {}): AsyncGenerator<EntryBatch> {
    const packed = new SourceCursor(source);
    const [firstState, firstElement] = (query.from ?? [0, 0]) as readonly [number, number];
    for (let state = firstState; state < header.states.length; state++) {
      if (query.states?.has(state) === false) continue;
      const offsets = offsetsOf[state]!;
      for (
        let element = state === firstState ? firstElement : 0, next = element;
        element < offsets.length;
        element = next
      ) {
        const start = offsets[element]!;
        while (offsets[next] === start) next++;
        const input = await readRegion(packed, start, ends.get(start)!, header.snappy);
        const entries = split(input, header.states[state]!, next - element, context.decoding);
        yield {
          state,
          keyGroup: -1,
          input,
          ...entries,
          position: [state, element],
          progress: ends.get(start)! - start,
        };
      }
    }
  }

  const sharesOffsets = header.snappy && offsetsOf.some((offsets) => new Set(offsets).size < offsets.length);
  return { ...header, layout: 'operator', size: source.size, defect: sharesOffsets ? SHARED_OFFSETS : undefined, read };
}
