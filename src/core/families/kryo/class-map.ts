import { ValueError } from '../../io/errors.ts';
import type { JavaType } from '../../java/model.ts';
import { typeText } from '../../java/type-text.ts';
import { absent } from '../../model/nearest.ts';
import { parseValue } from '../../model/parse-value.ts';
import { excerpt, type Value } from '../../model/value.ts';
import type { CountedEffect, Fix } from '../../plan/finding.ts';
import { classRule, fieldRule, renamedClass } from '../../plan/rules.ts';
import type { FieldRule } from '../../plan/schema.ts';
import { takeConstants } from '../enum/transcode.ts';
import { type CountRemoved, noteRemoved } from '../evolution/renamed-field.ts';
import { absentFromNew, isCollection, noteFieldRule, noteRenamed, noteRewrite } from '../evolution/rule-notes.ts';
import type { TranscodeContext } from '../evolution/transcode.ts';
import { isProvided } from '../extraction/platform.ts';
import { kryoDataType } from './data-type.ts';
import { boxedText, differences } from './differences.ts';
import { nodeOfValue, withItsClass } from './from-value.ts';
import type { StoredField } from './generics.ts';
import { BOXES, elementOf, type Form, type Part } from './graph.ts';
import { kryoRename } from './renamed-field.ts';
import type { KryoSetup } from './setup.ts';

/** Something that the plan must say first. It blocks the export if the types show it, and else stops it at a value. */
export class Undecided extends ValueError {
  constructor(
    message: string,
    readonly fix: Fix,
  ) {
    super(message);
  }
}

/** How a field of the new class gets its value. */
export interface FieldSource {
  readonly field: StoredField;
  /** The index of the stored field, or -1. */
  readonly from: number;
  readonly converts: boolean;
  /** Makes what a new field holds, or what takes the place of a stored null. */
  readonly fill: (() => Part) | undefined;
}

/** What becomes of the objects of one stored class. */
export interface ClassMapping {
  readonly className: string;
  readonly form: Form;
  readonly sources: readonly FieldSource[];
  /** Counted for each object. */
  readonly countedEffects: readonly CountedEffect[];
  /** By the index of each stored field that is left out. */
  readonly dropped: ReadonlyMap<number, CountRemoved>;
}

const kindOf = (form: Form): string => form.kind ?? (form.fields ? 'object with fields' : 'value');

/** Decides, from the plan and both jobs' classes, what becomes of each class under Kryo. */
export class ClassMap {
  private readonly mappings = new Map<string, ClassMapping>();
  private readonly affected = new Map<string, boolean>();

  constructor(
    readonly old: KryoSetup,
    readonly next: KryoSetup,
    readonly context: TranscodeContext,
  ) {}

  private readonly newNames = new Map<string, string>();

  readonly rename = (className: string): string => {
    if (!this.newNames.has(className)) {
      noteRenamed(this.context, className);
      this.newNames.set(className, renamedClass(this.context.job.plan, className));
    }
    return this.newNames.get(className)!;
  };

  isGone(className: string): boolean {
    const name = this.rename(elementOf(className));
    return this.context.job.complete && !BOXES.has(name) && !isProvided(name) && !this.next.model(name);
  }

  /** Whether the plan or the new classes change anything about a stored class. */
  isAffected(className: string): boolean {
    const name = elementOf(className);
    if (!this.affected.has(name)) {
      const isPlanned = [...this.old.supertypes(name)].some((each) => classRule(this.context.job.plan, each));
      const differs = this.isGone(name) || differences(name, this.old, this.next).length > 0;
      this.affected.set(name, isPlanned || differs || this.rename(name) !== name);
    }
    return this.affected.get(name)!;
  }

  /** Throws `Undecided`, `ValueError` and `Undecodable`. */
  of(className: string): ClassMapping {
    if (!this.mappings.has(className)) this.mappings.set(className, this.map(className));
    return this.mappings.get(className)!;
  }

  private map(stored: string): ClassMapping {
    const className = this.rename(stored);
    if (this.isGone(stored)) {
      const fix: Fix = {
        label: 'It has another name',
        patch: { classes: [{ from: elementOf(stored) }] },
        asks: 'to',
      };
      throw new Undecided(`Kryo stored a ${elementOf(stored)}, which the new job does not have`, fix);
    }
    const [before, form] = [this.old.formOf(stored), this.next.formOf(className)];
    if (!isProvided(stored) && kindOf(before) !== kindOf(form))
      throw new ValueError(`Kryo stored ${stored} as ${kindOf(before)}, and the new job reads it as ${kindOf(form)}`);
    if (before.kind === 'Java stream' && className !== stored)
      throw new ValueError(`${stored} is Java-serialized within Kryo, where it cannot be renamed`);
    const countedEffects =
      className === stored ? [] : [this.context.note('class-renamed', `${stored} becomes ${className}`)];
    const changes = this.old.version !== this.next.version || differences(stored, this.old, this.next).length > 0;
    for (const name of this.old.supertypes(stored)) {
      noteRenamed(this.context, name);
      noteRewrite(this.context, name, changes);
    }
    if (before.kind === 'enum') this.checkConstants(stored, className);
    const sources =
      before.fields && form.fields ? this.mapFields(stored, before.fields, form.fields, countedEffects) : [];
    const dropped = this.dropFields(stored, (form.fields && before.fields) ?? [], sources);
    return { className, form, sources, countedEffects, dropped };
  }

