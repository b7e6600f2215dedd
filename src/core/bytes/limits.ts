/** Bounds past which input is refused. Each is far above what real jobs hold; docs/limits.md lists them. */
export const LIMITS = {
  /** Levels of snapshots, values or handles inside one another. */
  nesting: 200,
  /** Bytes of one entry, element or header. */
  itemBytes: 1024 * 1024 * 1024,
  /** Items of a collection whose items take no bytes, so that the input's size does not bound them. */
  emptyItems: 1 << 20,
  /** Flink's own upper bound on max parallelism. */
  keyGroups: 32_768,
} as const;
