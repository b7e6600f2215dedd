import { closest } from 'fastest-levenshtein';
import { isInteger, parse, stringify } from 'lossless-json';
import * as v from 'valibot';
import { InputError } from '../../bytes/errors.ts';
import { shallowJson } from '../../bytes/json-depth.ts';
import { placeAt } from '../../bytes/text.ts';
import { isObject, type Value } from '../../serializers/value.ts';
import { PLAN_VERSION, type Plan, PlanSchema } from './schema.ts';

function parseNumber(text: string): number | bigint {
  const number = Number(text);
  if (isInteger(text) && !Number.isSafeInteger(number)) return BigInt(text);
  if (!Number.isFinite(number)) throw new SyntaxError(`The number ${text} is too large`);
  return number;
}

/** JSON with whole numbers kept exact. `name` says in a message where the text came from. */
export function parseJson(text: string, name: string): Value {
  try {
    return parse(shallowJson(text), null, parseNumber) as Value;
  } catch (error) {
    const message = (error as Error).message.replace(/at position (\d+)/, (_, position: string) => {
      const { line, column } = placeAt(text, Number(position));
      return `at line ${line}, column ${column}`;
    });
    throw new InputError(`${name} is not valid JSON: ${message}.`);
  }
}

/** Every member name that the schema has, at any depth. */
function memberNames(schema: unknown, seen = new Set<unknown>()): string[] {
  if (typeof schema !== 'object' || schema === null || seen.has(schema)) return [];
  seen.add(schema);
  const own = 'entries' in schema && !Array.isArray(schema) ? Object.keys(schema.entries as object) : [];
  return [...own, ...Object.values(schema).flatMap((part) => memberNames(part, seen))];
}

function explain(issue: v.BaseIssue<unknown>): string {
  const keys = issue.path?.map(({ key }) => key as string | number) ?? [];
  const place = keys.map((key, index) => (typeof key === 'number' ? `[${key}]` : index > 0 ? `.${key}` : key)).join('');
  if (issue.expected === 'never')
    return `${place} is not part of a plan. Did you mean "${closest(String(keys.at(-1)), memberNames(PlanSchema))}"?`;
  return issue.received === 'undefined' ? `${place} is missing.` : `${place || 'the plan'}: ${issue.message}.`;
}

export function parsePlan(text: string, name: string): Plan {
  const json = parseJson(text, name);
  if (isObject(json) && typeof json.version === 'number' && json.version > PLAN_VERSION) {
    throw new InputError(`${name} is a plan of version ${json.version}, which only a newer savepoint-explorer reads.`);
  }
  const result = v.safeParse(PlanSchema, json);
  if (!result.success) throw new InputError(`${name}: ${explain(result.issues[0])}`);
  return result.output;
}

export function planText(plan: Plan): string {
  return `${stringify(plan, null, 2)}\n`;
}
