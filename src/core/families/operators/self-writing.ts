import type { ByteWriter } from '../../io/writer.ts';
import { shortName } from '../../java/type-text.ts';
import { expectVersion } from '../shared/envelope.ts';
import type {
  Description,
  SnapshotFamily,
  TypeSerializer,
  TypeSerializerSnapshot,
  Verdict,
} from '../../model/snapshot.ts';
import { opaqueSerializer } from '../../model/undecodable.ts';

const VERSION = 2;

/** Mirrors GenericTypeSerializerSnapshot: a class that writes its own bytes, and is compared by its name alone. */
class SelfWritingSnapshot implements TypeSerializerSnapshot {
  readonly version = VERSION;
  readonly children = [];

  constructor(
    readonly className: string,
    private readonly contract: string,
    readonly userClass: string,
  ) {}

  writeSnapshot(out: ByteWriter): void {
    out.utf(this.userClass);
  }

  restoreSerializer(): TypeSerializer {
    return opaqueSerializer(`${this.userClass} is a ${this.contract}: only its own code knows what its bytes mean.`);
  }

  resolveSchemaCompatibility(old: TypeSerializerSnapshot): Verdict {
    return old.className === this.className && old.userClass === this.userClass ? 'as-is' : 'incompatible';
  }

  describe(): Description {
    const facts = [
      ['class', this.userClass],
      ['implements', this.contract],
    ] as const;
    return { type: shortName(this.userClass), family: 'custom', facts };
  }

  withUserClass(name: string): SelfWritingSnapshot {
    return new SelfWritingSnapshot(this.className, this.contract, name);
  }
}

export const SELF_WRITING_FAMILIES = ['Value', 'CopyableValue', 'Writable'].map((contract): SnapshotFamily => {
  const className = `org.apache.flink.api.java.typeutils.runtime.${contract}Serializer$${contract}SerializerSnapshot`;
  return {
    className,
    readSnapshot(input, version) {
      expectVersion(input, className, version, VERSION);
      return new SelfWritingSnapshot(className, contract, input.utf());
    },
  };
});
