import { InputError, ValueError } from '../../io/errors.ts';
import { bytesOf } from '../../io/writer.ts';
import { absent } from '../../model/nearest.ts';
import { misfitText, parseValue } from '../../model/parse-value.ts';
import { restoreSerializer, typeOf } from '../../model/snapshot.ts';
import { Undecodable } from '../../model/undecodable.ts';
import { excerpt, type Value } from '../../model/value.ts';
import type { CountedEffect, Fix } from '../../plan/finding.ts';
import { classRule, fieldRule, renamedClass } from '../../plan/rules.ts';
import type { FieldRule } from '../../plan/schema.ts';
import { classLoss } from '../evolution/loss.ts';
import { type CountRemoved, noteRemoved, pojoRename } from '../evolution/renamed-field.ts';
import { absentFromNew, isCollection, noteFieldRule } from '../evolution/rule-notes.ts';
import type { Transcode, TranscodeContext } from '../evolution/transcode.ts';
import { findField } from '../extraction/class-hierarchy.ts';
import { withItsClass } from '../kryo/from-value.ts';
import { KryoSnapshot } from '../kryo/snapshot.ts';
import { sameSnapshot } from '../shared/envelope.ts';
import type { PojoField, PojoSnapshot } from './snapshot.ts';

/** Bytes that are written in place of a stored field: its null flag and its value. */
export interface Filler {
  readonly bytes: Uint8Array;
  readonly counted: CountedEffect;
}

/** How one field of the new class gets its value. */
export interface FieldSource {
  readonly name: string;
  /** The index of the stored field, or -1 for a field that only has `filler`. */
  readonly from: number;
  readonly transcode?: Transcode | undefined;
  /** For a stored field, what takes the place of null. */
  readonly filler?: Filler | undefined;
  readonly isPrimitive?: boolean;
}

export interface FieldMapping {
  readonly sources: readonly FieldSource[];
  /** By the index of each stored field that is left out. */
  readonly dropped: ReadonlyMap<number, CountRemoved>;
  /** Values of the class that are counted whole, such as for a renamed field. */
  readonly countedEffects: readonly CountedEffect[];
}

/** Decides, from the plan and the two snapshots, where each field of the new class comes from. */
export class FieldMapper {
  /** The class and its superclasses, whose rules all apply. */
  readonly ruleClasses: readonly string[];
  private readonly rules = new Map<string, FieldRule>();
  private readonly countedEffects: CountedEffect[] = [];

  constructor(
    private readonly old: PojoSnapshot,
    private readonly next: PojoSnapshot,
    private readonly context: TranscodeContext,
  ) {
    const declaring = [...old.fields, ...next.fields].flatMap(({ declaringClass }) => declaringClass ?? []);
    this.ruleClasses = [...new Set([old.userClass, ...declaring])];
  }

  map(): FieldMapping {
    const { old, next, context } = this;
    const names = next.fields.map(({ name }) => name);
    for (const { field } of classRule(context.job.plan, old.userClass)?.fields ?? []) {
      if (!names.includes(field))
        throw absentFromNew(context.job, old.userClass, `field in the new ${next.userClass} named`, field, names);
    }
    const sources = next.fields.map((field) => this.sourceOf(field));
    const gained = next.fields.filter((_, index) => sources[index]!.from < 0);
    const dropped = new Map<number, CountRemoved>();
    old.fields.forEach((field, index) => {
      if (field.declaringClass !== undefined && !sources.some(({ from }) => from === index))
        dropped.set(index, this.drop(field, gained));
    });
    return { sources, dropped, countedEffects: this.countedEffects };
  }

  private drop(field: PojoField, gained: readonly PojoField[]): CountRemoved {
    const { old, next } = this;
    const { name } = field;
    const context = this.context.within({ field: name });
    const staysInClass = next.fields.some((other) => other.name === name);
    const rule = this.ruleOf(name);
    if (staysInClass && rule.from === undefined && rule.default === undefined) {
      const loss = { ...classLoss('field-moved', old.userClass, name), mends: [this.keepMend(name)] };
      return noteRemoved(context, 'The field moved down from a superclass, so its values are lost', {
        loss,
        takes: undefined,
      });
    }
    // If the class still has the field, it is the plan that fills it with something else.
    const rename = staysInClass ? undefined : pojoRename(old, field, gained);
    return noteRemoved(context, 'The field is removed, and its values are lost', rename);
  }

  private keepMend(name: string): Fix {
    return this.fix('Keep its value', { field: name, from: name });
  }

  private ruleOf(field: string): FieldRule {
    if (!this.rules.has(field))
      this.rules.set(field, fieldRule(this.context.job.plan, this.ruleClasses, field) ?? { field });
    return this.rules.get(field)!;
  }

