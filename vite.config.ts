import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';
import { CONTENT_POLICY } from './src/cli/commands/serve.ts';
import { notices } from './scripts/notices.mjs';

// In the page itself, so that it holds on any static host. The development server needs inline scripts.
const contentPolicy: Plugin = {
  name: 'content-policy',
  apply: 'build',
  transformIndexHtml: () => [
    {
      tag: 'meta',
      attrs: { 'http-equiv': 'Content-Security-Policy', content: CONTENT_POLICY },
      injectTo: 'head-prepend',
    },
  ],
};

const licences = notices();

export default defineConfig({
  base: './',
  plugins: [react(), contentPolicy, licences.write],
  // The Java parser's loader holds an `eval` that is never reached; the policy would refuse it.
  worker: { format: 'es', plugins: () => [licences.collect], rolldownOptions: { checks: { eval: false } } },
  build: { outDir: 'dist/app', target: 'es2023', assetsInlineLimit: 0 },
});
