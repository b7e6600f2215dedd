import { ExplorerError } from '../../io/errors.ts';
import type { ByteReader } from '../../io/reader.ts';
import { type Check, checksOf, compileLogic, holdsAt, type Logic } from '../../savepoint/conditions/compile.ts';
import { LIST_DELIMITER } from '../../savepoint/entry-layout.ts';
import { BOUNDS_PER_ENTRY, type EntryBatch } from '../../savepoint/part.ts';
import type { SubtaskStateView } from '../../savepoint/savepoint.ts';
import { FieldSkipper } from '../../families/basic/field-skipper.ts';
import { PojoSnapshot } from '../../families/pojo/snapshot.ts';
import { POJO_FLAG } from '../../families/pojo/values.ts';
import { type DecodeContext, restoreSerializer } from '../../model/snapshot.ts';

/** Undefined for an entry that has to be decoded whole: a null, a subclass, or bytes that are not sound. */
export type FieldPredicate = (batch: EntryBatch, index: number) => boolean | undefined;

/**
 * Decides conditions on a POJO's fields without making the object. It steps over the whole value, and decodes a field
 * only when its condition is reached. Undefined unless the values are POJOs and each condition is on their fields.
 */
export function fieldPredicate(
  logic: Logic,
  { info, schema }: SubtaskStateView,
  decoding: DecodeContext,
): FieldPredicate | undefined {
  const pojo = schema.value;
  if (!(pojo instanceof PojoSnapshot)) return undefined;
  const fields = pojo.fields.map(({ snapshot }) => restoreSerializer(snapshot, decoding));
  const fieldOf = ({ member, path }: Check): number =>
    member === 'value'
      ? pojo.fields.findIndex(({ name, declaringClass }) => name === path[0] && declaringClass !== undefined)
      : -1;
  if (checksOf(logic).some((check) => fieldOf(check) < 0)) return undefined;
  const skipper = new FieldSkipper(fields);
  const starts = new Int32Array(fields.length);
  const fieldsHold = compileLogic<ByteReader>(logic, (check) => {
    const [at, below] = [fieldOf(check), check.path.slice(1)];
    return (input) => {
      input.pos = starts[at]!;
      return holdsAt(check.holds, input.boolean() ? null : fields[at]!.read(input), below);
    };
  });

  /** Leaves `input` after the POJO. */
  function testOne(input: ByteReader): boolean | undefined {
    if (input.u8() !== POJO_FLAG.exact) return undefined;
    skipper.skip(input, starts);
    const end = input.pos;
    const holds = fieldsHold(input);
    input.pos = end;
    return holds;
  }

  function testList(input: ByteReader): boolean | undefined {
    for (let anyHolds = false; ; ) {
      const holds = testOne(input);
      if (holds === undefined) return undefined;
      anyHolds ||= holds;
      if (input.remaining === 0) return anyHolds;
      if (input.u8() !== LIST_DELIMITER) return undefined;
    }
  }

  const testMapValue = (input: ByteReader): boolean | undefined => (input.boolean() ? undefined : testOne(input));
  const test = info.kind === 'list' ? testList : info.kind === 'map' ? testMapValue : testOne;

  return ({ input, bounds, unsplit }, index) => {
    if (unsplit !== undefined) return undefined;
    input.pos = bounds[index * BOUNDS_PER_ENTRY + 2]!;
    input.end = bounds[index * BOUNDS_PER_ENTRY + 3]!;
    try {
      const holds = test(input);
      return input.remaining === 0 ? holds : undefined;
    } catch (error) {
      if (error instanceof ExplorerError) return undefined;
      throw error;
    }
  };
}
