import { ZipWriter } from '@zip.js/zip.js/lib/zip-core-native.js';
import type { ByteSource, Sink } from '../../core/api/io.ts';
import type { ScratchFile } from '../scratch.ts';

const LOCAL_HEADER = { bytes: 30, nameLength: 26, extraLength: 28 } as const;

export interface ZipSink extends Sink {
  finish(): Promise<File>;
}

/** Into `folder` of an uncompressed zip64, so that each file can be read back from where it lies. */
export function zipSink(archive: ScratchFile, folder: string): ZipSink {
  const zip = new ZipWriter(new WritableStream<Uint8Array>({ write: (bytes) => archive.append(bytes) }), {
    level: 0,
    zip64: true,
    useWebWorkers: false,
  });
  const closed: ByteSource[] = [];

  function stored(name: string, headerAt: number, size: number): ByteSource {
    const header = new DataView(archive.read(headerAt, LOCAL_HEADER.bytes).buffer);
    const start =
      headerAt +
      LOCAL_HEADER.bytes +
      header.getUint16(LOCAL_HEADER.nameLength, true) +
      header.getUint16(LOCAL_HEADER.extraLength, true);
    return { name, size, read: async (offset, length) => archive.read(start + offset, length) };
  }

  return {
    async create(name) {
      const headerAt = archive.size;
      const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
      const writer = writable.getWriter();
      const added = zip.add(`${folder}/${name}`, readable);
      // If the archive fails, a write would wait forever for the entry to take its bytes.
      let failWrite: ((error: unknown) => void) | undefined;
      let failure: unknown;
      added.catch((error: unknown) => failWrite?.((failure = error)));
      const unlessFailed = (work: () => Promise<void>): Promise<void> =>
        new Promise((resolve, reject) => {
          failWrite = reject;
          if (failure) reject(failure);
          else work().then(resolve, (error: unknown) => added.then(() => reject(error), reject));
        });
      return {
        // A copy, since the stream holds on to bytes that the caller may reuse.
        write: (bytes) => unlessFailed(() => writer.write(bytes.slice())),
        async close() {
          await unlessFailed(() => writer.close());
          closed.push(stored(name, headerAt, (await added).uncompressedSize));
        },
      };
    },
    written: async () => closed,
    discard: () => archive.remove(),
    async finish() {
      await zip.close();
      return archive.finish();
    },
  };
}
