import { has } from '../../../java/evaluation/compiled-class.ts';
import { fieldDefault } from '../../../java/evaluation/objects.ts';
import type { Instance, Value } from '../../../java/evaluation/values.ts';
import { shortName } from '../../../java/type-text.ts';
import { FlinkThrows } from '../flink-objects.ts';
import type { Reading } from '../reading.ts';

// A function reaches its operator by Java serialization.

const SERIALIZABLE = 'java.io.Serializable';

const writesItself = ({ evaluator }: Reading, { className }: Instance): boolean =>
  evaluator.classes
    .lineage(className)
    .some(({ methods }) =>
      methods.some(({ name }) => /^(readObject|writeObject|readResolve|writeReplace|readExternal)$/.test(name)),
    );

/** The objects that are written with these. An enum constant is written by its name. */
function written(reading: Reading, roots: readonly Value[], skipsOuter: boolean): Set<Instance> {
  const { classes } = reading.evaluator;
  return reading.evaluator.reachable(roots, (object, key) => {
    const [owner = '', name] = `${key}`.split('#');
    if (classes.outside(object.className) === 'java.lang.Enum') return false;
    if (name === undefined) return /^(items|captured|f\d+)$/.test(owner);
    if (skipsOuter && (name.startsWith('this$') || writesItself(reading, object))) return false;
    return !has(classes.field(owner, name)?.raw.flags ?? 0, 'transient');
  });
}

/** Mirrors ClosureCleaner, where it is sure to fail. It drops the outer object of an inner class that does not use it. */
export function checkSerializable(reading: Reading, given: Value): void {
  const { classes } = reading.evaluator;
  const refused = [...written(reading, [given], true)].find(
    (object) =>
      !object.native && classes.find(object.className) && classes.isSubtype(object.className, SERIALIZABLE) === false,
  );
  if (!refused) return;
  const message = `A function holds a ${shortName(refused.className)}, which is not serializable.`;
  // It may be one of several objects, or be gone by the time that it is written.
  if (reading.evaluator.reachable([given], (object, key) => object.slots.get(key)?.kind !== 'unknown').has(refused))
    throw new FlinkThrows('org.apache.flink.api.common.InvalidProgramException', message);
}

/** Leaves the functions as a task manager gets them: without their transient fields. */
export function shipFunctions(reading: Reading, functions: readonly Value[]): void {
  const { evaluator } = reading;
  for (const object of written(reading, functions, false)) {
    if (evaluator.classes.outside(object.className) === 'java.lang.Enum') continue;
    const cause =
      writesItself(reading, object) &&
      evaluator.unknown(`${shortName(object.className)} serializes itself, which is not followed`);
    for (const field of evaluator.classes.allFields(object.className)) {
      const { flags } = field.raw;
      if (has(flags, 'transient') && !has(flags, 'static'))
        evaluator.heap.set(object, field.key, cause || fieldDefault(field));
    }
  }
}
