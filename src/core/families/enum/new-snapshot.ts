import type { JavaClass } from '../../java/model.ts';
import type { SnapshotRules } from '../evolution/snapshot-maker.ts';
import { bareClass } from '../evolution/stored-types.ts';
import { EnumSnapshot } from './snapshot.ts';

export const ENUM_SNAPSHOTS: SnapshotRules = {
  create: (info) => (info.kind === 'enum' ? new EnumSnapshot(info.typeClass, info.constants) : undefined),
  classesOf(snapshots) {
    const classes = new Map<string, JavaClass>();
    for (const snapshot of snapshots) {
      if (!(snapshot instanceof EnumSnapshot)) continue;
      const constants = [...new Set([...(classes.get(snapshot.userClass)?.constants ?? []), ...snapshot.constants])];
      classes.set(snapshot.userClass, { ...bareClass(snapshot.userClass), kind: 'enum', methods: [], constants });
    }
    return [...classes.values()];
  },
};
