import type { TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import type { Evolution } from '../evolution/family.ts';
import { JAVA } from './java.ts';

export const OPERATORS_EVOLUTION: Evolution = {
  compare: {
    owns: (snapshot): snapshot is Snapshot => snapshot.className === JAVA.className,
    // A wrapper describes itself as what it holds.
    whyOpaque: ({ job }, old) =>
      old.describe().family === 'java' && job.classes.names().length > 0
        ? 'It is stored by Java serialization, whose classes are not compared with the new ones.'
        : undefined,
  },
};
