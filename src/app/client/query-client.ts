import { QueryClient } from '@tanstack/react-query';

const fileIds = new WeakMap<object, number>();
let lastFileId = 0;

/** Like `JSON.stringify`, and tells longs apart too, and files and bytes by their identity. */
export function hashKey(key: unknown): string {
  return JSON.stringify(key, (_name, value: unknown) => {
    if (typeof value === 'bigint') return { long: String(value) };
    if (!(value instanceof Blob || value instanceof Uint8Array)) return value;
    if (!fileIds.has(value)) fileIds.set(value, ++lastFileId);
    return { file: fileIds.get(value) };
  });
}

// Answers come from the worker and never go stale: reopening a savepoint changes every key instead.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: Number.POSITIVE_INFINITY,
      gcTime: 60_000,
      retry: false,
      networkMode: 'always',
      structuralSharing: false,
      refetchOnWindowFocus: false,
      queryKeyHashFn: hashKey,
    },
  },
});
