import { type ByteReader, sameBytes } from '../../io/reader.ts';
import { bytesOf, type ByteWriter } from '../../io/writer.ts';
import {
  type Description,
  type NestedSnapshot,
  type RestoreContext,
  type SnapshotFamily,
  type SnapshotReader,
  type TypeSerializer,
  type TypeSerializerSnapshot,
  type Verdict,
  worstVerdict,
} from '../../model/snapshot.ts';
import { expectVersion, writeVersionedSnapshot } from './envelope.ts';

// Mirrors CompositeTypeSerializerSnapshot and NestedSerializersSnapshotDelegate.
const CURRENT_VERSION = 3;
export const COMPOSITE_MAGIC = 911108;
export const NESTED_MAGIC = 1333245;
export const NESTED_VERSION = 1;

export function readNestedBlock(input: ByteReader, snapshots: SnapshotReader): TypeSerializerSnapshot[] {
  input.expectI32(NESTED_MAGIC, 'the mark before nested snapshots');
  input.expectI32(NESTED_VERSION, 'the version of nested snapshots');
  return input.list(() => snapshots.read(input));
}

export function writeNestedBlock(out: ByteWriter, nested: readonly TypeSerializerSnapshot[]): void {
  out.i32(NESTED_MAGIC);
  out.i32(NESTED_VERSION);
  out.list(nested, (snapshot) => writeVersionedSnapshot(out, snapshot));
}

/** The data that a composite snapshot has beside its nested snapshots. */
export interface OuterCodec<Outer> {
  read(input: ByteReader, outerVersion: number): Outer;
  write(out: ByteWriter, outer: Outer, outerVersion: number): void;
  /** Without it, outer data that differs is incompatible. */
  resolve?(next: Outer, old: Outer): Verdict;
}

/** Outer data that is the name of a class which the restore loads. */
export const OUTER_CLASS: OuterCodec<string> = { read: (input) => input.utf(), write: (out, name) => out.utf(name) };

export interface CompositeDefinition<Outer> {
  readonly className: string;
  /** The newest version of the outer data. */
  readonly outerVersion: number;
  readonly outer?: OuterCodec<Outer>;
  /** A name for each nested snapshot, or for any number of them a function of the index. */
  readonly labels: readonly string[] | ((index: number) => string);
  /** `items` repeat, and are numbered by their place in a value; the one part of a `wrapper` is the value itself. */
  readonly parts?: 'items' | 'wrapper';
  /** Other snapshot classes with the same layout, which this one restores. */
  readonly accepts?: readonly string[];
  describe(nested: readonly Description[], outer: Outer): Partial<Description> & Pick<Description, 'type'>;
  /**
   * If `skip` steps over each nested value with that value's own `skip`, and nothing else records its size, a
   * migration rewrites the nested values in place with no further code. Otherwise set `reencode`.
   */
  serializer(nested: readonly TypeSerializer[], outer: Outer): TypeSerializer;
  readonly reencode?: boolean;
}

export interface CompositeFamily<Outer> extends SnapshotFamily {
  create(nested: readonly TypeSerializerSnapshot[], outer: Outer): CompositeSnapshot<Outer>;
  is(snapshot: TypeSerializerSnapshot): snapshot is CompositeSnapshot<Outer>;
}

export class CompositeSnapshot<Outer = unknown> implements TypeSerializerSnapshot {
  readonly className: string;
  readonly children: readonly NestedSnapshot[];

  constructor(
    readonly definition: CompositeDefinition<Outer>,
    readonly nested: readonly TypeSerializerSnapshot[],
    readonly outer: Outer,
    readonly outerVersion = definition.outerVersion,
    readonly version = CURRENT_VERSION,
  ) {
    const { className, labels } = definition;
    this.className = className;
    this.children = nested.map((snapshot, index) => ({
      label: typeof labels === 'function' ? labels(index) : labels[index]!,
      snapshot,
    }));
  }