  private fix(label: string, rule: FieldRule, asks?: Fix['asks']): Fix {
    return { label, patch: { classes: [{ from: this.old.userClass, fields: [rule] }] }, ...(asks && { asks }) };
  }

  private sourceOf(field: PojoField): FieldSource {
    const { old, next } = this;
    const { name } = field;
    const rule = this.ruleOf(name);
    const from = old.fields.findIndex((stored) => stored.name === (rule.from ?? name));
    if (from < 0 && rule.from !== undefined)
      throw absent(
        `stored field of ${old.userClass} named`,
        rule.from,
        old.fields.map((stored) => stored.name),
      );
    const convertFix = this.fix('Convert it', { field: name, convert: true });
    const context = this.context.within({
      field: name,
      convert: rule.convert === true,
      convertFix,
      declared: findField(next.userClass, name, this.context.job.loader.find)?.field.type,
      isLast: this.context.isLast && from === old.fields.length - 1,
    });
    const stored = old.fields[from];
    if (!stored) return this.newField(field, rule, context);

    const declaredBy =
      stored.declaringClass === old.userClass
        ? next.userClass
        : stored.declaringClass && renamedClass(context.job.plan, stored.declaringClass);
    const movedDown = field.declaringClass === next.userClass && declaredBy !== next.userClass;
    if (rule.from === undefined) {
      const isTaken = next.fields.some((other) => this.ruleOf(other.name).from === name);
      if ((movedDown || isTaken) && rule.default !== undefined) return this.newField(field, rule, context);
      if (movedDown && !isTaken) return this.newField(field, rule, context, this.keepMend(name));
      if (movedDown)
        context.block(
          `${name} moved down from a superclass, so Flink would lose its value. The plan must say whether it is kept.`,
          this.keepMend(name),
        );
    } else if (rule.from !== name) {
      this.countedEffects.push(context.note('field-renamed', `It takes the values of ${rule.from}`));
    }
    const isPrimitive = context.job.isPrimitive(next.userClass, name);
    const filler =
      rule.whenNull === undefined
        ? undefined
        : this.filler(field, rule.whenNull, context, `Null becomes ${excerpt(rule.whenNull)}`);
    const { transcode, changes } = context.observe(() => context.compile(stored.snapshot, field.snapshot));
    noteFieldRule(context, rule, {
      owner: old.userClass,
      isStored: true,
      sourceStays: stored.name === name ? !movedDown : next.fields.some((other) => other.name === stored.name),
      changes: changes || !sameSnapshot(stored.snapshot, field.snapshot),
      isCollection: isCollection(context.declared),
      nulls: isPrimitive ? 'refused' : 'allowed',
    });
    return { name, from, transcode, filler, isPrimitive };
  }

  private newField(field: PojoField, rule: FieldRule, context: TranscodeContext, ...mends: Fix[]): FieldSource {
    const { name } = field;
    noteFieldRule(context, rule, { owner: this.old.userClass, isStored: false });
    const filled = (value: Value, className?: string): FieldSource => ({
      name,
      from: -1,
      filler: this.filler(field, value, context, `The new field gets ${excerpt(value)}`, className),
    });
    if (rule.default !== undefined) return filled(rule.default);
    const initial = context.job.initialValue(this.next.userClass, name);
    let reason = initial.known ? '' : initial.reason;
    try {
      if (initial.known) return filled(initial.value, initial.className);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      reason = error.message;
    }
    context.block(
      `The value of the new field ${name} is not known, so the plan must give a default. ${reason}`,
      ...mends,
      this.fix('Give a default', { field: name }, 'default'),
    );
    return { name, from: -1 };
  }

  private filler(
    { name, snapshot }: PojoField,
    value: Value,
    context: TranscodeContext,
    message: string,
    className?: string,
  ): Filler {
    try {
      if (value === null && context.job.isPrimitive(this.next.userClass, name))
        throw new ValueError('a primitive field cannot be null');
      const bytes = bytesOf((out) => {
        out.boolean(value === null);
        if (value === null) return;
        const serializer = restoreSerializer(snapshot, context.newDecoding);
        const parsed = parseValue(value, typeOf(serializer));
        serializer.write(out, snapshot instanceof KryoSnapshot ? withItsClass(parsed, className) : parsed);
      });
      return { bytes, counted: context.note('field-filled', message) };
    } catch (error) {
      if (!(error instanceof ValueError || error instanceof Undecodable)) throw error;
      throw new InputError(
        `${excerpt(value)} cannot be the value of ${this.next.userClass}.${name}: ${misfitText(error)}`,
      );
    }
  }
}
