import { sameBytes } from '../../io/reader.ts';
import { restoreSerializer, type TypeSerializerSnapshot } from '../../model/snapshot.ts';
import type { Value } from '../../model/value.ts';
import type { MigrationRule, Transcode, TranscodeContext } from '../evolution/transcode.ts';
import { CompositeSnapshot } from '../shared/composite.ts';
import { sameSnapshot } from '../shared/envelope.ts';
import { FreeFormSnapshot } from './free-form.ts';

/** As Flink migrates: each value is read by the stored serializer, and written by the new one. */
function rewriting(
  old: TypeSerializerSnapshot,
  next: TypeSerializerSnapshot,
  context: TranscodeContext,
  migrate = (value: Value): Value => value,
): Transcode {
  const [from, to] = [restoreSerializer(old, context.oldDecoding), restoreSerializer(next, context.newDecoding)];
  const counted = context.note(
    'plugin-migrated',
    `a plugin migrates ${old.describe().type} to ${next.describe().type}`,
  );
  return (input, out) => {
    to.write(out, migrate(from.read(input)));
    counted.count++;
  };
}

function byVerdict(
  old: TypeSerializerSnapshot,
  next: TypeSerializerSnapshot,
  context: TranscodeContext,
): Transcode | undefined {
  const verdict = next.resolveSchemaCompatibility(old);
  if (verdict === 'as-is') return undefined;
  if (verdict === 'unknown' || verdict === 'incompatible') {
    return context.block(
      `The plugin for ${next.className} does not migrate from what is stored: its verdict is ${verdict}.`,
    );
  }
  return rewriting(old, next, context, next instanceof FreeFormSnapshot ? next.behaviour.migration?.(old) : undefined);
}

export const CUSTOM_RULES: readonly MigrationRule[] = [
  { applies: (old, next) => next instanceof FreeFormSnapshot && !sameSnapshot(old, next), compile: byVerdict },
  {
    applies: (old, next) =>
      next instanceof CompositeSnapshot &&
      next.describe().family === 'custom' &&
      next.matches(old) &&
      !sameBytes(old.outerBytes(), next.outerBytes()),
    compile(old, next, context) {
      if (old.children.every(({ snapshot }, index) => sameSnapshot(snapshot, next.children[index]!.snapshot))) {
        return byVerdict(old, next, context);
      }
      return context.block(
        `Both the outer data of ${next.className} and what it nests have changed. Export one change at a time.`,
      );
    },
  },
];
