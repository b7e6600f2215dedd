import { ExplorerError } from '../../io/errors.ts';
import type { ByteReader } from '../../io/reader.ts';
import { type DecodeContext, type FieldCursor, restoreSerializer } from '../../model/snapshot.ts';
import { type Check, checksOf, compileLogic, holdsAt, type Logic } from '../../savepoint/conditions/compile.ts';
import { LIST_DELIMITER } from '../../savepoint/entry-layout.ts';
import { BOUNDS_PER_ENTRY, type EntryBatch } from '../../savepoint/part.ts';
import type { SubtaskStateView } from '../../savepoint/savepoint.ts';

/** Undefined for an entry that has to be decoded whole: a null, a subclass, or bytes that are not sound. */
export type FieldPredicate = (batch: EntryBatch, index: number) => boolean | undefined;

/**
 * Decides conditions on a record's fields without making the object. It steps over the whole value, and decodes a field
 * only when its condition is reached. Undefined unless the serializer can do that and each condition is on a field.
 */
export function fieldPredicate(
  logic: Logic,
  { info, schema }: SubtaskStateView,
  decoding: DecodeContext,
): FieldPredicate | undefined {
  const cursor = schema.value && restoreSerializer(schema.value, decoding).fieldCursor?.();
  if (!cursor) return undefined;
  const readerOf = ({ member, path: [field] }: Check): ReturnType<FieldCursor['reader']> =>
    member === 'value' && typeof field === 'string' ? cursor.reader(field) : undefined;
  if (!checksOf(logic).every(readerOf)) return undefined;
  const fieldsHold = compileLogic<ByteReader>(logic, (check) => {
    const [read, below] = [readerOf(check)!, check.path.slice(1)];
    return (input) => holdsAt(check.holds, read(input), below);
  });

  /** Leaves `input` after the record. */
  function testOne(input: ByteReader): boolean | undefined {
    if (!cursor!.pass(input)) return undefined;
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
