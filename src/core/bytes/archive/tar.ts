import { createTarDecoder } from 'modern-tar';
import type { Job } from '../job.ts';
import type { ByteSource } from '../source.ts';
import { entryName } from './entry-name.ts';
import type { Spool } from './spool.ts';

// A chunk is inflated in one step, so its size bounds the memory that a thousandfold expansion takes.
const CHUNK_BYTES = 256 * 1024;

function streamOf(source: ByteSource, job: Job): ReadableStream<Uint8Array<ArrayBuffer>> {
  let offset = 0;
  return new ReadableStream({
    async pull(controller) {
      if (offset === source.size) return controller.close();
      const bytes = await source.read(offset, Math.min(CHUNK_BYTES, source.size - offset));
      offset += bytes.length;
      await job.advance(bytes.length);
      controller.enqueue(bytes.slice());
    },
  });
}

export async function unpackTar(archive: ByteSource, spool: Spool, job: Job, gzip: boolean): Promise<ByteSource[]> {
  const stored = streamOf(archive, job);
  const plain = gzip ? stored.pipeThrough(new DecompressionStream('gzip')) : stored;
  // As with tar itself, a later entry replaces an earlier one of the same name.
  const files = new Map<string, ByteSource>();
  for await (const { header, body } of plain.pipeThrough(createTarDecoder({ strict: true }))) {
    const name = entryName(archive, header.name);
    if (name !== undefined && header.type === 'file') {
      files.set(name, await spool.add(name, (into) => body.pipeTo(into)));
      continue;
    }
    await body.cancel();
    const linked = header.type === 'link' && files.get(entryName(archive, header.linkname ?? '') ?? '');
    if (name !== undefined && linked) files.set(name, { ...linked, name });
  }
  return [...files.values()];
}
