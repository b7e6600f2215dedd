import * as v from 'valibot';
import { described, Name, OperatorName, optional } from './fields.ts';

export const SqlRule = v.strictObject({
  operator: OperatorName,
  state: optional(
    Name,
    "The state's name in the input. A column of the key needs none: it changes in every state and timer.",
  ),
  column: described(Name, 'A path such as value.f2, key.f0, mapKey.f1 or value.f3.city.'),
  type: described(Name, 'Its type in the new job, in SQL. It may become nullable, and a VARCHAR or VARBINARY longer.'),
});

export type SqlRule = v.InferOutput<typeof SqlRule>;
