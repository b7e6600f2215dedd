export function sumOf(numbers: Iterable<number>): number {
  let sum = 0;
  for (const number of numbers) sum += number;
  return sum;
}

/** The bytes of files, streams or parts together. */
export function sizeOf(items: Iterable<{ readonly size: number } | undefined>): number {
  return sumOf(Array.from(items, (item) => item?.size ?? 0));
}
