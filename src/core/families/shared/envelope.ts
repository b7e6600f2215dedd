import { type ByteReader, sameBytes } from '../../io/reader.ts';
import { bytesOf, type ByteWriter } from '../../io/writer.ts';
import type { SnapshotReader, TypeSerializerSnapshot } from '../../model/snapshot.ts';

// Mirrors TypeSerializerSnapshotSerializationUtil.
const ENVELOPE_VERSION = 2;

export const TOO_OLD =
  'It was written by Flink 1.7 or older, which stored serializers with Java serialization. To upgrade it, restore ' +
  'the job on a Flink version from 1.8 to 1.16, let it use every state, and take a new savepoint.';

export function readEnvelope(input: ByteReader, snapshots: SnapshotReader): TypeSerializerSnapshot {
  const version = input.i32();
  if (version === 1) throw input.error('unsupported', TOO_OLD, input.pos - 4);
  if (version !== ENVELOPE_VERSION)
    throw input.error('bad-magic', `${version} does not start a serializer snapshot`, input.pos - 4);
  return snapshots.read(input);
}

export function writeEnvelope(out: ByteWriter, snapshot: TypeSerializerSnapshot): void {
  out.i32(ENVELOPE_VERSION);
  writeVersionedSnapshot(out, snapshot);
}

export function writeVersionedSnapshot(out: ByteWriter, snapshot: TypeSerializerSnapshot): void {
  out.utf(snapshot.className);
  out.i32(snapshot.version);
  snapshot.writeSnapshot(out);
}

export function expectVersion(
  input: ByteReader,
  className: string,
  version: number,
  lowest: number,
  highest = lowest,
): void {
  if (version < lowest || version > highest)
    throw input.error('unsupported', `version ${version} of ${className} is not known`);
}

const written = new WeakMap<TypeSerializerSnapshot, Uint8Array>();

export function snapshotBytes(snapshot: TypeSerializerSnapshot): Uint8Array {
  if (!written.has(snapshot))
    written.set(
      snapshot,
      bytesOf((out) => writeVersionedSnapshot(out, snapshot)),
    );
  return written.get(snapshot)!;
}

export function sameSnapshot(left: TypeSerializerSnapshot, right: TypeSerializerSnapshot): boolean {
  return left === right || sameBytes(snapshotBytes(left), snapshotBytes(right));
}
