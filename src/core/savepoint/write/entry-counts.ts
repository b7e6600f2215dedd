import { ExplorerError } from '../../io/errors.ts';
import type { Progress } from '../../io/progress.ts';
import { sumOf } from '../../io/sum.ts';
import { isKeyed } from '../../model/state-schema.ts';
import { entryCount, type StateReader } from '../part.ts';
import type { CountEntries } from './keyed.ts';

/** The number of entries in each state of each subtask. */
export class EntryCounts {
  private readonly counts = new Map<string, number>();

  get total(): number {
    return sumOf(this.counts.values());
  }

  of(operator: string, subtask: number): CountEntries {
    return ({ name, kind }, entries) => {
      const place = `${isKeyed(kind) ? 'keyed' : 'operator'} state ${name} of operator ${operator}, subtask ${subtask}`;
      this.counts.set(place, (this.counts.get(place) ?? 0) + entries);
    };
  }

  expectSame(readBack: EntryCounts): void {
    for (const place of new Set([...this.counts.keys(), ...readBack.counts.keys()])) {
      const [written, found] = [this.counts.get(place) ?? 0, readBack.counts.get(place) ?? 0];
      if (written !== found)
        throw new ExplorerError(`${written} entries were written to the ${place}, but ${found} were read back.`);
    }
  }
}

export async function countEntries(reader: StateReader, count: CountEntries, progress: Progress): Promise<void> {
  for await (const batch of reader.read()) {
    if (batch.bounds.length > 0) count(reader.states[batch.state]!, entryCount(batch));
    await progress.advance(batch.progress);
  }
}
