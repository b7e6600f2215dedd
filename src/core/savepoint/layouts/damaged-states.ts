import { ExplorerError } from '../../io/errors.ts';

/** Damage that kept some states of a part from being read. The other states were read whole. */
export class DamagedStatesError extends ExplorerError {
  override name = 'DamagedStatesError';
  readonly states: readonly string[];

  /** `faults` are by the name of the state. */
  constructor(faults: ReadonlyMap<string, ExplorerError>) {
    const errors = [...faults.values()];
    super([...new Set(errors.map(({ message }) => message))].join('\n'), { cause: errors[0] });
    this.states = [...faults.keys()];
  }
}
