import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Command, InvalidArgumentError } from 'commander';
import { InputError } from '../../core/api/io.ts';
import { print } from '../terminal.ts';
import sirv from 'sirv';

const LOOPBACK = '127.0.0.1';
const DEFAULT_PORT = 4780;

/**
 * The page loads its own files and nothing else. WebAssembly holds the codecs and the Java parser; the table, the
 * panes and the editor set inline styles.
 */
export const CONTENT_POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "worker-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "connect-src 'self' data:",
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

const HEADERS = {
  // Workers take their policy from their own response, and `frame-ancestors` has no effect in a page's markup.
  'Content-Security-Policy': `${CONTENT_POLICY}; frame-ancestors 'none'`,
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'no-referrer',
  'Cache-Control': 'no-cache',
};

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('A port is a number from 0 to 65535.');
  return Number(text);
}

/** Serves the files that `folder` holds now. Without a port, the default or else any free one. */
async function serve(folder: string, port: number | undefined): Promise<Server> {
  if (!existsSync(join(folder, 'index.html'))) throw new InputError('The web app is not built. Run: npm run build');
  const files = sirv(folder, { etag: true });
  const server = createServer((request, response) => {
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    // A server may ignore ranges. The app asks for none, and sirv throws on one that ends before it starts.
    delete request.headers.range;
    // Nor does sirv expect a file to fail, as one does that a new build has removed.
    response.on('pipe', (file) => file.on('error', () => response.destroy()));
    files(request, response);
  });
  try {
    await once(server.listen(port ?? DEFAULT_PORT, LOOPBACK), 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    if (port !== undefined) throw new InputError(`Port ${port} is in use. Choose another with --port.`);
    await once(server.listen(0, LOOPBACK), 'listening');
  }
  return server;
}

/** What the program does when no command is named. */
export function addServe(program: Command): void {
  program
    .option(
      '--port <number>',
      `serve the web app on this port (default: ${DEFAULT_PORT}; 0 for any free one)`,
      parsePort,
    )
    .allowExcessArguments()
    .action(async ({ port }: { port?: number }) => {
      if (program.args.length > 0) program.error(`error: unknown command '${program.args[0]}'. See --help.`);
      // This runs from dist/node.
      const server = await serve(join(dirname(fileURLToPath(import.meta.url)), '../app'), port);
      await print(`http://${LOOPBACK}:${(server.address() as AddressInfo).port}/\n`).catch((error: unknown) => {
        server.close();
        throw error;
      });
    });
}
