/** Sizes, key lookup and comparison. */
export const queryCalls = {};
