import type { SnapshotRules } from '../evolution/snapshot-maker.ts';
import type { CustomFamily } from './define.ts';

export const CUSTOM_SNAPSHOTS: SnapshotRules = {
  replace(old, { input: { plugins } }) {
    const families: readonly CustomFamily[] = plugins ?? [];
    const newSnapshots = families.flatMap((family) => family.newSnapshotOf?.(old) ?? []);
    return newSnapshots.find(({ className }) => className !== old.className) ?? newSnapshots[0];
  },
};
