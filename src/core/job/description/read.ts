import * as v from 'valibot';
import type { SnapshotRegistry } from '../../families/shared/registry.ts';
import { ExplorerError, InputError } from '../../io/errors.ts';
import { ByteReader } from '../../io/reader.ts';
import { fromBase64 } from '../../io/text.ts';
import { parseFlinkVersion } from '../../model/flink-version.ts';
import { type Fact, type Gap, known, unknown } from '../../model/job-declaration.ts';
import type { DescribedOperator, DescribedState, JobDescription } from '../../model/job-description.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import { isKeyed, SCHEMA_SLOTS, type StateSchema } from '../../model/state-schema.ts';
import { isObject } from '../../model/value.ts';
import { parseJson } from '../../plan/text.ts';
import {
  checksumOf,
  DESCRIPTION_VERSION,
  DescriptionSchema,
  FORMAT,
  labelsOf,
  type StoredDescription,
  type StoredGap,
  type StoredOperator,
  type StoredSlots,
  type StoredState,
} from './format.ts';

type Lookup<T> = (name: string) => T;

const gapOf = ({ reason, in: className, needs }: StoredGap): Gap => ({
  reason,
  at: className === undefined ? undefined : { className },
  needs,
});

function factOf<T>(value: T | null | undefined, gap: StoredGap = { reason: 'its description does not say' }): Fact<T> {
  return value === null || value === undefined ? unknown(gapOf(gap)) : known(value);
}

function lookup<T>(what: string, entries: Iterable<readonly [string, T]>): Lookup<T> {
  const byName = new Map(entries);
  return (name) => {
    if (!byName.has(name)) throw new InputError(`It names the ${what} ${name}, which it does not have.`);
    return byName.get(name)!;
  };
}

function stateOf(stored: StoredState, typeOf: Lookup<Snapshot>): DescribedState {
  const { name, kind, javaType, ttlMillis, lazy, asynchronous, inOtherSubtasks } = stored;
  const schemaOf = (slots: StoredSlots): StateSchema => {
    if ((slots.value === undefined && kind !== 'timer') || (slots.key === undefined) === isKeyed(kind))
      throw new InputError(`The types of the state ${name} do not fit its kind.`);
    return Object.fromEntries(
      SCHEMA_SLOTS.flatMap((slot) => (slots[slot] === undefined ? [] : [[slot, typeOf(slots[slot])]])),
    );
  };
  return {
    name,
    kind,
    schema: stored.unknown ? unknown(gapOf(stored.unknown)) : known(schemaOf(stored)),
    otherSchemas: inOtherSubtasks?.map(schemaOf),
    javaType,
    ttlMillis: ttlMillis === undefined ? undefined : known(BigInt(ttlMillis)),
    isLazy: lazy,
    isAsynchronous: asynchronous,
  };
}

function operatorOf(stored: StoredOperator, typeOf: Lookup<Snapshot>, placeOf: Lookup<number>): DescribedOperator {
  const { id, uid, name, uidHash, parallelism, maxParallelism, setsMaxParallelism, key, unknown: why = {} } = stored;
  return {
    id: factOf(id, why.id),
    uid: uid ?? undefined,
    name: name ?? undefined,
    className: stored.class,
    windows: stored.windows,
    uidHash,
    inputs: stored.inputs?.map(placeOf),
    parallelism: factOf(parallelism, why.parallelism),
    maxParallelism:
      setsMaxParallelism === false
        ? known(null)
        : factOf(setsMaxParallelism ? maxParallelism : null, why.maxParallelism),
    storedMaxParallelism: maxParallelism ?? undefined,
    key: key
      ? {
          type: factOf(key.type === null ? null : typeOf(key.type), why.key),
          selectors: key.selectors.map((one) => (typeof one === 'string' ? known(one) : unknown(gapOf(one)))),
        }
      : null,
    keyHashes: (key?.hashes ?? why.hashes) && factOf(key?.hashes, why.hashes),
    alsoHolds: stored.alsoHolds,
    states: stored.states.map((state) => stateOf(state, typeOf)),
    gaps: why.states?.map(gapOf) ?? [],
  };
}

function descriptionOf(stored: StoredDescription, registry: SnapshotRegistry): JobDescription {
  const snapshots = Object.entries(stored.types).map(([name, { snapshot }]) => {
    const bytes = new ByteReader(fromBase64(snapshot), { file: `The snapshot of ${name}`, offset: 0 });
    return [name, registry.readFramed(bytes)] as const;
  });
  const typeOf = lookup('type', snapshots);
  const placeOf = lookup(
    'operator',
    labelsOf(stored.operators).map((label, place) => [label, place] as const),
  );
  return {
    flink: parseFlinkVersion(stored.flink),
    mainClass: stored.mainClass,
    operators: stored.operators.map((operator) => operatorOf(operator, typeOf, placeOf)),
    gaps: stored.unknown?.map(gapOf) ?? [],
    seen: stored.seen && new Map(Object.entries(stored.seen)),
    classes: stored.classes && new Map(Object.entries(stored.classes)),
  };
}

/** `file` is what messages call it. */
export function parseDescription(text: string, file: string, registry: SnapshotRegistry): JobDescription {
  // A shell empties the file before the command that is to fill it fails.
  if (text.trim() === '') throw new InputError(`${file} is empty. Describe the job again.`);
  const json = parseJson(text, file, Number);
  if (!isObject(json) || json.format !== FORMAT)
    throw new InputError(`${file} is JSON, but not a description of a job. The command describe prints one.`);
  if (typeof json.version === 'number' && json.version > DESCRIPTION_VERSION)
    throw new InputError(
      `${file} is a description of version ${json.version}, which only a newer savepoint-explorer reads.`,
    );
  if (json.checksum !== checksumOf(json))
    throw new InputError(
      `${file} was edited or merged after describe printed it: its checksum does not fit. Describe the job again.`,
    );
  const { success, output, issues } = v.safeParse(DescriptionSchema, json, { abortEarly: true });
  if (!success) throw new InputError(`${file} is damaged at ${v.getDotPath(issues[0])}. Describe the job again.`);
  try {
    return descriptionOf(output, registry);
  } catch (error) {
    if (!(error instanceof ExplorerError)) throw error;
    throw new InputError(`${file} is damaged. ${error.message}`);
  }
}
