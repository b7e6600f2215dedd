import { FormatError } from '../io/errors.ts';
import type { ByteReader } from '../io/reader.ts';
import { EntryCodec } from '../savepoint/entry-codec.ts';
import { BOUNDS_PER_ENTRY, type EntryBatch } from '../savepoint/part.ts';
import type { SubtaskStateView } from '../savepoint/savepoint.ts';
import { sameSnapshot } from '../families/shared/envelope.ts';
import { EnumSnapshot } from '../families/enum/snapshot.ts';
import { FieldSkipper } from '../families/basic/field-skipper.ts';
import type { WatchedDecodeContext } from '../families/kryo/serializer.ts';
import { KryoSnapshot } from '../families/kryo/snapshot.ts';
import { PojoSnapshot } from '../families/pojo/snapshot.ts';
import { missingSubclassReason, POJO_FLAG, readSubclassName } from '../families/pojo/values.ts';
import {
  type DecodeContext,
  type RestoreContext,
  restoreSerializer,
  type TypeSerializerSnapshot as Snapshot,
  type TypeSerializer,
} from '../model/snapshot.ts';
import { opaqueSerializer, Undecodable } from '../model/undecodable.ts';
import { rawReason, toJson, type ValueObject } from '../model/value.ts';
import { KryoValueCheck } from '../families/kryo/kryo-value-check.ts';
import { type Answer, OffenderList, type DataCheck, type StateStats } from './scan-cache.ts';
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

/** Counts values, nulls and subclasses at each place of the type, without building any value but Kryo's. */
export function statsVisitor(
  stats: StateStats,
  { info, schema }: SubtaskStateView,
  decoding: DecodeContext,
): EntryVisitor {
  const met: OffenderList[] = [];
  const meet = (lists: Map<string, OffenderList>, name: string): void => {
    let list = lists.get(name);
    if (!list) lists.set(name, (list = new OffenderList()));
    if (!met.includes(list)) met.push(list);
  };

  function pojoSkip(pojo: PojoSnapshot, context: RestoreContext): TypeSerializer['skip'] {
    const usage = stats.usage(pojo);
    const skipper = new FieldSkipper(pojo.fields.map(({ snapshot }) => context.nested(snapshot)));
    const starts = new Int32Array(pojo.fields.length);
    const noteNulls = ({ bytes }: ByteReader, count: number): void => {
      for (let at = 0; at < count; at++) if (bytes[starts[at]!] === 1) meet(usage.nulls, pojo.fields[at]!.name);
    };
    const subclasses = new Map<string, TypeSerializer>();
    const skipSubclass = (input: ByteReader, name: string): void => {
      meet(usage.subclasses, name);
      if (!subclasses.has(name)) {
        const stored =
          pojo.subclasses.find((known) => known.name === name)?.snapshot ?? decoding.snapshotOfClass?.(name);
        subclasses.set(name, stored ? context.nested(stored) : opaqueSerializer(missingSubclassReason(name)));
      }
      input.nested(() => subclasses.get(name)!.skip(input));
    };
    return (input) => {
      const flag = input.u8();
      if (flag === POJO_FLAG.null) return;
      if (flag !== POJO_FLAG.exact) return skipSubclass(input, readSubclassName(input, flag, pojo));
      usage.values++;
      try {
        skipper.skip(input, starts);
      } catch (error) {
        noteNulls(input, skipper.failed);
        throw error;
      }
      noteNulls(input, starts.length);
    };
  }

  const codec = new EntryCodec(
    info.kind,
    schema,
    contextOf(decoding, (snapshot, context) => {
      if (snapshot instanceof PojoSnapshot)
        return { ...restoreSerializer(snapshot, decoding), skip: pojoSkip(snapshot, context) };
      if (snapshot instanceof EnumSnapshot) {
        const [serializer, { constants }] = [snapshot.restoreSerializer(), stats.usage(snapshot)];
        return { ...serializer, skip: (input) => void constants.add(serializer.read(input) as string) };
      }
      if (!(snapshot instanceof KryoSnapshot)) return snapshot.restoreSerializer(context);
      const usage = stats.usage(snapshot);
      const watching: WatchedDecodeContext = {
        ...decoding,
        onKryoValue(_type, { met: classes }) {
          for (const name of classes) usage.kryoClasses.add(name);
        },
      };
      const watched = restoreSerializer(snapshot, watching);
      const skip = (input: ByteReader): void => {
        usage.values++;
        watched.read(input);
      };
      return { ...watched, skip };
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

/** Kryo reports to a census when it reads a value, and not when it skips one. */
function kryoValueVisitor(
  valueCheck: KryoValueCheck,
  { info, schema }: SubtaskStateView,
  decoding: DecodeContext,
): EntryVisitor {
  const context = contextOf(valueCheck.watch(decoding), (snapshot, inner) => {
    const serializer = snapshot.restoreSerializer(inner);
    return snapshot instanceof KryoSnapshot
      ? { ...serializer, skip: (input) => void serializer.read(input) }
      : serializer;
  });
  const codec = new EntryCodec(info.kind, schema, context);
  return (batch, index) => void stepOver(codec, batch, index);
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

/** An inspector, and the answer that it fills in. */
export function dataCheckVisitor(
  dataCheck: DataCheck,
  view: SubtaskStateView,
  decoding: DecodeContext,
): readonly [EntryVisitor, Answer] {
  const offenders = new OffenderList();
  if (dataCheck.kind === 'kryo') {
    const valueCheck = new KryoValueCheck(dataCheck.newClasses, dataCheck.toMajor);
    return [kryoValueVisitor(valueCheck, view, decoding), { offenders, valueCheck }];
  }
  if (dataCheck.kind === 'values') {
    const answer = { offenders };
    return [valueFinder(dataCheck, answer, view, decoding), answer];
  }
  if (dataCheck.kind === 'merge') return [mergeFinder(dataCheck.lost, offenders, view, decoding), { offenders }];
  const snapshotOfClass = (name: string): Snapshot | undefined =>
    dataCheck.subclasses.get(name) ?? decoding.snapshotOfClass?.(name);
  const codec = new EntryCodec(view.info.kind, view.schema, { ...decoding, snapshotOfClass });
  const inspect: EntryVisitor = (batch, index, name) => {
    if (stepOver(codec, batch, index) instanceof FormatError) offenders.add(name);
  };
  return [inspect, { offenders }];
}
