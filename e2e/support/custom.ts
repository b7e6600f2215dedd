import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { SnapshotFamily } from '../../src/core/model/snapshot.ts';
import { builtInRegistry } from './families.ts';
import { dump, openFolder } from './fixtures.ts';
import { comparable } from './json-lines.ts';

export const example = (name: string) => fileURLToPath(new URL(`../../examples/${name}`, import.meta.url));

/** The lines of a case's states that have custom serializers: as these families read them, and as the job held them. */
export async function customLines(folder: string, families: readonly SnapshotFamily[]) {
  const truth = readFileSync(`${folder}/custom-expected.jsonl`, 'utf8').trim().split('\n');
  const states = new Set(truth.map((line) => JSON.parse(line).state));
  const { lines, problems } = await dump(
    await openFolder(`${folder}/savepoint`, { registry: builtInRegistry(families) }),
  );
  return {
    actual: { problems, lines: comparable(lines.filter((line) => states.has(JSON.parse(line).state))) },
    expected: { problems: [], lines: comparable(truth) },
  };
}
