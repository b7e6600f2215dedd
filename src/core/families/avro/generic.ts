import { byPair } from './compatibility.ts';
import { type AvroType, branchName, typeText } from './schema.ts';
import { NUMBERS } from './scalars.ts';

// Flink resolves schemas only for records that have a class. A generic record is read with its stored schema, and
// later handed to a writer of the new one, which takes its fields by their place and converts next to nothing.

/** Why that writer would throw. */
export function genericWriteFailure(writerRoot: AvroType, readerRoot: AvroType): string | undefined {
  const failure = byPair(undefined, (stored, next): string | undefined => {
    const misfit = `a stored ${typeText(stored)} is written as ${typeText(next)}`;
    const first = (failures: readonly (string | undefined)[]): string | undefined => failures.find(Boolean);
    if (next.kind === 'null') return undefined;
    if (stored.kind === 'union') return first(stored.branches.map((branch) => failure(branch, next)));
    if (next.kind === 'union') {
      const branch = next.branches.find((candidate) => branchName(candidate) === branchName(stored));
      return branch ? failure(stored, branch) : misfit;
    }
    if (stored.kind !== next.kind)
      return NUMBERS.includes(stored.kind) && NUMBERS.includes(next.kind) ? undefined : misfit;
    if ('items' in next) return failure((stored as typeof next).items, next.items);
    if (next.kind === 'fixed') return next.size > (stored as typeof next).size ? misfit : undefined;
    if (next.kind === 'enum') {
      const lost = (stored as typeof next).symbols.find((symbol) => !next.symbols.includes(symbol));
      return lost && `a stored ${lost} is written as ${typeText(next)}, which lacks it`;
    }
    if (next.kind !== 'record') return undefined;
    return first(
      next.fields.map(({ name, type }, index) => {
        const source = (stored as typeof next).fields[index];
        return source ? failure(source.type, type) : `a stored ${typeText(stored)} has nothing in the place of ${name}`;
      }),
    );
  });
  return failure(writerRoot, readerRoot);
}
