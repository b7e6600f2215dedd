import { InputError } from '../../io/errors.ts';
import type { ByteReader } from '../../io/reader.ts';
import { shortName } from '../../java/type-text.ts';
import { defineComposite } from '../shared/composite.ts';
import { readEnvelope } from '../shared/envelope.ts';
import { defineSimple } from '../shared/simple.ts';
import {
  type Description,
  type RestoreContext,
  type SnapshotFamily,
  type SnapshotReader,
  type TypeSerializer,
  type TypeSerializerSnapshot,
  VARIABLE_LENGTH,
} from '../../model/snapshot.ts';
import { opaqueSerializer } from '../../model/undecodable.ts';
import type { AdoptingFamily } from '../shared/unknown.ts';
import { toJson, type Value } from '../../model/value.ts';
import { type Body, FreeFormSnapshot, readBody } from './free-form.ts';
import { checkParts, compileParts } from './parts.ts';
import type { LayoutPart, LayoutVersion, SerializerLayout } from '../../plan/serializer-layout.ts';

const NO_SNAPSHOTS: SnapshotReader = {
  read: (input) => {
    throw input.error('bad-value', 'outer data holds no snapshots');
  },
  readFramed: (frame) => NO_SNAPSHOTS.read(frame),
};

function check({ kind, versions }: SerializerLayout, place: string): void {
  versions.forEach(({ version, snapshot, value }, index) => {
    const here = `${place}.versions[${index}]`;
    if (versions.findIndex((other) => other.version === version) < index) {
      throw new InputError(`${here}: an earlier entry is for the same version.`);
    }
    if (kind === 'simple' && (snapshot || versions.length > 1)) {
      throw new InputError(`${here}: a simple snapshot has no data, and no versions of its own.`);
    }
    checkParts(snapshot ?? [], `${here}.snapshot`, kind === 'composite' ? 'outer' : 'snapshot');
    checkParts(value, `${here}.value`, 'value');
  });
}

class DescribedLayout {
  constructor(private readonly layout: SerializerLayout) {}

  family(): SnapshotFamily {
    const { kind } = this.layout;
    return kind === 'simple' ? this.simple() : kind === 'composite' ? this.composite() : this.freeForm();
  }

  private entryFor(version: number): LayoutVersion | undefined {
    const { versions } = this.layout;
    return versions.find((entry) => entry.version === version) ?? versions.find((entry) => entry.version === undefined);
  }

  private readData(input: ByteReader, version: number, snapshots: SnapshotReader): Body<Value> {
    const entry = this.entryFor(version);
    if (!entry || (!entry.snapshot && this.layout.kind === 'free-form')) {
      throw input.error('unsupported', `the plan does not describe version ${version} of ${this.layout.class}`);
    }
    return readBody(input, snapshots, (nested) => {
      const snapshotPart = ({ envelope }: LayoutPart): TypeSerializer => ({
        ...opaqueSerializer('A snapshot is only read.'),
        read: (from) => (envelope ? readEnvelope(from, nested) : nested.read(from)).describe().type,
      });
      return compileParts(entry.snapshot ?? [], snapshotPart).read(input);
    });
  }

  private serializer(
    entry: LayoutVersion,
    nested: readonly TypeSerializer[],
    context?: RestoreContext,
  ): TypeSerializer {
    const nestedPart = ({ index = 0 }: LayoutPart): TypeSerializer =>
      nested[index] ??
      opaqueSerializer(
        `The layout uses the nested serializer ${index}, but ${this.layout.class} has ${nested.length}.`,
      );
    const compiled = compileParts(entry.value, nestedPart, context && ((...part) => context.part(...part)));
    return { ...compiled, length: this.layout.length ?? VARIABLE_LENGTH };
  }

  private description({ value, snapshot }: LayoutVersion, data: Value): Description {
    const columns = value.flatMap(({ name, type }) =>
      name === undefined ? [] : [{ label: name, path: [name], type }],
    );
    return {
      type: this.layout.type ?? shortName(this.layout.class),
      family: 'custom',
      facts: snapshot?.length ? [['data', toJson(data)]] : [],
      ...(columns.length > 0 && { columns }),
    };
  }

  private snapshot(
    entry: LayoutVersion,
    version: number,
    { data, bytes, nested }: Body<Value>,
  ): TypeSerializerSnapshot {
    return new FreeFormSnapshot(this.layout.class, version, bytes, nested, {
      data,
      description: this.description(entry, data),
      serializer: (context) =>
        this.serializer(
          entry,
          nested.map((child) => context.nested(child, '')),
          context,
        ),
      // A layout says nothing of what the serializer's own code accepts.
      resolve: () => 'unknown',
    });
  }

  private simple(): SnapshotFamily {
    const { class: className, versions } = this.layout;
    const plain = defineSimple({ className, type: '', serializer: opaqueSerializer('') });
    return {
      className,
      readSnapshot: (input, version, snapshots) => {
        const body = readBody(input, snapshots, () => void plain.readSnapshot(input, version, snapshots));
        return this.snapshot(versions[0]!, version, { ...body, data: null });
      },
    };
  }

  private composite(): SnapshotFamily {
    return defineComposite<Body<Value> & { readonly entry: LayoutVersion }>({
      className: this.layout.class,
      outerVersion: Math.max(...this.layout.versions.map(({ version }) => version ?? 2 ** 31 - 1)),
      outer: {
        read: (input, version) => ({ ...this.readData(input, version, NO_SNAPSHOTS), entry: this.entryFor(version)! }),
        write: (out, { bytes }) => out.copy(bytes),
      },
      labels: (index) => `nested ${index}`,
      describe: (_, { entry, data }) => this.description(entry, data),
      serializer: (nested, { entry }) => this.serializer(entry, nested),
    });
  }

  private freeForm(): AdoptingFamily {
    return {
      className: this.layout.class,
      readSnapshot: (input, version, snapshots) =>
        this.snapshot(this.entryFor(version)!, version, this.readData(input, version, snapshots)),
      adopt: (unknown) => {
        const { version, body, children } = unknown;
        const entry = this.entryFor(version);
        const nested = children.map(({ snapshot }) => snapshot);
        return entry && !entry.snapshot ? this.snapshot(entry, version, { data: null, bytes: body, nested }) : unknown;
      },
    };
  }
}

/** The families for a plan's `serializers`, to give to a `SnapshotRegistry`. Throws `InputError`. */
export function describedFamilies(layouts: readonly SerializerLayout[]): SnapshotFamily[] {
  return layouts.map((layout, index) => {
    const place = `serializers[${index}]`;
    if (layouts.findIndex((other) => other.class === layout.class) < index) {
      throw new InputError(`${place}: ${layout.class} is described twice.`);
    }
    check(layout, place);
    return new DescribedLayout(layout).family();
  });
}
