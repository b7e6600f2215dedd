import { InputError } from '../../io/errors.ts';
import type { Progress } from '../../io/progress.ts';
import { copyInto, type FileSink } from '../../io/sink.ts';
import type { ByteSource } from '../../io/source.ts';
import { fromHex } from '../../io/text.ts';
import { ByteWriter } from '../../io/writer.ts';
import { OPERATOR_STATE_KINDS } from '../../model/state-schema.ts';
import { KEYED_TAG, type KeyedHandle } from './keyed-handle.ts';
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
import { STREAM_TAG, type StreamHandle } from './stream-handle.ts';

const SERIALIZED_NULL = Uint8Array.of(0xac, 0xed, 0, 5, 0x70);

/** Lays out `_metadata` around its inline state, which is copied in only as the file is written. */
class MetadataLayout {
  readonly out = new ByteWriter();
  readonly inline: { readonly at: number; readonly data: ByteSource }[] = [];

  constructor(private readonly version: number) {}

  stream(handle: StreamHandle | undefined): void {
    const { out } = this;
    if (!handle) return out.u8(STREAM_TAG.none);
    if (handle.kind === 'inline') {
      out.u8(STREAM_TAG.inline);
      out.utf(handle.name);
      out.i32(handle.size);
      this.inline.push({ at: out.length, data: handle.data });
    } else if (handle.kind === 'relative') {
      out.u8(STREAM_TAG.relative);
      out.utf(handle.path);
      out.i64(handle.size);
    } else {
      throw new Error(`A self-contained savepoint holds no ${handle.kind} handle.`);
    }
  }

  keyed(handle: KeyedHandle | undefined): void {
    const { out } = this;
    if (!handle) return out.u8(KEYED_TAG.none);
    if (handle.kind !== 'key-groups') throw new Error(`Keyed state is written as one stream, never as ${handle.kind}.`);
    out.u8(handle.canonical ? KEYED_TAG.canonical : KEYED_TAG.keyGroups);
    out.i32(handle.keyGroups.first);
    out.list(handle.offsets, (offset) => out.i64(offset));
    this.stream(handle.stream);
  }

  operatorState(handle: OperatorStateHandle | undefined): void {
    const { out } = this;
    out.i32(handle ? 1 : 0);
    if (!handle) return;
    out.u8(OPERATOR_HANDLE_TAG.plain);
    out.list(handle.states, ({ name, kind, offsets }) => {
      out.utf(name);
      out.u8(OPERATOR_STATE_KINDS.indexOf(kind));
      out.list(offsets, (offset) => out.i64(offset));
    });
    this.stream(handle.stream);
  }

  channels(handles: readonly ChannelHandle[], tag: number): void {
    this.out.list(handles, ({ merged, before, stream, after }) => {
      if (this.version >= SINCE.channelTags) this.out.u8(merged ? tag + 2 : tag);
      else if (merged)
        throw new InputError('The records in flight are stored in a form that only Flink 2.1 and later read.');
      this.out.copy(before);
      this.stream(stream);
      this.out.copy(after);
    });
  }

  subtask(subtask: SubtaskState): void {
    this.out.i32(subtask.finished ? -subtask.index - 1 : subtask.index);
    if (subtask.finished) return;
    this.operatorState(subtask.managedOperator);
    this.operatorState(subtask.rawOperator);
    this.keyed(subtask.managedKeyed);
    this.keyed(subtask.rawKeyed);
    this.channels(subtask.inputChannels, 1);
    this.channels(subtask.outputChannels, 2);
  }

  operator(operator: OperatorState): void {
    const { out } = this;
    if (this.version >= SINCE.operatorNames) {
      out.utf(operator.name ?? '');
      out.utf(operator.uid ?? '');
    }
    out.copy(fromHex(operator.id));
    out.i32(operator.parallelism);
    out.i32(operator.maxParallelism);
    this.stream(operator.coordinator);
    if (operator.finished) out.i32(-1);
    else out.list(operator.subtasks, (subtask) => this.subtask(subtask));
  }
}

/** Writes version 3 or later. Every stream must be inline or relative. */
export async function writeMetadata(file: FileSink, metadata: Metadata, progress: Progress): Promise<void> {
  const layout = new MetadataLayout(metadata.version);
  const { out } = layout;
  out.i32(METADATA_MAGIC);
  out.i32(metadata.version);
  out.i64(metadata.checkpointId);
  out.list(metadata.masterStates, (state) => {
    out.i32(MASTER_STATE_MAGIC);
    out.sizedBytes(state);
  });
  out.list(metadata.operators, (operator) => layout.operator(operator));
  if (metadata.version >= SINCE.trailer) out.copy(metadata.trailer.length > 0 ? metadata.trailer : SERIALIZED_NULL);

  let written = 0;
  for (const { at, data } of layout.inline) {
    await file.write(out.bytes.subarray(written, at));
    await copyInto(file, data, progress);
    written = at;
  }
  await file.write(out.bytes.subarray(written, out.length));
}
