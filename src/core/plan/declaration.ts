import * as v from 'valibot';
import type { Value } from '../model/value.ts';

// What the declaration of a rule must say. The declarations themselves are in schema.ts.

/** What a step is about. */
export interface Subject {
  /** The id, or the plan's own word for an operator that the savepoint lacks. */
  readonly operator?: string | undefined;
  readonly state?: string | undefined;
  /** The stored class, and its field or constant. */
  readonly className?: string | undefined;
  readonly member?: string | undefined;
}

/** One thing that a rule can say, which the page lists and a person can take back. */
export interface StepDeclaration<Told extends unknown[]> {
  readonly describe: (...told: Told) => string;
  /**
   * How an export knows that it is applied. A `direct` one has a step of its own, which applies it or throws. For a
   * `noted` one, the code that applies it must say so in `RuleUses`.
   */
  readonly applied: 'direct' | 'noted';
  /** `false` asks for what happens anyway. */
  readonly isSwitch?: true;
  /** It does no harm where the plan drops its operator or state. */
  readonly allowsDrop?: true;
}

/** A later value takes the place of an earlier one, but lists and maps are merged item by item. */
type Member<Held, Rule> =
  /** It has no step of its own: it is a part of the rule's, or qualifies another member. */
  | 'detail'
  | StepDeclaration<[held: Held, rule: Rule]>
  | (Held extends readonly (infer Item)[] ? { readonly items: RuleDeclaration<Item> } : never)
  | (Held extends Record<string, string> ? { readonly entries: StepDeclaration<[key: string, held: string]> } : never);

type MemberName<Rule> = Rule extends object ? keyof Rule & string : never;

interface Meaning<Rule, Identity extends MemberName<Rule>> {
  /** The members in which two rules agree if they speak of the same thing. */
  readonly identity: readonly Identity[];
  /** The member that gives each part of its steps' subject. */
  readonly about?: { readonly [Part in keyof Subject]?: MemberName<Rule> };
  /**
   * What a rule does to an earlier one of the same identity. `join` adds its members to that one. `replace` removes it
   * and goes last, for rules that overlap so that the later counts. `append` keeps both, and `once` does unless they
   * are the same name.
   */
  readonly merge: 'join' | 'replace' | 'append' | 'once';
  /** What the rule says where none of its members is a step. */
  readonly alone: StepDeclaration<[rule: Rule]> | 'nothing';
  readonly members: {
    readonly [Name in Exclude<MemberName<Rule>, NoInfer<Identity>>]: Member<
      Exclude<Rule[Name & keyof Rule], undefined>,
      Rule
    >;
  };
}

/** A declaration as merging and wording see it, which treat all rules alike. */
export interface RuleDeclaration<Rule = unknown> extends Pick<Meaning<never, never>, 'merge'> {
  readonly schema: v.GenericSchema<Rule>;
  readonly identity: readonly string[];
  readonly about?: { readonly [Part in keyof Subject]?: string };
  readonly alone: StepDeclaration<[rule: unknown]> | 'nothing';
  readonly members: Readonly<
    Record<
      string,
      | 'detail'
      | StepDeclaration<[held: unknown, rule: unknown]>
      | { readonly items: RuleDeclaration }
      | { readonly entries: StepDeclaration<[key: string, held: unknown]> }
    >
  >;
}

/** Does not compile unless `meaning` accounts for each member of the schema. */
export function declareRule<Rule, const Identity extends MemberName<Rule> = never>(
  schema: v.GenericSchema<unknown, Rule>,
  meaning: Meaning<NoInfer<Rule>, Identity>,
): RuleDeclaration<Rule> {
  return { schema, ...meaning } as RuleDeclaration<Rule>;
}

/** A rule, or a plan, by the names of its members. */
export type Members = Readonly<Record<string, unknown>>;

// What the rules' schemas are built from.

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
