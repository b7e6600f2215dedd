import * as v from 'valibot';
import type { Value } from '../model/value.ts';

// The pieces that the sections of a plan are built from.

export function described<Schema extends v.GenericSchema>(
  schema: Schema,
  text: string,
): v.GenericSchema<v.InferOutput<Schema>> {
  return v.pipe(schema, v.description(text)) as v.GenericSchema<v.InferOutput<Schema>>;
}

export function optional<Schema extends v.GenericSchema>(
  schema: Schema,
  text: string,
): v.OptionalSchema<v.GenericSchema<v.InferOutput<Schema>>, undefined> {
  return v.optional(described(schema, text));
}

export const Name = v.pipe(v.string(), v.minLength(1));

/** Any value in the form that `dump` prints. Its type is checked where it is used. */
export const JsonValue = v.unknown() as v.GenericSchema<Value>;

export const Count = v.pipe(v.number(), v.integer(), v.minValue(0));

export const OperatorName = described(Name, "The operator's uid or id, as it is in the input.");

/** Whole numbers past 2^53 are parsed as bigints, which JSON Schema has no word for, so the range is checked on use. */
export const Long = JsonValue;
