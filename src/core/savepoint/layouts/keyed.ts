import { InputError } from '../../bytes/errors.ts';
import { readRange } from '../../bytes/source.ts';
import { readKeyedHeader } from '../header.ts';
import type { KeyedHandle } from '../metadata/keyed-handle.ts';
import type { PartContext, StatePart } from '../part.ts';
import { canonicalPart } from './canonical.ts';

/** Picks the reader for a handle of managed keyed state. */
export async function openManagedKeyed(handle: KeyedHandle, context: PartContext): Promise<StatePart | undefined> {
  if (handle.kind !== 'key-groups' || !handle.canonical)
    throw new InputError('Keyed state in a native layout is not supported yet.');
  const source = context.open(handle.stream);
  const headerEnd = handle.offsets.reduce(
    (first, offset) => (offset > 0 ? Math.min(first, offset) : first),
    source.size,
  );
  const header = readKeyedHeader(await readRange(source, 0, headerEnd), context.registry);
  return canonicalPart(handle, source, header, context.maxParallelism);
}

/** Gives no part for raw keyed state that is an operator's own bytes. */
export function openRawKeyed(_handle: KeyedHandle, _context: PartContext): Promise<StatePart | undefined> {
  return Promise.reject(new InputError('Raw keyed state is not supported yet.'));
}
