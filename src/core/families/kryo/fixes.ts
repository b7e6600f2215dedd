import { InputError } from '../../io/errors.ts';
import { shortName } from '../../java/type-text.ts';
import type { Fix } from '../../plan/finding.ts';
import { EnumSnapshot } from '../enum/snapshot.ts';
import type { CompareContext, Place } from '../evolution/compare-context.ts';
import { SnapshotMaker } from '../evolution/snapshot-maker.ts';
import { BASIC_TYPES } from '../extraction/platform.ts';
import { reflect } from '../extraction/types.ts';
import { PojoSnapshot } from '../pojo/snapshot.ts';
import type { Findings } from './kryo-value-check.ts';
import type { KryoSnapshot } from './snapshot.ts';
import { undecidedMends } from './transcode.ts';

const EXPORT: Fix = { label: 'Export it, which rewrites it', patch: {} };

/**
 * What an export asks for before it rewrites a type that stays under Kryo. The export's own code is asked, so nothing is
 * offered that it does without, or would refuse all the same.
 */
export function rewriteFixes({ job, restore, evidence }: CompareContext, old: KryoSnapshot, place: Place): Fix[] {
  const { transcoding: context, log } = restore.dryRun(EXPORT, place.declared);
  try {
    const maker = new SnapshotMaker(job.loader);
    context.compile(
      old,
      place.declared && job.complete ? maker.ofType(reflect(place.declared), old) : maker.newSnapshot(old),
    );
    const asked = undecidedMends(old, evidence.usage(old)?.names ?? [], context);
    if (!asked) return [];
    if (asked.length > 0) return asked;
  } catch (error) {
    // The export tells of a wrong plan.
    if (error instanceof InputError) return [];
    throw error;
  }
  if (log.blockers.length > 0) return log.blockers.flatMap(({ mends }) => mends);
  return job.loader.changesMajor ? [EXPORT] : [];
}

/** The type that a collection's values suggest, if each of its arguments is of one class that Flink serializes itself. */
function suggestedType({ job }: CompareContext, old: KryoSnapshot, { elements }: Findings): string | undefined {
  const argumentOf = (classes: ReadonlySet<string>): string | undefined => {
    const [stored, another] = classes;
    if (stored === undefined || another !== undefined) return undefined;
    if (BASIC_TYPES.has(stored)) return stored.replace(/^java\.lang\./, '');
    const name = job.loader.rename(stored);
    const snapshot = job.snapshotOfClass(name);
    return snapshot instanceof PojoSnapshot || snapshot instanceof EnumSnapshot ? name : undefined;
  };
  const names = elements.map(argumentOf);
  return names.length === 0 || names.includes(undefined)
    ? undefined
    : `${shortName(old.userClass)}<${names.join(', ')}>`;
}

/** For a state that is a collection under Kryo. Only its type tells an export which serializer Flink 2 gives it. */
export function declarationFixes(
  context: CompareContext,
  old: KryoSnapshot,
  { convert }: Place,
  seen: Findings | undefined,
): Fix[] {
  const rule = convert[0]!.patch.states![0]!;
  const type = seen && suggestedType(context, old, seen);
  return [
    ...(type === undefined ? [] : [{ label: `Convert it to ${type}`, patch: { states: [{ ...rule, type }] } }]),
    { label: 'Give its type', patch: { states: [rule] }, asks: 'type' },
  ];
}
