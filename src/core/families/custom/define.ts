import { CancelledError, ExplorerError, InputError, ValueError } from '../../io/errors.ts';
import type { ByteReader } from '../../io/reader.ts';
import { bytesOf, type ByteWriter } from '../../io/writer.ts';
import { shortName } from '../../java/type-text.ts';
import {
  type SnapshotFamily,
  type SnapshotReader,
  type TypeSerializer,
  type TypeSerializerSnapshot,
  VARIABLE_LENGTH,
  type Verdict,
} from '../../model/snapshot.ts';
import { Undecodable } from '../../model/undecodable.ts';
import type { Value } from '../../model/value.ts';
import { defineComposite } from '../shared/composite.ts';
import { expectVersion } from '../shared/envelope.ts';
import { type Body, FreeFormSnapshot, readBody } from './free-form.ts';

// The three ways in which a plugin defines a snapshot. This is public: members may be added, never changed.

/** Mirrors a TypeSerializer's `deserialize` and `serialize`. `Item` is a value as `dump` prints it. */
export interface Codec<Item = Value> {
  read(input: ByteReader): Item;
  write(out: ByteWriter, value: Item): void;
  /** What `getLength()` gives, unless that is -1. It matters in keys. */
  readonly length?: number;
}

interface Common {
  /** The binary name of the snapshot class. */
  readonly className: string;
  /** What to call its values. */
  readonly type?: string;
}

/** The new job has this snapshot wherever one of an older class is stored, and migrates from it. */
export interface Replacement<Item> {
  /** The older snapshot class, which must be readable too. */
  readonly className: string;
  migrate(stored: Value): Item;
}

export interface SimpleOptions<Item> extends Common, Codec<Item> {
  readonly replaces?: Replacement<Item>;
}

/** A snapshot's own data, and how it evolves. */
export interface SnapshotData<Data> {
  /** The version that `write` writes. Later ones are carried as unknown snapshots. */
  readonly version: number;
  read(input: ByteReader, version: number, nested: SnapshotReader): Data;
  write(out: ByteWriter, data: Data): void;
  /** What the new job has in the place of the stored data. Without it, the same. */
  next?(stored: Data): Data;
  /** Without it, data that differs is incompatible. */
  resolve?(next: Data, stored: Data): Verdict;
}

export interface CompositeOptions<Outer, Item> extends Common {
  /** A name for each nested serializer. */
  readonly nested: readonly string[];
  /** Without it, there is no outer data and any outer version is read. */
  readonly outer?: Omit<SnapshotData<Outer>, 'read'> & { read(input: ByteReader, version: number): Outer };
  serializer(nested: readonly Codec[], outer: Outer): Codec<Item>;
}

export interface FreeFormOptions<Data, Item> extends Common {
  readonly snapshot: SnapshotData<Data>;
  /** `nested` are the serializers of the snapshots that `snapshot.read` read, in that order. */
  serializer(data: Data, nested: readonly Codec[]): Codec<Item>;
  readonly replaces?: Replacement<Item> & { readonly data: Data };
}

const SIMPLE_VERSION = 3;
const ANY_VERSION = 2 ** 31 - 1;

/** Runs a plugin's code. Its own mistakes become errors that name it, and not internal ones. */
function guarded<Result>(className: string, Failure: new (message: string) => Error, run: () => Result): Result {
  try {
    return run();
  } catch (error) {
    const isOurs = error instanceof ExplorerError || error instanceof CancelledError;
    if (isOurs || !(error instanceof Error)) throw error;
    throw new Failure(`The plugin for ${className} failed: ${error.message}`);
  }
}

function isValue(value: unknown): value is Value {
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value !== 'object') return ['boolean', 'bigint', 'string'].includes(typeof value);
  if (value === null) return true;
  if (Array.isArray(value)) return Array.from(value).every(isValue);
  return [Object.prototype, null].includes(Object.getPrototypeOf(value)) && Object.values(value).every(isValue);
}

function serializerOf<Item>(className: string, make: () => Codec<Item>): TypeSerializer {
  const codec = guarded(className, InputError, make);
  const read = (input: ByteReader): Value =>
    guarded(className, Undecodable, () => {
      const value = codec.read(input);
      if (!isValue(value)) throw new TypeError('read gave something that is neither JSON nor a bigint.');
      return value;
    });
  return {
    length: codec.length ?? VARIABLE_LENGTH,
    read,
    skip: (input) => void read(input),
    write: (out, value) => guarded(className, ValueError, () => codec.write(out, value as Item)),
  };
}

