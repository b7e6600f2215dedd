import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';

const below = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** A script below e2e as JavaScript, for a worker or a process. It lies as deep as e2e/support, so it finds the fixtures. */
export async function bundle(script: string): Promise<string> {
  await build({
    configFile: false,
    root: below('..'),
    publicDir: false,
    logLevel: 'error',
    ssr: { noExternal: true, external: ['vitest'] },
    build: {
      ssr: below(script),
      target: 'node20',
      outDir: below('.cache'),
      emptyOutDir: false,
      rolldownOptions: {
        treeshake: { moduleSideEffects: 'no-external' },
        output: { chunkFileNames: '[name]-[hash].js' },
      },
    },
  });
  return below(`.cache/${basename(script, '.ts')}.js`);
}
