import { type ByteSource, InputError, isLitter, type Sink, whyNotEmpty } from '../../core/api/io.ts';
import { fileSource } from '../files.ts';

/** Into a folder that the person chose, which must be empty. The browser moves a file's bytes in only when it is closed. */
export async function folderSink(folder: FileSystemDirectoryHandle): Promise<Sink> {
  async function explained<T>(work: Promise<T>): Promise<T> {
    try {
      return await work;
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
      throw new InputError(`The folder ${folder.name} cannot be written to: ${error.message}`);
    }
  }

  const held: string[] = [];
  for await (const name of folder.keys()) if (!isLitter(name)) held.push(name);
  if (held.length > 0) throw new InputError(whyNotEmpty(`The folder ${folder.name}`, held));
  const names: string[] = [];
  const closed: ByteSource[] = [];
  let current: FileSystemWritableFileStream | undefined;
  return {
    async create(name) {
      const handle = await explained(folder.getFileHandle(name, { create: true }));
      names.push(name);
      const stream = (current = await explained(handle.createWritable()));
      return {
        write: (bytes) => explained(stream.write(bytes as Uint8Array<ArrayBuffer>)),
        async close() {
          await explained(stream.close());
          current = undefined;
          closed.push(fileSource({ path: name, file: await explained(handle.getFile()) }));
        },
      };
    },
    written: async () => closed,
    async discard() {
      // Newest first, so that `_metadata` goes first. A failure here must not hide the one that led here.
      await current?.abort().catch(() => {});
      for (const name of names.toReversed()) await folder.removeEntry(name).catch(() => {});
    },
  };
}
