import { ruleOf } from '../families/evolution/compare.ts';
import { type Answer, type DataCheck, OffenderList, type StateStats } from '../families/evolution/evidence.ts';
import type { Evolution } from '../families/evolution/family.ts';
import { sameSnapshot } from '../families/shared/envelope.ts';
import { FormatError } from '../io/errors.ts';
import type { ByteReader } from '../io/reader.ts';
import type {
  DecodeContext,
  RestoreContext,
  TypeSerializer,
  TypeSerializerSnapshot as Snapshot,
} from '../model/snapshot.ts';
import { Undecodable } from '../model/undecodable.ts';
import { rawReason, toJson, type ValueObject } from '../model/value.ts';
import { EntryCodec } from '../savepoint/entry-codec.ts';
import { BOUNDS_PER_ENTRY, type EntryBatch } from '../savepoint/part.ts';
import type { SubtaskStateView } from '../savepoint/savepoint.ts';
import { withoutLost } from './merged-keys.ts';

/** Looks at one entry. `name` gives its key as JSON. If it throws it has counted no offender. */
export type EntryVisitor = (batch: EntryBatch, index: number, name: () => string, subtask: number) => void;

function contextOf(
  decoding: DecodeContext,
  restore: (snapshot: Snapshot, context: RestoreContext) => TypeSerializer,
): RestoreContext {
  const context: RestoreContext = {
    ...decoding,
    nested: (snapshot) => restore(snapshot, context),
    part: (serializer) => serializer,
  };
  return context;
}

/** Steps over an entry's key and then its value. Gives what kept either from being read to its end. */
function stepOver(
  codec: EntryCodec,
  { input, bounds, unsplit }: EntryBatch,
  index: number,
): Undecodable | FormatError | undefined {
  // Of entries that could not be told apart, not even the first can be found.
  if (unsplit !== undefined) return new Undecodable(unsplit);
  let obstacle: Undecodable | FormatError | undefined;
  for (let half = 0; half < 2; half++) {
    const serializer = half === 0 ? codec.keySerializer : codec.valueSerializer;
    if (!serializer) continue;
    input.pos = bounds[index * BOUNDS_PER_ENTRY + 2 * half]!;
    input.end = bounds[index * BOUNDS_PER_ENTRY + 2 * half + 1]!;
    try {
      serializer.skip(input);
      input.expectEnd('the value');
    } catch (error) {
      if (!(error instanceof Undecodable || error instanceof FormatError)) throw error;
      obstacle = error;
    }
  }
  return obstacle;
}

/** Steps over each entry, while each family notes what its values hold. */
export function statsVisitor(
  stats: StateStats,
  { info, schema }: SubtaskStateView,
  decoding: DecodeContext,
  evolutions: readonly Evolution[],
): EntryVisitor {
  const met: OffenderList[] = [];
  const meet = (lists: Map<string, OffenderList>, name: string): void => {
    let list = lists.get(name);
    if (!list) lists.set(name, (list = new OffenderList()));
    if (!met.includes(list)) met.push(list);
  };

  const codec = new EntryCodec(
    info.kind,
    schema,
    contextOf(decoding, (snapshot, context) => {
      const rule = ruleOf(evolutions, snapshot);
      return (
        rule?.watch?.(snapshot, { usage: stats.usage(snapshot), context, decoding, meet }) ??
        snapshot.restoreSerializer(context)
      );
    }),
  );

  return (batch, index, name) => {
    if (met.length > 0) met.length = 0;
    const obstacle = stepOver(codec, batch, index);
    if (obstacle instanceof FormatError) stats.damage ??= obstacle.message;
    if (obstacle) met.push(obstacle instanceof FormatError ? stats.damaged : stats.undecoded);
    if (info.kind === 'map' && !obstacle && batch.input.bytes[batch.bounds[index * BOUNDS_PER_ENTRY + 2]!] === 1)
      met.push(stats.nullMapValues);
    for (const offenders of met) offenders.add(name);
    stats.entries.add(name);
  };
}

/** The entries of one map follow each other, so only that map's keys are held. */
function mergeFinder(
  lost: ReadonlyMap<Snapshot, readonly string[]>,
  found: OffenderList,
  { info, schema }: SubtaskStateView,
  decoding: DecodeContext,
): EntryVisitor {
  const codec = new EntryCodec(info.kind, schema, withoutLost(lost, decoding));
  let map = '';
  let keys = new Set<string>();
  return (batch, index, name, subtask) => {
    const { mapKey = null, ...owner } = codec.key(batch, index);
    if (rawReason([mapKey, owner as ValueObject]) !== undefined) return;
    const id = `${subtask} ${toJson(owner as ValueObject)}`;
    if (id !== map) [map, keys] = [id, new Set()];
    if (keys.has(toJson(mapKey))) found.add(name);
    keys.add(toJson(mapKey));
  };
}

function valueFinder(
  { snapshot: wanted, start }: Extract<DataCheck, { kind: 'values' }>,
  answer: Answer,
  { info, schema }: SubtaskStateView,
  decoding: DecodeContext,
): EntryVisitor {
  const passes = start();
  let isFound = false;
  const context = contextOf(decoding, (snapshot, inner) => {
    const serializer = snapshot.restoreSerializer(inner);
    const skip = (input: ByteReader): void => {
      const { pos } = input;
      isFound ||= passes(input);
      input.pos = pos;
      serializer.skip(input);
    };
    return sameSnapshot(snapshot, wanted) ? { ...serializer, skip } : serializer;
  });
  const codec = new EntryCodec(info.kind, schema, context);
  return (batch, index, name) => {
    isFound = false;
    if (stepOver(codec, batch, index)) answer.isPartial = true;
    if (isFound) answer.offenders.add(name);
  };
}

/** A visitor, and the answer that it fills in. */
export function dataCheckVisitor(
  dataCheck: DataCheck,
  view: SubtaskStateView,
  decoding: DecodeContext,
): readonly [EntryVisitor, Answer] {
  const offenders = new OffenderList();
  if (dataCheck.kind === 'watch') {
    const watcher = dataCheck.start();
    const context = contextOf(decoding, (snapshot, inner) => watcher.restore(snapshot, inner));
    const codec = new EntryCodec(view.info.kind, view.schema, context);
    return [(batch, index) => void stepOver(codec, batch, index), { offenders, watcher }];
  }
  if (dataCheck.kind === 'values') {
    const answer = { offenders };
    return [valueFinder(dataCheck, answer, view, decoding), answer];
  }
  if (dataCheck.kind === 'merge') return [mergeFinder(dataCheck.lost, offenders, view, decoding), { offenders }];
  const snapshotOfClass = (name: string): Snapshot | undefined =>
    dataCheck.subclasses.get(name) ?? decoding.snapshotOfClass?.(name);
  const codec = new EntryCodec(view.info.kind, view.schema, { ...decoding, snapshotOfClass });
  const visit: EntryVisitor = (batch, index, name) => {
    if (stepOver(codec, batch, index) instanceof FormatError) offenders.add(name);
  };
  return [visit, { offenders }];
}
