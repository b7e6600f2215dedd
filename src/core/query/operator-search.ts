import { operatorIdOf } from '../model/operator-id.ts';

export interface OperatorSearch {
  /** The words that hash to an operator's id, by that id. */
  readonly uids: Readonly<Record<string, string>>;
  /** The ids of those, and the ids that the text holds itself. */
  readonly found: readonly string[];
  /** What looks like an id, but is no operator's. */
  readonly strangers: readonly string[];
}

/** A uid may hold any character, so the text is cut in each way that a list or a program would part its uids. */
function candidateUids(text: string): Set<string> {
  const parts = [/\r?\n/, /[,;\n]/, /\s/, /[\s,;:=()[\]"']/].flatMap((separator) => text.split(separator));
  const quoted = [/"([^"\n]*)"/g, /'([^'\n]*)'/g, /uid\w*\s*\(\s*"([^"\n]*)"/gi].flatMap((quotes) =>
    Array.from(text.matchAll(quotes), (match) => match[1]!),
  );
  return new Set([text, ...quoted, ...parts.map((part) => part.trim())]);
}

/** Finds operators in a list of uids, a job's source, or an error message of Flink's. */
export function searchOperators(operators: readonly { readonly id: string }[], text: string): OperatorSearch {
  const known = new Set(operators.map(({ id }) => id));
  const named = Array.from(candidateUids(text), (uid) => [operatorIdOf(uid), uid] as const).filter(([id]) =>
    known.has(id),
  );
  const hashes = text.toLowerCase().match(/(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])/g) ?? [];
  return {
    uids: Object.fromEntries(named),
    found: [...new Set([...named.map(([id]) => id), ...hashes.filter((id) => known.has(id))])],
    strangers: hashes.filter((id) => !known.has(id)),
  };
}
