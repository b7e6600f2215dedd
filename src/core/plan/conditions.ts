import * as v from 'valibot';
import { excerpt, isArray, type Value } from '../model/value.ts';
import { described, JsonValue, Name } from './declaration.ts';

export const COMPARISONS = ['=', '!=', '<', '<=', '>', '>=', 'contains', 'starts-with', 'in'] as const;

export interface Comparison {
  readonly field: string;
  readonly is: (typeof COMPARISONS)[number];
  /** A literal, or for `in` an array of them. */
  readonly value: Value;
}

export type Condition =
  | Comparison
  | { readonly and: readonly Condition[] }
  | { readonly or: readonly Condition[] }
  | { readonly not: Condition };

/** The form is picked by its member, so that a mistake is told of that form alone. The JSON Schema lists all. */
const Condition: v.GenericSchema<Condition> = v.lazy((input) => {
  if (input === undefined) return AnyForm;
  const form = (['and', 'or', 'not'] as const).find((name) => Object.hasOwn(Object(input), name));
  return FORMS[form ?? 'comparison'];
});

export const Conditions = v.pipe(v.array(Condition), v.minLength(1));

const FORMS = {
  comparison: v.strictObject({
    field: described(Name, 'A column of the table, or a path such as address.city, key.sku or items.0.'),
    is: v.picklist(COMPARISONS),
    value: described(JsonValue, "A value of the field's type, or for in an array of them."),
  }),
  and: v.strictObject({ and: described(Conditions, 'Conditions that must all hold.') }),
  or: v.strictObject({ or: described(Conditions, 'Conditions of which one must hold.') }),
  not: v.strictObject({ not: Condition }),
};

const AnyForm = v.union(Object.values(FORMS));

/** Conditions that must all hold, as the filter takes them. `valueText` may shorten their values. */
export function conditionsText(
  conditions: readonly Condition[],
  valueText: (value: Value) => string = excerpt,
): string {
  function text(condition: Condition, isNested: boolean): string {
    if ('not' in condition) return `not ${text(condition.not, true)}`;
    if ('field' in condition) {
      const { field, is, value } = condition;
      const name = /^[^\s=!<>"'(),&|]+$/.test(field) ? field : `\`${field}\``;
      return `${name} ${is} ${is === 'in' && isArray(value) ? `(${value.map(valueText).join(', ')})` : valueText(value)}`;
    }
    const [word, parts] = 'or' in condition ? ['or', condition.or] : ['and', condition.and];
    const joined = parts.map((part) => text(part, true)).join(` ${word} `);
    return isNested ? `(${joined})` : joined;
  }
  return conditions.map((condition) => text(condition, true)).join(' and ');
}
