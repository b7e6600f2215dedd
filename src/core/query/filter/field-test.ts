import { ExplorerError } from '../../bytes/errors.ts';
import { conditionAt, locateField } from '../../evolution/condition.ts';
import type { Condition } from '../../evolution/plan/schema.ts';
import { BOUNDS_PER_ENTRY, type EntryBatch } from '../../savepoint/part.ts';
import type { StatePiece } from '../../savepoint/savepoint.ts';
import { FieldSkipper } from '../../serializers/field-skipper.ts';
import { PojoSnapshot } from '../../serializers/pojo.ts';
import { POJO_FLAG } from '../../serializers/pojo-values.ts';
import { type Knowledge, restoreSerializer } from '../../serializers/type-serializer.ts';

/** Undefined for an entry that has to be decoded whole: a null, a subclass, or bytes that are not sound. */
export type FieldTest = (batch: EntryBatch, index: number) => boolean | undefined;

/**
 * Decides conditions on a POJO's fields without making the object. It steps over the whole value, and decodes a field
 * only when its condition is reached. Undefined unless each value is one POJO and each condition is on its fields.
 */
export function fieldTest(
  conditions: readonly Condition[],
  { info, schema }: StatePiece,
  knowledge: Knowledge,
): FieldTest | undefined {
  const pojo = schema.value;
  if (!(pojo instanceof PojoSnapshot) || info.kind === 'list' || info.kind === 'map') return undefined;
  const fields = pojo.fields.map(({ snapshot }) => restoreSerializer(snapshot, knowledge));
  const tests = conditions.flatMap((condition) => {
    const { slot, path } = locateField(schema, condition.field);
    const at = pojo.fields.findIndex(({ name, declaringClass }) => name === path[0] && declaringClass !== undefined);
    return slot === 'value' && at >= 0 ? [{ at, holds: conditionAt(condition, path.slice(1)) }] : [];
  });
  if (tests.length < conditions.length) return undefined;
  const skipper = new FieldSkipper(fields);
  const starts = new Int32Array(fields.length);

  return ({ input, bounds, unsplit }, index) => {
    input.pos = bounds[index * BOUNDS_PER_ENTRY + 2]!;
    input.end = bounds[index * BOUNDS_PER_ENTRY + 3]!;
    try {
      if (unsplit !== undefined || input.u8() !== POJO_FLAG.exact) return undefined;
      skipper.skip(input, starts);
      if (input.remaining > 0) return undefined;
      for (const { at, holds } of tests) {
        input.pos = starts[at]!;
        if (!holds(input.boolean() ? null : fields[at]!.read(input))) return false;
      }
      return true;
    } catch (error) {
      if (error instanceof ExplorerError) return undefined;
      throw error;
    }
  };
}
