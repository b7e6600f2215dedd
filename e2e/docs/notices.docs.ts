import { expect, test } from 'vitest';
import { read } from './markdown.ts';

// The page has these only in its worker.
const WEBASSEMBLY = ['hash-wasm', 'hysnappy', 'zstddec', 'web-tree-sitter', 'tree-sitter-java'];

test.each([
  ['node', 'commander', 'react'],
  ['app', 'react', 'commander'],
])('dist/%s has the licences of what it bundles', (build, bundled, absent) => {
  const notices = read(`dist/${build}/THIRD-PARTY-NOTICES.txt`);
  for (const name of [bundled, ...WEBASSEMBLY]) {
    expect(notices).toContain(`== ${name} `);
    expect(notices).toContain(read(`node_modules/${name}/LICENSE`).trim());
  }
  expect(notices).toContain('Copyright (C) 2012-2020 Yann Collet');
  expect(notices).toContain('Buf Technologies');
  expect(notices).not.toContain(`== ${absent} `);
});
