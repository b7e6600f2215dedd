import type { ByteReader } from '../bytes/reader.ts';
import type { ByteWriter } from '../bytes/writer.ts';
import { readEnvelope, TOO_OLD, writeEnvelope } from '../serializers/envelope.ts';
import type { SnapshotRegistry } from '../serializers/registry.ts';
import type { TypeSerializerSnapshot } from '../serializers/type-serializer.ts';
import { readStateInfo, type StateInfo, writeStateInfo } from './state-info.ts';

// Mirrors KeyedBackendSerializationProxy and OperatorBackendSerializationProxy.
const KEYED_VERSION = 6;
const OLDEST_OPERATOR_VERSION = 5;
const OPERATOR_VERSION_WITH_SNAPPY = 6;

export interface Header {
  readonly snappy: boolean;
  /** Absent for operator state. */
  readonly key?: TypeSerializerSnapshot | undefined;
  /** A state's id is its place here, and can differ between subtasks. */
  readonly states: readonly StateInfo[];
}

function readVersion(input: ByteReader, oldest: number, newest: number): number {
  const version = input.i32();
  if (version > 0 && version < oldest) throw input.error('unsupported', TOO_OLD, input.pos - 4);
  if (version < oldest || version > newest)
    throw input.error('bad-magic', `${version} is not a known version of a state header`, input.pos - 4);
  return version;
}

function readStates(input: ByteReader, registry: SnapshotRegistry): StateInfo[] {
  return Array.from({ length: input.checkCount(input.u16()) }, () => readStateInfo(input, registry));
}

function writeStates(out: ByteWriter, states: readonly StateInfo[]): void {
  out.i16(states.length);
  for (const state of states) writeStateInfo(out, state);
}

/** `input` holds the header and nothing more. */
export function readKeyedHeader(input: ByteReader, registry: SnapshotRegistry): Header {
  readVersion(input, KEYED_VERSION, KEYED_VERSION);
  const header = { snappy: input.boolean(), key: readEnvelope(input, registry), states: readStates(input, registry) };
  input.expectEnd('the header of keyed state');
  return header;
}

/** `input` holds the header and nothing more. */
export function readOperatorHeader(input: ByteReader, registry: SnapshotRegistry): Header {
  const version = readVersion(input, OLDEST_OPERATOR_VERSION, OPERATOR_VERSION_WITH_SNAPPY);
  const snappy = version === OPERATOR_VERSION_WITH_SNAPPY && input.boolean();
  const states = [...readStates(input, registry), ...readStates(input, registry)];
  input.expectEnd('the header of operator state');
  return { snappy, states };
}

export function writeKeyedHeader(out: ByteWriter, key: TypeSerializerSnapshot, states: readonly StateInfo[]): void {
  out.i32(KEYED_VERSION);
  out.boolean(false);
  writeEnvelope(out, key);
  writeStates(out, states);
}

/** Writes the version without compression, which every Flink since 1.8 reads. */
export function writeOperatorHeader(out: ByteWriter, states: readonly StateInfo[]): void {
  out.i32(OLDEST_OPERATOR_VERSION);
  writeStates(
    out,
    states.filter(({ kind }) => kind !== 'broadcast'),
  );
  writeStates(
    out,
    states.filter(({ kind }) => kind === 'broadcast'),
  );
}
