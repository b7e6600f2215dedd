import * as v from 'valibot';
import { declareRule } from './declaration.ts';

// Nothing runs this. `npm run typecheck` fails if one of the incomplete declarations compiles.

const schema = v.strictObject({ state: v.string(), limit: v.optional(v.number()) });
const identity = ['state'] as const;
const limit = { applied: 'direct', describe: (most: number): string => `Keep ${most}` } as const;

declareRule(schema, { identity, merge: 'join', alone: 'nothing', members: { limit } });

// @ts-expect-error The rule lacks its way of merging.
declareRule(schema, { identity, alone: 'nothing', members: { limit } });

// @ts-expect-error The rule lacks its identity.
declareRule(schema, { merge: 'join', alone: 'nothing', members: { limit, state: 'detail' } });

// @ts-expect-error The rule lacks its wording.
declareRule(schema, { identity, merge: 'join', members: { limit: 'detail' } });

// @ts-expect-error A member of the schema is not declared.
declareRule(schema, { identity, merge: 'join', alone: 'nothing', members: {} });

// @ts-expect-error The member lacks its wording.
declareRule(schema, { identity, merge: 'join', alone: 'nothing', members: { limit: { applied: 'direct' } } });

// @ts-expect-error The member does not say how an export knows that it is applied.
declareRule(schema, { identity, merge: 'join', alone: 'nothing', members: { limit: { describe: limit.describe } } });

const withList = v.strictObject({ state: v.string(), keep: v.array(schema) });

// @ts-expect-error The rules in a list have no declaration, and so no way of merging.
declareRule(withList, { identity, merge: 'join', alone: 'nothing', members: { keep: { items: schema } } });