  get userClass(): string | undefined {
    return this.definition.outer === (OUTER_CLASS as OuterCodec<unknown>) ? (this.outer as string) : undefined;
  }

  outerBytes(outerVersion = this.definition.outerVersion): Uint8Array {
    return bytesOf((out) => this.definition.outer?.write(out, this.outer, outerVersion));
  }

  writeSnapshot(out: ByteWriter): void {
    if (this.version === CURRENT_VERSION) {
      out.i32(COMPOSITE_MAGIC);
      out.i32(this.outerVersion);
    }
    out.copy(this.outerBytes(this.outerVersion));
    writeNestedBlock(out, this.nested);
  }

  restoreSerializer(context: RestoreContext): TypeSerializer {
    const { parts } = this.definition;
    const nested = this.children.map(({ label, snapshot }) =>
      context.nested(snapshot, parts === 'items' ? undefined : parts === 'wrapper' ? '' : label),
    );
    return this.definition.serializer(nested, this.outer);
  }

  /** Whether `old` is of this family and has as many nested snapshots. */
  matches(old: TypeSerializerSnapshot): old is CompositeSnapshot<Outer> {
    const related = old.className === this.className || this.definition.accepts?.includes(old.className) === true;
    return related && old instanceof CompositeSnapshot && old.nested.length === this.nested.length;
  }

  resolveOuter(old: CompositeSnapshot<Outer>): Verdict {
    const resolved = this.definition.outer?.resolve?.(this.outer, old.outer);
    return resolved ?? (sameBytes(this.outerBytes(), old.outerBytes()) ? 'as-is' : 'incompatible');
  }

  resolveSchemaCompatibility(old: TypeSerializerSnapshot): Verdict {
    if (!this.matches(old)) return 'incompatible';
    const nested = this.nested.map((snapshot, index) => snapshot.resolveSchemaCompatibility(old.nested[index]!));
    return worstVerdict([this.resolveOuter(old), ...nested]);
  }

  describe(): Description {
    const nested = this.nested.map((snapshot) => snapshot.describe());
    return { family: 'built-in', ...this.definition.describe(nested, this.outer) };
  }

  withChildren(children: readonly TypeSerializerSnapshot[]): CompositeSnapshot<Outer> {
    return new CompositeSnapshot(this.definition, children, this.outer, this.outerVersion, this.version);
  }

  withUserClass(name: string): CompositeSnapshot<Outer> {
    return new CompositeSnapshot(this.definition, this.nested, name as Outer, this.outerVersion, this.version);
  }
}

/** Declares a snapshot that is made of nested snapshots, and perhaps some outer data. */
export function defineComposite<Outer = void>(definition: CompositeDefinition<Outer>): CompositeFamily<Outer> {
  const { className, labels } = definition;
  return {
    className,
    create: (nested, outer) => new CompositeSnapshot(definition, nested, outer),
    is: (snapshot): snapshot is CompositeSnapshot<Outer> =>
      snapshot instanceof CompositeSnapshot && snapshot.className === className,
    readSnapshot(input, version, snapshots) {
      expectVersion(input, className, version, 1, CURRENT_VERSION);
      if (version === CURRENT_VERSION) input.expectI32(COMPOSITE_MAGIC, 'the mark of a composite snapshot');
      const outerVersion = version === CURRENT_VERSION ? input.i32() : version;
      expectVersion(
        input,
        className,
        outerVersion,
        0,
        Math.max(definition.outerVersion, version < CURRENT_VERSION ? version : 0),
      );
      const outer = definition.outer?.read(input, outerVersion) as Outer;
      const nested = readNestedBlock(input, snapshots);
      if (typeof labels !== 'function' && nested.length !== labels.length) {
        throw input.error('bad-length', `${className} has ${nested.length} nested snapshots, not ${labels.length}`);
      }
      return new CompositeSnapshot(definition, nested, outer, outerVersion, version);
    },
  };
}
