import type { Progress } from '../../io/progress.ts';
import { copyInto, type FileSink, type Sink } from '../../io/sink.ts';
import { type ByteSource, memorySource } from '../../io/source.ts';
import { ByteWriter } from '../../io/writer.ts';
import type { StreamHandle } from '../metadata/stream-handle.ts';

// Flink's own default for state that goes into _metadata instead of a file.
const INLINE_BYTES = 20 * 1024;
// Inline state waits in memory until _metadata is written.
const INLINE_BUDGET_BYTES = 32 * 1024 * 1024;
const FLUSH_BYTES = 2 * 1024 * 1024;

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

  async close(): Promise<StreamHandle> {
    const { name, offset: size } = this;
    if (!this.file && this.streams.reserveInline(size))
      return { kind: 'inline', name, size, data: memorySource(name, this.out.written().slice()) };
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

/** Makes the streams of a new savepoint, each inline or a file beside `_metadata`. */
export class StreamStore {
  private inlineBytes = 0;

  constructor(
    readonly sink: Sink,
    private readonly progress: Progress,
  ) {}

  reserveInline(size: number): boolean {
    if (size > INLINE_BYTES || this.inlineBytes + size > INLINE_BUDGET_BYTES) return false;
    this.inlineBytes += size;
    return true;
  }

  create(name: string): StreamWriter {
    return new StreamWriter(this, name);
  }

  /** What was inline stays so. */
  async copy(name: string, handle: StreamHandle, source: ByteSource): Promise<StreamHandle> {
    if (handle.kind === 'inline') return handle;
    if (source.size <= INLINE_BYTES) return { kind: 'inline', name, size: source.size, data: source };
    const file = await this.sink.create(name);
    await copyInto(file, source, this.progress);
    await file.close();
    return { kind: 'relative', path: name, size: source.size };
  }
}
