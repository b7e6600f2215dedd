// The page's own thread loads this file, so it imports nothing.

/** A place in a savepoint, by the names that its reader knows. */
export interface NamedPlace {
  readonly operator?: string | undefined;
  readonly subtask?: number | undefined;
  readonly state?: string | undefined;
  /** What tells an entry from the others of its state, such as `key` and `map key`, each as it is shown. */
  readonly entry?: Readonly<Record<string, string>>;
  /** Field names joined by dots. */
  readonly path?: string | undefined;
}

const SEPARATORS = { short: ' › ', report: ' / ' };

/** As the start of a sentence, `operator a, state b, field c: `, or as names alone, `a › b › c`. Empty for no place. */
export function placeText(
  { operator, subtask, state, entry, path }: NamedPlace,
  form: 'sentence' | keyof typeof SEPARATORS = 'sentence',
): string {
  const parts = Object.entries({ operator, subtask, state, ...entry, field: path || undefined }).filter(
    ([, name]) => name !== undefined,
  );
  if (form !== 'sentence') return parts.map(([, name]) => name).join(SEPARATORS[form]);
  return parts.length > 0 ? `${parts.map((part) => part.join(' ')).join(', ')}: ` : '';
}
