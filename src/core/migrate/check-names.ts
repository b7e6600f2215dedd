import { avroTypesOf } from '../families/avro/names.ts';
import { AvroSnapshot } from '../families/avro/snapshot.ts';
import { PojoSnapshot } from '../families/pojo/snapshot.ts';
import { InputError } from '../io/errors.ts';
import type { TargetJob } from '../job/model.ts';
import { absent } from '../model/nearest.ts';
import { type TypeSerializerSnapshot, walkSnapshots } from '../model/snapshot.ts';
import { renamedClass } from '../plan/rules.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import { findOperator, selectStates } from '../savepoint/select.ts';

function storedSnapshots({ operators }: Savepoint): TypeSerializerSnapshot[] {
  const roots = operators.flatMap(({ states }) =>
    states.flatMap(({ views }) => views.flatMap(({ schema }) => Object.values(schema))),
  );
  return [...new Set<TypeSerializerSnapshot | undefined>(roots)].flatMap((root) =>
    root ? [...walkSnapshots(root)] : [],
  );
}

function refuseRepeats(names: readonly string[], what: string): void {
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated !== undefined)
    throw new InputError(`The plan has two entries for ${what} ${repeated}. Join them into one.`);
}

function checkClasses(savepoint: Savepoint, { plan, classes }: TargetJob): void {
  const snapshots = storedSnapshots(savepoint);
  const stored = new Set(
    snapshots.flatMap((snapshot) => [
      ...(snapshot instanceof AvroSnapshot ? avroTypesOf(snapshot, plan).keys() : []),
      ...(snapshot.userClass === undefined ? [] : [snapshot.userClass]),
      ...(snapshot instanceof PojoSnapshot
        ? snapshot.fields.flatMap(({ declaringClass }) => declaringClass ?? [])
        : []),
    ]),
  );
  const known = [...stored, ...(savepoint.decoding.classes?.names() ?? [])];
  // A subclass, or a class under Kryo, may be named by values alone; then only the classes given can vouch for it.
  const exists = (name: string): boolean =>
    known.some((other) => other === name || other.startsWith(`${name}$`)) ||
    (renamedClass(plan, name) === name && classes.names().includes(name));

  for (const { from, fields = [] } of plan.classes ?? []) {
    if (!exists(from)) throw absent('stored class', from, known);
    refuseRepeats(
      fields.map(({ field }) => field),
      `the field of ${from} named`,
    );
  }
  for (const { from } of plan.packages ?? []) {
    if (!known.some((name) => name.startsWith(`${from}.`)))
      throw absent(
        'stored class in a package',
        from,
        known.map((name) => name.replace(/\.[^.]*$/, '')),
      );
  }
}

/** Refuses a plan that names something absent, or says two things of one. Fields and constants are checked as they are used. */
export function checkNames(savepoint: Savepoint, job: TargetJob): void {
  const { operators = [], states = [], classes = [], packages = [] } = job.plan;
  const members = (rule: object, place: string): string[] =>
    Object.keys(rule)
      .filter((name) => !['from', 'operator', 'state', 'delete', 'set'].includes(name))
      .map((name) => `"${name}" of ${place}`);
  refuseRepeats(
    operators.flatMap((rule) => members(rule, `the operator ${findOperator(savepoint, rule.from).id}`)),
    'the',
  );
  refuseRepeats(
    states.flatMap((rule) =>
      members(rule, `the state ${rule.state} of ${selectStates(savepoint, rule)[0]!.operator.id}`),
    ),
    'the',
  );
  refuseRepeats(
    classes.map(({ from }) => from),
    'the class',
  );
  refuseRepeats(
    packages.map(({ from }) => from),
    'the package',
  );
  if (classes.length + packages.length > 0) checkClasses(savepoint, job);
}
