import { createTarDecoder } from 'modern-tar';
import type { Progress } from '../progress.ts';
import { type ByteSource, streamOf } from '../source.ts';
import { entryName, type Spool } from './spool.ts';

export async function unpackTar(
  archive: ByteSource,
  spool: Spool,
  progress: Progress,
  gzip: boolean,
): Promise<ByteSource[]> {
  const stored = streamOf(archive, progress);
  const plain = gzip ? stored.pipeThrough(new DecompressionStream('gzip')) : stored;
  // As with tar itself, a later entry replaces an earlier one of the same name.
  const files = new Map<string, ByteSource>();
  for await (const { header, body } of plain.pipeThrough(createTarDecoder({ strict: true }))) {
    const name = entryName(archive, header.name);
    if (name !== undefined && header.type === 'file') {
      files.set(name, await spool.add(name, (write) => body.pipeTo(new WritableStream({ write }))));
      continue;
    }
    await body.cancel();
    const linked = header.type === 'link' && files.get(entryName(archive, header.linkname ?? '') ?? '');
    if (name !== undefined && linked) files.set(name, { ...linked, name });
  }
  return [...files.values()];
}
