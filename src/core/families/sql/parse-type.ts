import { closest } from 'fastest-levenshtein';
import { InputError } from '../../io/errors.ts';
import { LIMITS } from '../../io/limits.ts';
import { MAX_LENGTH, type SqlShape } from './sql-type.ts';

/** The lowest, the default and the highest value of a parameter. */
type Range = readonly [lowest: number, fallback: number, highest: number];

const LENGTH: Range = [1, 1, MAX_LENGTH];
const PLAIN = [
  'BOOLEAN',
  'TINYINT',
  'SMALLINT',
  'INT',
  'BIGINT',
  'FLOAT',
  'DOUBLE',
  'DATE',
  'VARIANT',
  'BITMAP',
  'ARRAY',
  'MULTISET',
  'MAP',
  'ROW',
];

const PARAMETERS = new Map<string, readonly Range[]>([
  ...PLAIN.map((name) => [name, []] as const),
  ...['CHAR', 'VARCHAR', 'BINARY', 'VARBINARY'].map((name) => [name, [LENGTH]] as const),
  [
    'DECIMAL',
    [
      [1, 10, 38],
      [0, 0, 38],
    ],
  ],
  ['TIME', [[0, 0, 9]]],
  ['TIMESTAMP', [[0, 6, 9]]],
  ['TIMESTAMP_LTZ', [[0, 6, 9]]],
]);

const SYNONYMS = new Map([
  ['INTEGER', 'INT'],
  ['DEC', 'DECIMAL'],
  ['NUMERIC', 'DECIMAL'],
]);
const LONGEST = new Map([
  ['STRING', 'VARCHAR'],
  ['BYTES', 'VARBINARY'],
]);
const CHILDREN = new Map([
  ['ARRAY', ['element']],
  ['MULTISET', ['element']],
  ['MAP', ['key', 'value']],
]);

const TOKEN = /`(?:[^`]|``)*`|[\p{L}\p{N}_$]+|\S/gu;

class TypeParser {
  private readonly tokens: readonly string[];
  private at = 0;

  constructor(private readonly text: string) {
    this.tokens = text.match(TOKEN) ?? [];
  }

  whole(): SqlShape {
    const type = this.type(0);
    if (this.at < this.tokens.length) throw this.expected('the end');
    return type;
  }

  private fault(detail: string): InputError {
    return new InputError(`${JSON.stringify(this.text)} is not a SQL type that can be read: ${detail}`);
  }

  private expected(what: string): InputError {
    const found = this.tokens[this.at];
    return this.fault(`${what} should come ${found === undefined ? 'at its end' : `in place of ${found}`}.`);
  }

  private accept(...words: string[]): boolean {
    const found = words.every((word, index) => this.tokens[this.at + index]?.toUpperCase() === word);
    if (found) this.at += words.length;
    return found;
  }

  private expect(token: string): void {
    if (!this.accept(token)) throw this.expected(token);
  }

  private take(pattern: RegExp, what: string): string {
    if (!pattern.test(this.tokens[this.at] ?? '')) throw this.expected(what);
    return this.tokens[this.at++]!;
  }

  private type(depth: number): SqlShape {
    if (depth > LIMITS.nesting) throw this.fault('it is nested too deeply.');
    const word = this.take(/^\p{L}/u, 'the name of a type').toUpperCase();
    let name = LONGEST.get(word) ?? SYNONYMS.get(word) ?? word;
    const ranges = PARAMETERS.get(name);
    if (!ranges)
      throw this.fault(
        `${word} is not known. Did you mean ${closest(word, [...PARAMETERS.keys(), ...LONGEST.keys()])}?`,
      );
    const parameters = LONGEST.has(word) ? [MAX_LENGTH] : this.parameters(name, ranges);
    if (name === 'DOUBLE') this.accept('PRECISION');
    if (name === 'TIME' || name === 'TIMESTAMP') this.accept('WITHOUT', 'TIME', 'ZONE');
    if (name === 'TIMESTAMP' && this.accept('WITH', 'LOCAL', 'TIME', 'ZONE')) name = 'TIMESTAMP_LTZ';
    const fields = name === 'ROW' ? this.rowFields(depth) : this.children(CHILDREN.get(name), depth);
    const nullable = !this.accept('NOT', 'NULL');
    if (nullable) this.accept('NULL');
    return { name, nullable, parameters, fields };
  }

  private parameters(name: string, ranges: readonly Range[]): number[] {
    const given: number[] = [];
    if (ranges.length > 0 && this.accept('(')) {
      do given.push(Number(this.take(/^\d+$/, 'a number')));
      while (given.length < ranges.length && this.accept(','));
      this.expect(')');
    }
    return ranges.map(([lowest, fallback, limit], index) => {
      // A scale cannot exceed its precision.
      const [value, highest] = [given[index] ?? fallback, index > 0 ? (given[0] ?? limit) : limit];
      if (value < lowest || value > highest)
        throw this.fault(`${name} takes a number from ${lowest} to ${highest} there, not ${value}.`);
      return value;
    });
  }

  private children(names: readonly string[] | undefined, depth: number): SqlShape['fields'] {
    if (!names) return [];
    const fields = names.map((name, index) => {
      this.expect(index === 0 ? '<' : ',');
      return { name, type: this.type(depth + 1) };
    });
    this.expect('>');
    return fields;
  }

  private rowFields(depth: number): SqlShape['fields'] {
    const close = this.accept('(') ? ')' : '>';
    if (close === '>') this.expect('<');
    const fields: SqlShape['fields'][number][] = [];
    while (!this.accept(close)) {
      if (fields.length > 0) this.expect(',');
      const name = this.take(/^(`.|[\p{L}_$])/su, "a field's name");
      fields.push({
        name: name.startsWith('`') ? name.slice(1, -1).replaceAll('``', '`') : name,
        type: this.type(depth + 1),
      });
    }
    return fields;
  }
}

/** A type as Flink SQL writes it, with Flink's defaults for what is left out. Throws `InputError`. */
export function parseSqlType(text: string): SqlShape {
  return new TypeParser(text).whole();
}
