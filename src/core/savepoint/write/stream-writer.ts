import type { Progress } from '../../io/progress.ts';
import { copyInto, type FileSink, type Sink } from '../../io/sink.ts';
import { memorySource } from '../../io/source.ts';
import { fromBase64, toBase64 } from '../../io/text.ts';
import { ByteWriter } from '../../io/writer.ts';
import type { FileResolver } from '../file-resolver.ts';
import type { FileHandle, StreamHandle } from '../metadata/stream-handle.ts';

// Flink's own default for state that goes into _metadata instead of a file.
const INLINE_BYTES = 20 * 1024;
const FLUSH_BYTES = 2 * 1024 * 1024;

/** A stream of a new savepoint, as JSON. */
export type NewStream =
  | FileHandle
  | { readonly kind: 'inline'; readonly name: string; readonly base64: string }
  /** The input's own stream in this place, which goes into `_metadata` from there. */
  | { readonly kind: 'stored'; readonly name: string };

export type NewHandle<Handle> = Omit<Handle, 'stream'> & { readonly stream: NewStream };

export function handleOf(stream: NewStream, stored: StreamHandle | undefined, files: FileResolver): StreamHandle {
  if ('path' in stream) return stream;
  if (stream.kind === 'stored' && stored?.kind === 'inline') return stored;
  const data = stream.kind === 'stored' ? files.open(stored!) : memorySource(stream.name, fromBase64(stream.base64));
  return { kind: 'inline', name: stream.name, size: data.size, data };
}

/** One stream of a new savepoint. Write to `out`, and call `flush` between batches. */
export class StreamWriter {
  readonly out = new ByteWriter();
  private flushed = 0;
  private file: FileSink | undefined;
  /** What the sink is taking, from a buffer of its own, while `out` fills again. */
  private writing: Promise<void> | undefined;
  private readonly handedOver = new ByteWriter(0);

  constructor(
    private readonly streams: StreamStore,
    private readonly name: string,
  ) {}

  get offset(): number {
    return this.flushed + this.out.length;
  }

  /** Once enough has gathered, writes all before `keepFrom` and returns by how much the rest moved down in `out`. */
  async flush(keepFrom = this.out.length): Promise<number> {
    return keepFrom < FLUSH_BYTES ? 0 : this.write(keepFrom);
  }

  async close(): Promise<NewStream> {
    const { name, offset: size } = this;
    if (!this.file && this.streams.reserveInline(size))
      return { kind: 'inline', name, base64: toBase64(this.out.written()) };
    await this.write(this.out.length);
    await this.writing;
    await this.file!.close();
    return { kind: 'relative', path: name, size };
  }

  private async write(length: number): Promise<number> {
    const { out, handedOver } = this;
    this.file ??= await this.streams.sink.create(this.name);
    await this.writing;
    handedOver.length = 0;
    handedOver.copy(out.bytes, 0, length);
    this.writing = this.file.write(handedOver.written());
    // A failure shows at the next write or at the close, unless another has ended the export by then.
    this.writing.catch(() => {});
    out.bytes.copyWithin(0, length, out.length);
    out.length -= length;
    this.flushed += length;
    return length;
  }
}

/** Makes the streams of one subtask of a new savepoint, each inline or a file beside `_metadata`. */
export class StreamStore {
  constructor(
    readonly sink: Sink,
    private inlineBytes: number,
    private readonly progress: Progress,
  ) {}

  reserveInline(size: number): boolean {
    if (size > Math.min(INLINE_BYTES, this.inlineBytes)) return false;
    this.inlineBytes -= size;
    return true;
  }

  create(name: string): StreamWriter {
    return new StreamWriter(this, name);
  }

  /** What was inline stays so. */
  async copy(name: string, handle: StreamHandle, files: FileResolver): Promise<NewStream> {
    const source = files.open(handle);
    if (handle.kind === 'inline' || source.size <= INLINE_BYTES) return { kind: 'stored', name };
    const file = await this.sink.create(name);
    await copyInto(file, source, this.progress);
    await file.close();
    return { kind: 'relative', path: name, size: source.size };
  }
}
