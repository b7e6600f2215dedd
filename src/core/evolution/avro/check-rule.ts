import { InputError } from '../../bytes/errors.ts';
import { absent } from '../../savepoint/select.ts';
import { classRule } from '../plan/rules.ts';
import type { Plan } from '../plan/schema.ts';
import { nameInPlan } from './names.ts';
import type { Resolution } from './resolution.ts';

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
  const filled =
    resolution.kind === 'record' && resolution.fields.find(({ rule, source }) => source && rule?.default !== undefined);
  if (filled) {
    throw new InputError(
      `${name} stores ${filled.field.name}, so its "default" would never be used. For its nulls, give "whenNull".`,
    );
  }
}
