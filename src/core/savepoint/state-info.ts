import { ARRAY_LIST, LIST, MAP } from '../families/basic/collections.ts';
import { TIMER } from '../families/basic/timer.ts';
import { TtlAwareSnapshot } from '../families/basic/ttl.ts';
import { readEnvelope, writeEnvelope } from '../families/shared/envelope.ts';
import type { ByteReader } from '../io/reader.ts';
import type { ByteWriter } from '../io/writer.ts';
import type { SnapshotReader, TypeSerializerSnapshot } from '../model/snapshot.ts';
import type { SchemaSlot, StateKind, StateSchema } from '../model/state-schema.ts';

export const BACKEND_TYPE = { keyValue: 0, operator: 1, broadcast: 2, timerQueue: 3, asyncKeyValue: 4 } as const;

export const ROLE = {
  value: 'VALUE_SERIALIZER',
  namespace: 'NAMESPACE_SERIALIZER',
  key: 'KEY_SERIALIZER',
  userKey: 'USER_KEY_SERIALIZER',
} as const;

// A folding state is restored as an aggregating one, and states from before kinds were stored held one value.
const KEYED_KINDS = new Map<string | undefined, StateKind>([
  ['VALUE', 'value'],
  ['UNKNOWN', 'value'],
  ['LIST', 'list'],
  ['MAP', 'map'],
  ['REDUCING', 'reducing'],
  ['AGGREGATING', 'aggregating'],
  ['FOLDING', 'aggregating'],
]);

/** One state, as a header declares it. */
export interface StateInfo {
  readonly name: string;
  readonly kind: StateKind;
  readonly backendType: number;
  readonly options: ReadonlyMap<string, string>;
  /** By role. */
  readonly serializers: ReadonlyMap<string, TypeSerializerSnapshot>;
}

function kindOf(backendType: number, options: ReadonlyMap<string, string>): StateKind | undefined {
  switch (backendType) {
    case BACKEND_TYPE.keyValue:
    case BACKEND_TYPE.asyncKeyValue:
      return KEYED_KINDS.get(options.get('KEYED_STATE_TYPE'));
    case BACKEND_TYPE.operator:
      return options.get('OPERATOR_STATE_DISTRIBUTION_MODE') === 'SPLIT_DISTRIBUTE' ? 'operator-list' : 'union';
    case BACKEND_TYPE.broadcast:
      return 'broadcast';
    case BACKEND_TYPE.timerQueue:
      return 'timer';
    default:
      return undefined;
  }
}

export function readStateInfo(input: ByteReader, snapshots: SnapshotReader): StateInfo {
  const start = input.pos;
  const [name, backendType] = [input.utf(), input.i32()];
  const options = new Map(input.list(() => [input.utf(), input.utf()] as const));
  const kind = kindOf(backendType, options);
  if (!kind) throw input.error('bad-value', `the state ${name} is of no known kind`, start);
  const serializers = new Map(input.list(() => [input.utf(), readEnvelope(input, snapshots)] as const));
  if (!serializers.has(ROLE.value))
    throw input.error('bad-value', `the state ${name} has no serializer for its values`, start);
  return { name, kind, backendType, options, serializers };
}

export function writeStateInfo(out: ByteWriter, info: StateInfo): void {
  out.utf(info.name);
  out.i32(info.backendType);
  out.list([...info.options], (option) => option.forEach((text) => out.utf(text)));
  out.list([...info.serializers], ([role, snapshot]) => {
    out.utf(role);
    writeEnvelope(out, snapshot);
  });
}

function storedValue(info: StateInfo): TypeSerializerSnapshot {
  const snapshot = info.serializers.get(ROLE.value)!;
  return snapshot instanceof TtlAwareSnapshot ? snapshot.inner : snapshot;
}

/** The slots that the children of the value role's snapshot fill, where that snapshot only groups them. */
function groupedSlots(info: StateInfo): readonly SchemaSlot[] | undefined {
  const stored = storedValue(info);
  if (info.kind === 'timer') return TIMER.is(stored) ? ['key', 'namespace'] : undefined;
  if (info.backendType !== BACKEND_TYPE.keyValue) return undefined;
  if (info.kind === 'list' && (LIST.is(stored) || ARRAY_LIST.is(stored))) return ['value'];
  return info.kind === 'map' && MAP.is(stored) ? ['mapKey', 'value'] : undefined;
}

const mapKeyRole = (info: StateInfo): string => (info.kind === 'broadcast' ? ROLE.key : ROLE.userKey);

/** `key` is the key of the header that declares the state. */
export function schemaOf(info: StateInfo, key: TypeSerializerSnapshot | undefined): StateSchema {
  const stored = storedValue(info);
  const grouped = groupedSlots(info)?.map((slot, index) => [slot, stored.children[index]!.snapshot] as const);
  return {
    key,
    namespace: info.serializers.get(ROLE.namespace),
    mapKey: info.serializers.get(mapKeyRole(info)),
    ...(grouped ? Object.fromEntries(grouped) : { value: stored }),
  };
}

/** The same state, declared with other types. */
export function withSchema(info: StateInfo, schema: StateSchema): StateInfo {
  const original = info.serializers.get(ROLE.value)!;
  const slots = groupedSlots(info);
  const value = slots ? storedValue(info).withChildren!(slots.map((slot) => schema[slot]!)) : schema.value!;
  const replaced = new Map([
    [ROLE.value, original instanceof TtlAwareSnapshot ? original.withChildren([value]) : value],
    [ROLE.namespace, schema.namespace],
    [mapKeyRole(info), schema.mapKey],
  ]);
  return {
    ...info,
    serializers: new Map([...info.serializers].map(([role, snapshot]) => [role, replaced.get(role) ?? snapshot])),
  };
}
