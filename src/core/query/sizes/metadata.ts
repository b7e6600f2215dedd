import { sumOf } from '../../io/source.ts';
import { type KeyedHandle, streamsOfKeyed } from '../../savepoint/metadata/keyed-handle.ts';
import type { StreamHandle } from '../../savepoint/metadata/stream-handle.ts';
import type { Operator, Savepoint } from '../../savepoint/savepoint.ts';

export interface MetadataShare {
  readonly operator?: string | undefined;
  readonly what: string;
  readonly bytes: number;
}

const OFFSET_BYTES = 8;

const inlineBytes = (streams: readonly (StreamHandle | undefined)[]): number =>
  sumOf(streams.map((stream) => (stream?.kind === 'inline' ? stream.size : 0)));

function inlineChanges(handle: KeyedHandle): number {
  if (handle.kind === 'changelog') return sumOf(handle.changes.map(inlineChanges));
  return handle.kind === 'changes' ? sumOf(handle.inline.map(({ bytes }) => bytes.length)) : 0;
}

function sharesOf({ id, subtasks, coordinator }: Operator): MetadataShare[] {
  const keyed = subtasks.flatMap(({ managedKeyed, rawKeyed }) => [managedKeyed ?? [], rawKeyed ?? []].flat());
  const own = subtasks.flatMap(({ managedOperator, rawOperator }) => [managedOperator ?? [], rawOperator ?? []].flat());
  const channels = subtasks.flatMap(({ inputChannels, outputChannels }) => [...inputChannels, ...outputChannels]);
  return Object.entries({
    'keyed state kept inline': inlineBytes(keyed.flatMap(streamsOfKeyed)) + sumOf(keyed.map(inlineChanges)),
    'operator state kept inline': inlineBytes(own.map(({ stream }) => stream)),
    "the coordinator's state": inlineBytes([coordinator]),
    'records in flight': inlineBytes(channels.map(({ stream }) => stream)),
    'offsets of key groups': OFFSET_BYTES * sumOf(keyed.map((one) => ('offsets' in one ? one.offsets.length : 0))),
    'offsets of list elements':
      OFFSET_BYTES * sumOf(own.flatMap(({ states }) => states.map(({ offsets }) => offsets.length))),
  }).map(([what, bytes]) => ({ operator: id, what, bytes }));
}

/** What fills `_metadata` itself, the largest first. The shares add up to its size. */
export function metadataShares({ operators, metadata, files }: Savepoint): MetadataShare[] {
  const shares = [
    ...operators.flatMap(sharesOf),
    { what: 'the state of master hooks', bytes: sumOf(metadata.masterStates.map(({ length }) => length)) },
  ];
  const rest = files.metadata.size - sumOf(shares.map(({ bytes }) => bytes));
  return [...shares, { what: 'names, paths and framing', bytes: rest }]
    .filter(({ bytes }) => bytes > 0)
    .sort((left, right) => right.bytes - left.bytes);
}
