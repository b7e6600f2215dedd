import { TOO_OLD } from '../../families/shared/envelope.ts';
import { SourceCursor } from '../../io/cursor.ts';
import { FormatError } from '../../io/errors.ts';
import { LIMITS } from '../../io/limits.ts';
import { type Progress, unwatched } from '../../io/progress.ts';
import type { ByteReader } from '../../io/reader.ts';
import { type ByteSource, placeIn } from '../../io/source.ts';
import { toHex } from '../../io/text.ts';
import { readJavaStream } from '../../java/serialization/read.ts';
import { OPERATOR_STATE_KINDS } from '../../model/state-schema.ts';
import { readKeyedHandle } from './keyed-handle.ts';
import {
  type ChannelHandle,
  MASTER_STATE_MAGIC,
  type Metadata,
  METADATA_MAGIC,
  OPERATOR_HANDLE_TAG,
  type OperatorState,
  type OperatorStateHandle,
  SINCE,
  type SubtaskState,
} from './model.ts';
import { readOptionalStreamHandle, readStreamHandle } from './stream-handle.ts';

// Mirrors Checkpoints and MetadataV2Serializer to MetadataV6Serializer.

function readOperatorStateHandle(input: ByteReader, source: ByteSource): OperatorStateHandle | undefined {
  if (input.i32() === 0) return undefined;
  const tag = input.u8();
  if (tag === OPERATOR_HANDLE_TAG.none) return undefined;
  if (tag !== OPERATOR_HANDLE_TAG.plain && tag !== OPERATOR_HANDLE_TAG.fileMerging) {
    throw input.error('bad-value', `${tag} is not a kind of operator state handle`, input.pos - 1);
  }
  const states = input.list(() => {
    const name = input.utf();
    const kind = OPERATOR_STATE_KINDS[input.u8()];
    if (!kind) throw input.error('bad-value', `the state ${name} has no known distribution mode`, input.pos - 1);
    return { name, kind, offsets: input.list(() => input.safeI64()) };
  });
  if (tag === OPERATOR_HANDLE_TAG.fileMerging) {
    const [_taskOwnedFolder, _sharedFolder, _isEmpty] = [input.utf(), input.utf(), input.boolean()];
  }
  return { states, stream: readStreamHandle(input, source) };
}

function readChannel(input: ByteReader, source: ByteSource, version: number): ChannelHandle {
  const tag = version >= SINCE.channelTags ? input.u8() : 1;
  if (tag < 1 || tag > 4) throw input.error('bad-value', `${tag} is not a kind of channel state handle`, input.pos - 1);
  const merged = tag > 2;
  const start = input.skip(merged ? 4 : 12);
  if (!merged) input.skip(8 * input.count(8));
  const size = input.safeI64();
  const before = input.bytes.slice(start, input.pos);
  const stream = readStreamHandle(input, source);
  const streamEnd = input.pos;
  if (merged) input.sizedBytes();
  return { merged, size, before, stream, after: input.bytes.slice(streamEnd, input.pos) };
}

function readSubtask(input: ByteReader, source: ByteSource, version: number, parallelism: number): SubtaskState {
  const stored = input.i32();
  const index = stored < 0 ? -stored - 1 : stored;
  if (index >= parallelism)
    throw input.error('bad-value', `there is no subtask ${index} at parallelism ${parallelism}`, input.pos - 4);
  if (stored < 0) return { index, finished: true, inputChannels: [], outputChannels: [] };
  if (version < SINCE.coordinators) {
    input.skip(8);
    if (input.i32() !== 0) throw input.error('unsupported', TOO_OLD, input.pos - 4);
  }
  const channels = (): ChannelHandle[] =>
    version < SINCE.coordinators ? [] : input.list(() => readChannel(input, source, version));
  return {
    index,
    finished: false,
    managedOperator: readOperatorStateHandle(input, source),
    rawOperator: readOperatorStateHandle(input, source),
    managedKeyed: readKeyedHandle(input, source),
    rawKeyed: readKeyedHandle(input, source),
    inputChannels: channels(),
    outputChannels: channels(),
  };
}

function readOperatorHead(
  input: ByteReader,
  source: ByteSource,
  version: number,
): Omit<OperatorState, 'finished' | 'subtasks'> {
  const [name, uid] = version >= SINCE.operatorNames ? [input.utf() || null, input.utf() || null] : [null, null];
  const [id, parallelism, maxParallelism] = [toHex(input.take(16)), input.i32(), input.i32()];
  if (parallelism < 1 || maxParallelism < 1 || Math.max(parallelism, maxParallelism) > LIMITS.keyGroups) {
    throw input.error(
      'bad-value',
      `parallelism ${parallelism} of at most ${maxParallelism} is not possible`,
      input.pos - 8,
    );
  }
  if (version < SINCE.coordinators) input.skip(4);
  const coordinator = version < SINCE.coordinators ? undefined : readOptionalStreamHandle(input, source);
  return { id, uid, name, parallelism, maxParallelism, coordinator };
}

function readHead(input: ByteReader): Pick<Metadata, 'version' | 'checkpointId' | 'masterStates'> {
  if (input.i32() !== METADATA_MAGIC)
    throw input.error('bad-magic', "this is not a Flink savepoint's or checkpoint's _metadata", 0);
  const version = input.i32();
  if (version === 0 || version === 1) throw input.error('unsupported', TOO_OLD, 4);
  if (version < SINCE.readable || version > SINCE.newest)
    throw input.error(
      'unsupported',
      `version ${version} of _metadata is not known: no Flink up to 2.3 writes or reads it`,
      4,
    );
  const checkpointId = input.i64();
  const masterStates = input.list(() => {
    input.expectI32(MASTER_STATE_MAGIC, "the mark of a master hook's state");
    return input.sizedBytes().slice();
  });
  return { version, checkpointId, masterStates };
}

function readTrailer(input: ByteReader, version: number): Uint8Array {
  const start = input.pos;
  if (version >= SINCE.trailer) readJavaStream(input);
  return input.bytes.slice(start, input.pos);
}

/** Reads `_metadata` window by window. State that is inline stays in the file. */
export async function readMetadata(source: ByteSource, progress: Progress = unwatched): Promise<Metadata> {
  progress.begin(`Reading ${source.name}`, source.size);
  const cursor = new SourceCursor(source);
  const head = await cursor.parse(readHead);
  const operators: OperatorState[] = [];
  let reported = 0;
  for (let left = await cursor.parse((input) => input.count()); left > 0; left--) {
    const operator = await cursor.parse((input) => readOperatorHead(input, source, head.version));
    const count = await cursor.parse((input) => input.i32());
    const subtasks: SubtaskState[] = [];
    while (subtasks.length < count) {
      subtasks.push(await cursor.parse((input) => readSubtask(input, source, head.version, operator.parallelism)));
      await progress.advance(cursor.offset - reported);
      reported = cursor.offset;
    }
    operators.push({ ...operator, finished: count < 0, subtasks });
  }
  const trailer = await cursor.parse((input) => readTrailer(input, head.version));
  if (cursor.remaining > 0)
    throw new FormatError(
      'bad-length',
      placeIn(source, cursor.offset),
      `${cursor.remaining} bytes are left over at the end`,
    );
  return { ...head, operators, trailer };
}
