import { create } from 'zustand';
import { useSavepoint } from '../store/savepoint.ts';

/** What is typed or pasted above the tree. */
export const useTreeFilter = create(() => '');
useSavepoint.subscribe((now, before) => now.open?.id !== before.open?.id && setTreeFilter(''));

export function setTreeFilter(text: string): void {
  useTreeFilter.setState(text, true);
}

/** Whether the text holds the whole id, as an error of Flink's does. */
export const quotesId = (text: string, id: string): boolean => text.toLowerCase().includes(id);
