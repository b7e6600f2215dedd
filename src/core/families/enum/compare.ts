import { shortName } from '../../java/type-text.ts';
import type { Fix } from '../../plan/finding.ts';
import type { CompareRule } from '../evolution/compare.ts';
import { nearest, rewriteFix } from '../evolution/fixes.ts';
import type { Loader, LoadFault } from '../evolution/loading.ts';
import { EnumSnapshot } from './snapshot.ts';

declare module '../../plan/codes.ts' {
  interface FamilyCodes {
    enum: 'constant-gone';
  }
}

export function constantFixes(old: EnumSnapshot, lost: readonly string[], constants: readonly string[]): Fix[] {
  const added = constants.filter((constant) => !old.constants.includes(constant));
  return lost.flatMap((from) =>
    nearest(from, added.length > 0 ? added : constants, (name) => name).map(
      (to): Fix => ({
        label: `${from} becomes ${to}`,
        patch: { classes: [{ from: old.userClass, constants: { [from]: to } }] },
      }),
    ),
  );
}

function* lostConstants({ job: { loader } }: Loader, snapshot: EnumSnapshot, path: string): Generator<LoadFault> {
  const className = snapshot.userClass;
  const model = loader.has(className) ? loader.find(className) : undefined;
  const constants = model?.constants ?? [];
  const lost = snapshot.constants.filter((constant) => !constants.includes(constant));
  if (!model || lost.length === 0) return;
  yield {
    path,
    snapshot,
    className,
    exception: `IllegalStateException: Could not create a restore serializer for enum class ${className}`,
    explain({ evidence }) {
      const used = evidence.wholeUsage(snapshot)?.names;
      const isUnused = used !== undefined && !lost.some((name) => used.has(name));
      return {
        code: 'constant-gone',
        message: `${shortName(className)} no longer has ${lost.join(', ')}. Flink needs every stored constant, even one that no value uses.`,
        mends: [
          ...constantFixes(snapshot, lost, constants),
          ...(isUnused ? [rewriteFix(className, `Rewrite it: no value is ${lost.join(' or ')}`)] : []),
        ],
      };
    },
  };
}

export const ENUM_COMPARE: CompareRule<EnumSnapshot> = {
  owns: (snapshot) => snapshot instanceof EnumSnapshot,
  outline: ({ constants }) => ({ members: constants }),
  loadFaults: lostConstants,
  // Once it has loaded, Flink takes any change to the constants.
  compare: (context, old, next) => next instanceof EnumSnapshot && context.isSameClass(old, next),
  watch(stored, { usage }) {
    const serializer = stored.restoreSerializer();
    return { ...serializer, skip: (input) => void usage.names.add(serializer.read(input) as string) };
  },
};
