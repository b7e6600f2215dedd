import { absent } from '../../model/nearest.ts';
import { classRule } from '../../plan/rules.ts';
import type { Plan } from '../../plan/schema.ts';
import { noteConstants, noteFieldRule, noteRewrite } from '../evolution/rule-notes.ts';
import type { TranscodeContext } from '../evolution/transcode.ts';
import { sameSchema } from './compatibility.ts';
import { changedMeaning } from './fixes.ts';
import { nameInPlan } from './names.ts';
import { type Resolution, resolutionsWithin } from './resolution.ts';
import { type AvroType, isNamed } from './schema.ts';

function expectAmong(name: string, names: readonly string[], what: string): void {
  if (!names.includes(name)) throw absent(what, name, names);
}

/** Refuses a plan's rule for a record or an enum that names what it lacks, and so would have no effect. */
export function checkRule(resolution: Resolution, plan: Plan): void {
  if (resolution.kind !== 'record' && resolution.kind !== 'enum') return;
  const { fields = [], constants = {} } = classRule(plan, nameInPlan(plan, resolution.writer)) ?? {};
  const sides = [resolution.writer, resolution.reader];
  const [storedFields, newFields] = sides.map((type) =>
    type.kind === 'record' ? type.fields.map(({ name }) => name) : [],
  );
  const [storedSymbols, newSymbols] = sides.map((type) => (type.kind === 'enum' ? type.symbols : []));
  const { name } = resolution.writer;
  for (const [from, to] of Object.entries(constants)) {
    expectAmong(from, storedSymbols!, `stored symbol of ${name} named`);
    expectAmong(to, newSymbols!, `symbol of the new ${name} named`);
  }
  for (const { field, from } of fields) {
    expectAmong(field, newFields!, `field of the new ${name} named`);
    if (from !== undefined) expectAmong(from, storedFields!, `stored field of ${name} named`);
  }
}

const holdsNull = (type: AvroType): boolean =>
  type.kind === 'null' || (type.kind === 'union' && type.branches.some(holdsNull));

/** Says which of the plan's steps for a record or an enum the transcoder follows. */
export function noteRule(resolution: Resolution, context: TranscodeContext): void {
  const { writer, reader } = resolution;
  if (!isNamed(writer)) return;
  const owner = nameInPlan(context.job.plan, writer);
  noteRewrite(context, owner, !sameSchema(writer, reader));
  if (resolution.kind === 'enum') noteConstants(context, owner, resolution.reader.symbols);
  if (resolution.kind !== 'record') return;
  for (const { field, rule, source } of resolution.fields) {
    const stored = source?.field;
    const parts = source ? resolutionsWithin(source.resolution) : [];
    noteFieldRule(context, rule, {
      owner,
      isStored: stored !== undefined,
      sourceStays: resolution.fields.some((other) => other.field.name === stored?.name),
      changes: stored !== undefined && (!sameSchema(stored.type, field.type) || parts.some(changedMeaning)),
      nulls: stored && !holdsNull(stored.type) ? 'never-stored' : holdsNull(field.type) ? 'allowed' : 'refused',
    });
  }
}
