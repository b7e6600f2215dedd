import type { ByteWriter } from '../../io/writer.ts';
import { shortName } from '../../java/type-text.ts';
import { expectVersion } from '../shared/envelope.ts';
import { fixedSize } from '../shared/simple.ts';
import {
  type Description,
  type SnapshotFamily,
  typed,
  type TypeSerializer,
  type TypeSerializerSnapshot,
  type Verdict,
} from '../../model/snapshot.ts';
import { misfit } from '../../model/value.ts';

const VERSION = 3;

type Constant = readonly [name: string, id: number];

/** A value is the id of a constant. */
class EnumerationSnapshot implements TypeSerializerSnapshot {
  readonly version = VERSION;
  readonly children = [];
  private readonly names: ReadonlyMap<number, string>;

  constructor(
    readonly className: string,
    readonly userClass: string,
    private readonly constants: readonly Constant[],
  ) {
    this.names = new Map(constants.map(([name, id]) => [id, name]));
  }

  writeSnapshot(out: ByteWriter): void {
    out.utf(this.userClass);
    out.list(this.constants, ([name, id]) => {
      out.utf(name);
      out.i32(id);
    });
  }

  restoreSerializer(): TypeSerializer {
    const ids = new Map<unknown, number>(this.constants);
    const serializer = fixedSize(
      4,
      (input) => {
        const id = input.i32();
        const name = this.names.get(id);
        if (name === undefined) throw input.error('bad-value', `${this.userClass} has no id ${id}`, input.pos - 4);
        return name;
      },
      (out, value) => {
        if (!ids.has(value)) throw misfit(value, `a value of ${this.userClass}`);
        out.i32(ids.get(value)!);
      },
    );
    return typed({ kind: 'enum', name: this.userClass, constants: [...this.names.values()] }, serializer);
  }

  /** Flink 1.20 looks each stored id up as a place in the new list, which is sound only for ids that count from 0. */
  resolveSchemaCompatibility(old: TypeSerializerSnapshot): Verdict {
    if (!(old instanceof EnumerationSnapshot) || old.className !== this.className || old.userClass !== this.userClass)
      return 'incompatible';
    const byId = old.constants.every(([name, id]) => this.names.get(id) === name);
    const byPlace = old.constants.every(([name, id]) => this.constants[id]?.[0] === name);
    return byId !== byPlace ? 'unknown' : byId ? 'as-is' : 'incompatible';
  }

  describe(): Description {
    return {
      type: shortName(this.userClass.replace(/\$$/, '')),
      family: 'built-in',
      facts: [
        ['class', this.userClass],
        ['values', this.constants.map(([name, id]) => `${name} = ${id}`).join(', ')],
      ],
    };
  }

  withUserClass(name: string): EnumerationSnapshot {
    return new EnumerationSnapshot(this.className, name, this.constants);
  }
}

export function scalaEnumeration(className: string): SnapshotFamily {
  return {
    className,
    readSnapshot(input, version) {
      expectVersion(input, className, version, VERSION);
      return new EnumerationSnapshot(
        className,
        input.utf(),
        input.list(() => [input.utf(), input.i32()] as const),
      );
    },
  };
}