  private dropFields(
    stored: string,
    before: readonly StoredField[],
    sources: readonly FieldSource[],
  ): Map<number, CountRemoved> {
    const gained = sources.filter(({ from }) => from < 0).map(({ field }) => field);
    const dropped = new Map<number, CountRemoved>();
    for (const [index, removed] of before.entries()) {
      if (sources.some(({ from }) => from === index)) continue;
      const staysInClass = sources.some(({ field }) => field.label === removed.label);
      const rename = staysInClass ? undefined : kryoRename(this, stored, removed, gained);
      dropped.set(
        index,
        noteRemoved(this.context, `${stored}.${removed.label} is removed, and its values are lost`, rename),
      );
    }
    return dropped;
  }

  private checkConstants(stored: string, className: string): void {
    const [before = [], after = []] = [this.old.model(stored)?.constants, this.next.model(className)?.constants];
    takeConstants(this.context, stored, before, className, after);
  }

  private mapFields(
    stored: string,
    before: readonly StoredField[],
    after: readonly StoredField[],
    countedEffects: CountedEffect[],
  ): FieldSource[] {
    const { context } = this;
    const { plan } = context.job;
    const className = this.rename(stored);
    const [oldNames, newNames] = [before.map(({ label }) => label), after.map(({ label }) => label)];
    const owners = [stored, ...[...before, ...after].map(({ owner }) => owner)];
    const fix = (label: string, rule: FieldRule): Fix => ({
      label,
      patch: { classes: [{ from: stored, fields: [rule] }] },
    });
    for (const { field } of classRule(plan, stored)?.fields ?? [])
      if (!newNames.includes(field))
        throw absentFromNew(context.job, stored, `field in the new ${className} named`, field, newNames);
    const ruleOf = (label: string): FieldRule => fieldRule(plan, owners, label) ?? { field: label };
    const sourceOf = (label: string): StoredField | undefined => before[oldNames.indexOf(ruleOf(label).from ?? label)];
    const isRetyped = ({ label, type }: StoredField): boolean =>
      sourceOf(label) !== undefined && boxedText(sourceOf(label)!.type, this.rename) !== boxedText(type);
    for (const field of after) {
      const source = sourceOf(field.label);
      noteFieldRule(context, ruleOf(field.label), {
        owner: stored,
        isStored: source !== undefined,
        sourceStays: source !== undefined && newNames.includes(source.label),
        changes: isRetyped(field),
        isCollection: isCollection(field.type),
        nulls: field.type.kind === 'primitive' ? 'refused' : 'allowed',
      });
    }
    const unconverted = after.filter((field) => isRetyped(field) && !ruleOf(field.label).convert);
    if (unconverted.length > 0) {
      const changes = unconverted.map(
        ({ label, type }) =>
          `${className}.${label} changes from ${typeText(sourceOf(label)!.type)} to ${typeText(type)}`,
      );
      const fields = unconverted.map(({ label }) => ({ field: label, convert: true }));
      throw new Undecided(`${changes.join(', and ')}, so the plan must ask for the conversion`, {
        label: fields.length > 1 ? 'Convert them' : 'Convert it',
        patch: { classes: [{ from: stored, fields }] },
      });
    }
    const isAsked = context.convert || owners.some((owner) => classRule(plan, owner));
    if (!isAsked && oldNames.join() !== newNames.join()) {
      throw new Undecided(
        `the fields of ${stored} changed, which Kryo cannot follow, so the plan must ask for a rewrite`,
        {
          label: 'Rewrite it',
          patch: { classes: [{ from: stored }] },
        },
      );
    }

    return after.map((field): FieldSource => {
      const { label, type } = field;
      const rule = ruleOf(label);
      const from = oldNames.indexOf(rule.from ?? label);
      const filler = (value: Value, message: string, made?: string): (() => Part) =>
        this.filler(value, type, `${className}.${label} ${message}`, made);
      if (from < 0 && rule.from !== undefined) throw absent(`stored field of ${stored} named`, rule.from, oldNames);
      if (from < 0) {
        const initial =
          rule.default === undefined
            ? context.job.initialValue(className, field.name)
            : ({ known: true, value: rule.default, className: undefined } as const);
        if (initial.known)
          return { field, from, converts: false, fill: filler(initial.value, 'is new, and gets', initial.className) };
        const message = `the value of the new field ${className}.${label} is not known, so the plan must give a default`;
        throw new Undecided(message, { ...fix('Give a default', { field: label }), asks: 'default' });
      }
      const oldType = before[from]!.type;
      const converts = isRetyped(field);
      const change = `${className}.${label} changes from ${typeText(oldType)} to ${typeText(type)}`;
      if (converts) countedEffects.push(context.note('value-converted', change));
      if (oldNames[from] !== label)
        countedEffects.push(
          context.note('field-renamed', `${className}.${label} takes the values of ${oldNames[from]}`),
        );
      return {
        field,
        from,
        converts,
        fill: rule.whenNull === undefined ? undefined : filler(rule.whenNull, 'was null, and gets'),
      };
    });
  }

  /** Each object gets a value of its own, which no other shares. */
  private filler(value: Value, type: JavaType, message: string, made: string | undefined): () => Part {
    const counted = this.context.note('field-filled', `${message} ${excerpt(value)}`);
    let parsed: Value | undefined;
    return () => {
      parsed ??= withItsClass(parseValue(value, kryoDataType(this.next, type)), made);
      counted.count++;
      return nodeOfValue(this.next, parsed, type);
    };
  }
}
