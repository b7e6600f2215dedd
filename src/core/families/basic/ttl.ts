import type { ByteWriter } from '../../io/writer.ts';
import { type CompositeDefinition, type CompositeFamily, defineComposite } from '../shared/composite.ts';
import { TYPES } from '../../model/data-type.ts';
import { expectVersion, writeVersionedSnapshot } from '../shared/envelope.ts';
import { columnsUnder, record, wrapping } from '../shared/layouts.ts';
import { LONG } from './primitives.ts';
import {
  type Description,
  type NestedSnapshot,
  type RestoreContext,
  type SnapshotFamily,
  typed,
  type TypeSerializer,
  type TypeSerializerSnapshot,
  type Verdict,
  worstVerdict,
} from '../../model/snapshot.ts';

const TTL_SHAPE: Omit<CompositeDefinition<void>, 'className'> = {
  outerVersion: 2,
  labels: ['lastAccess', 'value'],
  describe: ([, item]) => ({
    type: `TTL<${item!.type}>`,
    columns: [...columnsUnder(['value'], 'value', item!), { label: 'lastAccess', path: ['lastAccess'], type: 'long' }],
  }),
  serializer: ([lastAccess, item]) =>
    wrapping(
      'value',
      record([
        ['lastAccess', typed(TYPES.clockMillis, lastAccess!)],
        ['value', item!],
      ]),
    ),
};

const SYNC_TTL = defineComposite({
  ...TTL_SHAPE,
  className: 'org.apache.flink.runtime.state.ttl.TtlStateFactory$TtlSerializerSnapshot',
});

/** The asynchronous state API of Flink 2 has a class of its own, with the same layout. */
export const ASYNC_TTL = defineComposite({
  ...TTL_SHAPE,
  className: 'org.apache.flink.runtime.state.v2.ttl.TtlStateFactory$TtlSerializerSnapshot',
});

/** `is` holds for both kinds. */
export const TTL: CompositeFamily<void> = {
  ...SYNC_TTL,
  is: (snapshot) => SYNC_TTL.is(snapshot) || ASYNC_TTL.is(snapshot),
};

export function withTtl(snapshot: TypeSerializerSnapshot): TypeSerializerSnapshot {
  return TTL.is(snapshot) ? snapshot : TTL.create([LONG, snapshot]);
}

export function withoutTtl(snapshot: TypeSerializerSnapshot): TypeSerializerSnapshot {
  return TTL.is(snapshot) ? snapshot.nested[1]! : snapshot;
}

/** How Flink 2.1 and later compare the values of a keyed state, where TTL may have been switched. */
function resolveAcrossTtl(next: TypeSerializerSnapshot, old: TypeSerializerSnapshot): Verdict {
  if (TTL.is(next) === TTL.is(old)) return next.resolveSchemaCompatibility(old);
  return worstVerdict(['after-migration', withoutTtl(next).resolveSchemaCompatibility(withoutTtl(old))]);
}

const AWARE_CLASS = 'org.apache.flink.runtime.state.ttl.TtlAwareSerializerSnapshot';

/** A wrapper that adds nothing to the values. */
export class TtlAwareSnapshot implements TypeSerializerSnapshot {
  readonly className = AWARE_CLASS;
  readonly version = 1;
  readonly children: readonly NestedSnapshot[];

  constructor(
    readonly ttlEnabled: boolean,
    readonly inner: TypeSerializerSnapshot,
  ) {
    this.children = [{ label: 'value', snapshot: inner }];
  }

  writeSnapshot(out: ByteWriter): void {
    out.boolean(this.ttlEnabled);
    writeVersionedSnapshot(out, this.inner);
  }

  restoreSerializer(context: RestoreContext): TypeSerializer {
    return context.nested(this.inner, '');
  }

  resolveSchemaCompatibility(old: TypeSerializerSnapshot): Verdict {
    return old instanceof TtlAwareSnapshot ? resolveAcrossTtl(this.inner, old.inner) : 'incompatible';
  }

  describe(): Description {
    return { ...this.inner.describe(), family: 'built-in', facts: [['TTL', this.ttlEnabled ? 'on' : 'off']] };
  }

  withChildren([inner]: readonly TypeSerializerSnapshot[]): TtlAwareSnapshot {
    return new TtlAwareSnapshot(TTL.is(inner!), inner!);
  }
}

export const TTL_AWARE: SnapshotFamily = {
  className: AWARE_CLASS,
  readSnapshot(input, version, nested) {
    expectVersion(input, AWARE_CLASS, version, 1);
    return new TtlAwareSnapshot(input.boolean(), nested.read(input));
  },
};
