// Node 20 does not run TypeScript by itself.
import { fileURLToPath } from 'node:url';
import { runnerImport } from 'vite';

await runnerImport(fileURLToPath(new URL('generate.ts', import.meta.url)));