/** A snapshot that implements TypeSerializerSnapshot itself. */
export function freeFormSnapshot<Data, Item = Value>(options: FreeFormOptions<Data, Item>): CustomFamily {
  const { className, type = shortName(className), snapshot, replaces } = options;
  const isOwn = (other: TypeSerializerSnapshot): other is FreeFormSnapshot =>
    other instanceof FreeFormSnapshot && other.className === className;
  const isReplaced = (other: TypeSerializerSnapshot): boolean => other.className === replaces?.className;

  const create = (version: number, { data, bytes, nested }: Body<Data>): FreeFormSnapshot =>
    new FreeFormSnapshot(className, version, bytes, nested, {
      data,
      description: { type },
      serializer(context) {
        const codecs = nested.map((child) => context.nested(child));
        return serializerOf(className, () => options.serializer(data, codecs));
      },
      resolve(old) {
        if (!isOwn(old)) return isReplaced(old) ? 'after-migration' : 'incompatible';
        return (
          guarded(className, InputError, () => snapshot.resolve?.(data, old.behaviour.data as Data)) ?? 'incompatible'
        );
      },
      migration: (old) =>
        isReplaced(old)
          ? (value) => guarded(className, ValueError, () => replaces!.migrate(value) as Value)
          : undefined,
    });
  const current = (data: Data, nested: readonly TypeSerializerSnapshot[]): FreeFormSnapshot =>
    create(snapshot.version, { data, nested, bytes: bytesOf((out) => snapshot.write(out, data)) });

  return {
    className,
    readSnapshot(input, version, snapshots) {
      expectVersion(input, className, version, 0, snapshot.version);
      const read = (nested: SnapshotReader): Data =>
        guarded(className, InputError, () => snapshot.read(input, version, nested));
      return create(version, readBody(input, snapshots, read));
    },
    newSnapshotOf: (old) =>
      guarded(className, InputError, () => {
        if (isReplaced(old)) return current(replaces!.data, []);
        if (!isOwn(old) || !snapshot.next) return undefined;
        return current(
          snapshot.next(old.behaviour.data as Data),
          old.children.map((child) => child.snapshot),
        );
      }),
  };
}

/** A snapshot that extends SimpleTypeSerializerSnapshot. */
export function simpleSnapshot<Item = Value>(options: SimpleOptions<Item>): CustomFamily {
  return freeFormSnapshot<null, Item>({
    ...options,
    snapshot: {
      version: SIMPLE_VERSION,
      read(input, version) {
        if (version < SIMPLE_VERSION) input.utf();
        return null;
      },
      write: () => {},
      resolve: () => 'as-is',
    },
    serializer: () => options,
    replaces: options.replaces && { ...options.replaces, data: null },
  });
}

/** A snapshot that extends CompositeTypeSerializerSnapshot. What it nests evolves as it would anywhere else. */
export function compositeSnapshot<Outer = void, Item = Value>(options: CompositeOptions<Outer, Item>): CustomFamily {
  const { className, type = shortName(className), outer } = options;
  const run = <Result>(code: () => Result): Result => guarded(className, InputError, code);
  // Outer data keeps its bytes, because `outer.write` knows only the current version.
  const family = defineComposite<Pick<Body<Outer>, 'data' | 'bytes'>>({
    className,
    outerVersion: outer?.version ?? ANY_VERSION,
    outer: {
      read(input, version) {
        const start = input.pos;
        return { data: run(() => outer?.read(input, version)) as Outer, bytes: input.bytes.slice(start, input.pos) };
      },
      write: (out, { bytes }) => out.copy(bytes),
      ...(outer?.resolve && { resolve: (next, stored) => run(() => outer.resolve!(next.data, stored.data)) }),
    },
    labels: options.nested,
    reencode: true,
    describe: (nested) => ({ family: 'custom', type: `${type}<${nested.map((part) => part.type).join(', ')}>` }),
    serializer: (nested, { data }) => serializerOf(className, () => options.serializer(nested, data)),
  });
  return {
    className,
    readSnapshot: (input, version, snapshots) => family.readSnapshot(input, version, snapshots),
    newSnapshotOf(old) {
      if (!family.is(old) || !outer?.next) return undefined;
      const data = run(() => outer.next!(old.outer.data));
      return family.create(old.nested, { data, bytes: run(() => bytesOf((out) => outer.write(out, data))) });
    },
  };
}

/** A family from a plugin, which may know what the new job has in the place of a stored snapshot. */
export interface CustomFamily extends SnapshotFamily {
  newSnapshotOf?(old: TypeSerializerSnapshot): TypeSerializerSnapshot | undefined;
}
