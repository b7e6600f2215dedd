import type { Job } from '../bytes/job.ts';
import { settle } from '../bytes/pending.ts';
import { rawReason, toJson, type ValueObject } from '../serializers/value.ts';
import { entryCount, type Problem } from '../savepoint/part.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import type { SelectedState } from '../savepoint/select.ts';
import { isKeyed } from '../savepoint/state-info.ts';
import { scanStates } from './scan.ts';

/** Every entry as a line of JSON, many lines at a time. A state with raw values is reported once. */
export async function* dumpLines(
  savepoint: Savepoint,
  selected: readonly SelectedState[],
  job: Job,
  onProblem: (problem: Problem) => void,
): AsyncGenerator<string> {
  const reported = new Set<unknown>();
  for await (const [{ operator, state, piece, codec }, batch] of scanStates(savepoint, selected, {
    job,
    label: 'Dumping',
    onProblem,
  })) {
    const place = {
      operator: operator.id,
      state: state.name,
      kind: state.kind,
      ...(isKeyed(state.kind) ? {} : { subtask: piece.subtask }),
    };
    const prefix = toJson(place).slice(0, -1);
    yield await settle(() => {
      let lines = '';
      for (let index = 0; index < entryCount(batch); index++) {
        const entry = codec.decode(batch, index) as unknown as ValueObject;
        const reason = reported.has(state) ? undefined : rawReason(entry);
        if (reason !== undefined) {
          reported.add(state);
          onProblem({ message: `Some values are shown raw. ${reason}`, operator: operator.id, states: [state.name] });
        }
        lines += `${prefix},${toJson(entry).slice(1)}\n`;
      }
      return lines;
    });
  }
}
