import { snapshotBytes } from '../../src/core/families/shared/envelope.ts';
import { toHex } from '../../src/core/io/text.ts';
import type { DeclaredOperator, Fact, Gap, JobDeclaration } from '../../src/core/model/job-declaration.ts';
import type { TypeSerializerSnapshot } from '../../src/core/model/snapshot.ts';
import { SCHEMA_SLOTS, type StateSchema } from '../../src/core/model/state-schema.ts';
import type { Savepoint } from '../../src/core/savepoint/savepoint.ts';

const snapshotText = (snapshot: TypeSerializerSnapshot) =>
  `${snapshot.describe().type} ${toHex(snapshotBytes(snapshot))}`;

/** Equal for equal bytes. */
const schemaTexts = (schema: StateSchema) =>
  Object.fromEntries(SCHEMA_SLOTS.flatMap((slot) => (schema[slot] ? [[slot, snapshotText(schema[slot])]] : [])));

const byName = <S extends { kind: string; name: string }>(states: readonly S[], schema: (state: S) => StateSchema) =>
  Object.fromEntries(states.map((state) => [`${state.kind} ${state.name}`, schemaTexts(schema(state))]));

/** By the operator's id, in the form of `declaredStates`. */
export const storedStates = ({ operators }: Savepoint) =>
  Object.fromEntries(operators.map(({ id, states }) => [id, byName(states, ({ views }) => views[0].schema)]));

export const declaredStates = ({ operators }: JobDeclaration) =>
  Object.fromEntries(
    operators.map(({ id, states }: any) => [id.value, byName(states, ({ schema }: any) => schema.value)]),
  );

const gapText = ({ reason, at }: Gap) => `${reason}${at ? ` (${at.className}:${at.line})` : ''}`;

function unknownsOf({ id, parallelism, maxParallelism, key, states, gaps }: DeclaredOperator): Gap[] {
  const facts = [id, parallelism, maxParallelism, key?.type, ...states.flatMap((one) => [one.schema, one.ttlMillis])];
  return [...gaps, ...facts.flatMap((fact) => (fact && !fact.known ? [fact] : []))];
}

/** Why a declaration is not whole. Key selectors do not count. */
export const unknowns = (job: JobDeclaration) => [
  ...new Set([...job.gaps, ...job.operators.flatMap(unknownsOf)].map(gapText)),
];

/** Every known fact that a restore depends on, by the operator's id and the fact's name. */
function factsOf({ operators }: JobDeclaration): Map<string, string> {
  const facts = new Map<string, string>();
  for (const { id, ...operator } of operators) {
    if (!id.known) continue;
    const put = <T>(label: string, fact: Fact<T> | undefined, text: (value: T) => string = String) => {
      if (fact?.known !== false) facts.set(`${id.value} ${label}`, fact ? text(fact.value) : 'none');
    };
    facts.set(`${id.value} uid`, `${operator.uid} ${operator.uidHash}`);
    put('parallelism', operator.parallelism);
    put('max parallelism', operator.maxParallelism);
    put('key', operator.key?.type, snapshotText);
    for (const { name, kind, schema, ttlMillis } of operator.states) {
      facts.set(`${id.value} ${kind} ${name}`, 'declared');
      put(`${kind} ${name} ttl`, ttlMillis);
      for (const slot of SCHEMA_SLOTS)
        put(`${kind} ${name} ${slot}`, schema, (all) => schemaTexts(all)[slot] ?? 'none');
    }
  }
  return facts;
}

/** Where a reading says something other than real Flink, or leaves something out without saying so. */
export function disagreements(read: JobDeclaration, real: JobDeclaration): string[] {
  if (read.failure || real.failure)
    return read.failure?.exception === real.failure?.exception || (!read.failure && read.gaps.length > 0)
      ? []
      : [`main() throws ${real.failure?.message}, but was read to throw ${read.failure?.message}`];
  const [ours, theirs] = [factsOf(read), factsOf(real)];
  const idOf = ({ id }: DeclaredOperator) => (id.known ? id.value : undefined);
  const hasAllIds = read.gaps.length === 0 && read.operators.every(({ id }) => id.known);
  const found = read.operators
    .filter((one) => one.id.known && !real.operators.some((other) => idOf(other) === idOf(one)))
    .map((one) => `${one.name}: Flink has no operator ${idOf(one)}`);
  for (const operator of real.operators) {
    const other = read.operators.find((one) => idOf(one) === idOf(operator));
    if (!other && hasAllIds) found.push(`${operator.name}: no operator ${idOf(operator)} was read`);
    if (!other) continue;
    for (const label of new Set([...ours.keys(), ...theirs.keys()])) {
      const [left, right] = [ours.get(label), theirs.get(label)];
      if (!label.startsWith(idOf(operator)!) || left === right) continue;
      if (left === undefined && unknownsOf(other).length > 0) continue;
      if (right === undefined && unknownsOf(operator).length > 0) continue;
      // A state that one side lacks is said once.
      if ((left ?? right) !== 'declared' && (left === undefined || right === undefined)) continue;
      found.push(`${operator.name}, ${label.slice(33)}: Flink has ${right}, but ${left} was read`);
    }
  }
  return found;
}
