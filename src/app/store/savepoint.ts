import { create } from 'zustand';
import type { MetadataChoice, OperatorOverview, Overview } from '../../core/api/types.ts';
import type { Source } from '../../worker/session.ts';

export interface OpenSavepoint {
  /** Changes when another savepoint is opened, which is when a draft ends. */
  readonly id: number;
  /** Changes whenever the worker opens it again too: files were added, or the worker was restarted. */
  readonly epoch: number;
  readonly source: Source;
  readonly choices: readonly MetadataChoice[];
  readonly overview: Overview;
}

interface SavepointStore {
  readonly open: OpenSavepoint | undefined;
  /** The uids that the person has given, by operator id. */
  readonly uids: Readonly<Record<string, string>>;
}

export const useSavepoint = create<SavepointStore>(() => ({ open: undefined, uids: {} }));

/** For components that are shown only while a savepoint is open. */
export function useOverview(): Overview {
  return useSavepoint(({ open }) => open?.overview)!;
}

export function addUids(uids: Readonly<Record<string, string>>): void {
  if (Object.keys(uids).length > 0) useSavepoint.setState((store) => ({ uids: { ...store.uids, ...uids } }));
}

export type Named = Pick<OperatorOverview, 'id' | 'uid' | 'name'>;

/** An operator's uid where it is known, otherwise its name or its id. */
export function useOperatorName(): (operator: Named) => string {
  const uids = useSavepoint((store) => store.uids);
  return ({ id, uid, name }) => uid ?? uids[id] ?? name ?? id;
}
