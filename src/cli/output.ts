import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { ExplorerError } from '../core/io/errors.ts';

let isReaderGone = false;

/** Node's stream for a file takes a short write for a whole one. Pipes and terminals are sockets to it. */
async function write(data: string | Uint8Array): Promise<void> {
  const { stdout } = process;
  if (!(stdout instanceof Socket)) return writeFileSync(1, data);
  await new Promise<void>((resolve, reject) => stdout.write(data, (error) => (error ? reject(error) : resolve())));
}

/**
 * Results go to standard output, at the pace of its reader. One such as `head` may leave once it has enough: the
 * command then goes on in silence, so that its status is still the answer.
 */
export async function print(data: string | Uint8Array): Promise<void> {
  if (isReaderGone) return;
  try {
    await write(data);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    // Some shells and tools join commands with sockets.
    isReaderGone = code === 'EPIPE' || code === 'ECONNRESET';
    if (!isReaderGone) throw new ExplorerError(`The output is incomplete, because a write to it failed: ${message}`);
  }
}

/** Prints for as long as there is a reader, and tells whether there was anything to print. */
export async function printEach(
  pieces: AsyncIterable<string | Uint8Array>,
  shown = (piece: string | Uint8Array): string | Uint8Array => piece,
): Promise<boolean> {
  let isAny = false;
  for await (const piece of pieces) {
    isAny = true;
    await print(shown(piece));
    if (isReaderGone) break;
  }
  return isAny;
}
