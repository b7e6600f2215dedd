import { InputError } from '../core/api/io.ts';

// Temporary files in the origin's private file system. Each worker has a folder, named after a lock that it holds,
// so the folder of a page that was closed can be told from that of another open page.

const PREFIX = 'savepoint-explorer-';

const NO_STORAGE =
  'This needs the browser’s temporary storage, which is not available here. A private window, or a page served over plain HTTP from another computer, has none.';
const NO_ROOM = 'The browser’s temporary storage is full. Free some disk space, and do not use a private window.';

/** Removes what pages that are no longer open left behind. */
export async function sweepScratch(): Promise<void> {
  const root = await navigator.storage.getDirectory();
  for await (const name of root.keys()) {
    if (!name.startsWith(PREFIX)) continue;
    await navigator.locks.request(
      name,
      { ifAvailable: true },
      (lock) => lock && root.removeEntry(name, { recursive: true }),
    );
  }
}

async function ownFolder(): Promise<FileSystemDirectoryHandle> {
  try {
    const name = PREFIX + crypto.randomUUID();
    const root = await navigator.storage.getDirectory();
    await new Promise<void>((held) => void navigator.locks.request(name, () => new Promise(() => held())));
    return await root.getDirectoryHandle(name, { create: true });
  } catch (cause) {
    throw new InputError(NO_STORAGE, { cause });
  }
}

let folder: Promise<FileSystemDirectoryHandle> | undefined;

/** Written from start to end. */
export class ScratchFile {
  size = 0;
  private isRemoved = false;

  private constructor(
    private readonly handle: FileSystemFileHandle,
    private readonly access: FileSystemSyncAccessHandle,
  ) {}

  static async create(): Promise<ScratchFile> {
    const handle = await (await (folder ??= ownFolder())).getFileHandle(crypto.randomUUID(), { create: true });
    return new ScratchFile(handle, await handle.createSyncAccessHandle());
  }

  append(bytes: Uint8Array): void {
    let written: number | undefined;
    try {
      written = this.access.write(bytes, { at: this.size });
    } catch (error) {
      if (!(error instanceof DOMException && error.name === 'QuotaExceededError')) throw error;
    }
    // Where the storage is held in memory, Chromium returns an error's code as the count and does not throw.
    if (written !== bytes.length) throw new InputError(NO_ROOM);
    this.size += bytes.length;
  }

  /** Until `finish`. */
  read(offset: number, length: number): Uint8Array {
    const bytes = new Uint8Array(length);
    if (this.access.read(bytes, { at: offset }) !== length) throw new InputError(NO_ROOM);
    return bytes;
  }

  /** The file can be read until it is removed. */
  async finish(): Promise<File> {
    this.access.flush();
    this.access.close();
    const file = await this.handle.getFile();
    if (file.size !== this.size) throw new InputError(NO_ROOM);
    return file;
  }

  async remove(): Promise<void> {
    if (this.isRemoved) return;
    this.isRemoved = true;
    this.access.close();
    await (await folder!).removeEntry(this.handle.name);
  }
}
