import { defineConfig } from 'vite';

// The command line and the library, with every dependency bundled, so the package installs nothing else.
export default defineConfig({
  publicDir: false,
  ssr: { noExternal: true },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'dist/node',
    rolldownOptions: { input: { cli: 'src/cli/main.ts', index: 'src/core/index.ts' } },
  },
});
