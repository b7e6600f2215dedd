import { ExplorerError, FormatError, ValueError } from '../io/errors.ts';
import { operatorLabel } from '../model/operator-id.ts';
import { placeText } from '../model/place.ts';
import { excerpt } from '../model/value.ts';
import type { EntryCodec } from '../savepoint/entry-codec.ts';
import type { EntryBatch } from '../savepoint/part.ts';
import type { Operator, SubtaskStateView } from '../savepoint/savepoint.ts';

/** An entry that stops an export. */
export class EntryError extends ExplorerError {
  override name = 'EntryError';
}

/** Says of a fault in one entry which operator, state, key and field it is in. Other errors pass as they are. */
export function inEntry(
  error: unknown,
  operator: Operator,
  view: SubtaskStateView,
  codec: EntryCodec,
  batch: EntryBatch,
  index: number,
): unknown {
  if (!(error instanceof ExplorerError) || error instanceof EntryError) return error;
  const names = Object.entries(codec.key(batch, index)).map(
    ([name, value]) => [name === 'mapKey' ? 'map key' : name, excerpt(value)] as const,
  );
  const place = placeText({
    operator: operatorLabel(operator),
    subtask: view.reader.key ? undefined : view.subtask,
    state: view.info.name,
    entry: Object.fromEntries(names),
    path: error instanceof ValueError ? error.path.join('.') : undefined,
  });
  const message = `${place}${error.message.replace(/(?<![.?])$/, '.')}`;
  return error instanceof FormatError ? new ExplorerError(message) : new EntryError(message);
}
