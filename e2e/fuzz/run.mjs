// npm run fuzz -- [--cases N] [--seed S] [--from INDEX] [--only PATTERN]
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { runnerImport } from 'vite';

const text = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({ options: { cases: text('100000'), seed: text('1'), from: text('0'), only: text('') } });
const [cases, seed, from, only] = [values.cases, values.seed, values.from, values.only].map(String);
if (![cases, seed, from].every((number) => /^\d+$/.test(number)))
  throw new Error('--cases, --seed and --from take whole numbers.');

// Node 20 does not run TypeScript by itself.
const { module } = await runnerImport(fileURLToPath(new URL('runner.ts', import.meta.url)));
const seen = new Set();
const counts = await module.fuzz({ cases: +cases, seed: +seed, from: +from, only }, ({ index, target, fault }) => {
  const kind = /^ +at .*/m.exec(fault)?.[0] ?? `${target} ${fault.split('\n')[0]}`;
  const again = `--seed ${seed} --from ${index} --cases 1${only && ` --only '${only}'`}`;
  console.log(`FAULT in ${target}: ${again}${seen.has(kind) ? '' : `\n${fault.slice(0, 1500)}\n`}`);
  seen.add(kind);
  process.exitCode = 1;
});
for (const count of Object.values(counts)) count.seconds = Math.round(count.seconds);
console.table(counts);
