import type { Progress } from '../io/progress.ts';
import { printable } from '../io/text.ts';
import type { EntryPlace } from '../model/entry.ts';
import { isKeyed } from '../model/state-schema.ts';
import { jsonMembers, rawReason, toJson, type ValueObject } from '../model/value.ts';
import { EntryCodec } from '../savepoint/entry-codec.ts';
import { type EntryBatch, entryCount, type Problem } from '../savepoint/part.ts';
import type { Savepoint, State } from '../savepoint/savepoint.ts';
import { mapStates, type ScannedView } from '../savepoint/scan.ts';
import type { SelectedState } from '../savepoint/select.ts';
import type { TaskRunner } from '../savepoint/shared-work.ts';

export function placeOf({ operator, state: { name, kind }, view }: ScannedView): EntryPlace {
  return { operator: operator.id, state: name, kind, ...(!isKeyed(kind) && { subtask: view.subtask }) };
}

interface Lines {
  readonly text: string;
  /** Why the first raw value in them is raw. */
  readonly reason: string | undefined;
}

// Line by line, the test also joins each line's pieces while they are young, which saves most of the garbage collection.
const UNESCAPED_BY_JSON = /[\x7f-\x9f\p{Bidi_Control}]/u;

function linesOf(scanned: ScannedView, batch: EntryBatch): Lines {
  const prefix = toJson({ ...placeOf(scanned) }).slice(0, -1);
  const lines: string[] = [];
  let reason: string | undefined;
  for (let index = 0; index < entryCount(batch); index++) {
    const entry = scanned.codec.decode(batch, index) as unknown as ValueObject;
    reason ??= rawReason(entry);
    const line = `${prefix}${jsonMembers(entry)}}\n`;
    lines.push(UNESCAPED_BY_JSON.test(line) ? printable(line) : line);
  }
  return { text: lines.join(''), reason };
}

export const dumpRunner: TaskRunner<undefined, Lines> =
  async ({ decoding }) =>
  (selected, view) => {
    const scanned = { ...selected, view, codec: new EntryCodec(view.info.kind, view.schema, decoding) };
    return (batch) => linesOf(scanned, batch);
  };

/** Every entry as a line of JSON, many lines at a time. A state with raw values is reported once. */
export async function* dumpLines(
  savepoint: Savepoint,
  selected: readonly SelectedState[],
  progress: Progress,
  onProblem: (problem: Problem) => void,
): AsyncGenerator<string> {
  const reported = new Set<State>();
  const options = { progress, label: 'Dumping', onProblem };
  const work = { task: { kind: 'dump', settings: undefined }, run: linesOf } as const;
  for await (const [{ operator, state }, { text, reason }] of mapStates(savepoint, selected, options, work)) {
    if (reason !== undefined && !reported.has(state)) {
      reported.add(state);
      onProblem({ message: `Some values are shown raw. ${reason}`, operator: operator.id, states: [state.name] });
    }
    yield text;
  }
}
