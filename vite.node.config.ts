import { defineConfig } from 'vite';
import { notices } from './scripts/notices.mjs';

// The command line and the library, with every dependency bundled, so the package installs nothing else.
export default defineConfig({
  plugins: [notices().write],
  publicDir: false,
  ssr: { noExternal: true },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'dist/node',
    rolldownOptions: {
      // web-tree-sitter has an eval for grammars with inline scripts, which Java's is not.
      checks: { eval: false },
      input: { cli: 'src/cli/main.ts', thread: 'src/cli/thread.ts', index: 'src/core/api/index.ts' },
      // Beside the entries, so that any module finds thread.js and the app from its own URL.
      output: { chunkFileNames: '[name]-[hash].js' },
    },
  },
});
