import { UnknownSnapshot } from '../../../families/shared/unknown.ts';
import { ByteWriter } from '../../../io/writer.ts';
import type { Evaluator } from '../../../java/evaluation/evaluator.ts';
import type { Call } from '../../../java/evaluation/runtime.ts';
import {
  type Instance,
  ITEMS,
  items,
  NULL,
  string,
  textOf,
  type Value,
  wholeNumber,
} from '../../../java/evaluation/values.ts';
import { calledWith, simpleName } from '../flink-objects.ts';

// The snapshot of a serializer that the job wrote itself.

/** That of SimpleTypeSerializerSnapshot. */
const SIMPLE_VERSION = 3;
const OUTPUT = 'org.apache.flink.core.memory.DataOutputView';
const WIDTHS = new Map([
  ['writeBoolean', 1],
  ['writeByte', 1],
  ['writeShort', 2],
  ['writeInt', 4],
  ['writeLong', 8],
]);

/** Notes a call on the output that `writeSnapshot` is given. */
export function outputCall(evaluator: Evaluator, { name, target, args }: Call): Value | undefined {
  const isGiven = (value: Value | undefined): value is Instance =>
    value?.kind === 'object' && value.className === OUTPUT && value.slots.has(ITEMS);
  const output = [target, ...args].find(isGiven);
  if (!output) return undefined;
  const held = evaluator.itemsOf(output);
  const next = held && output === target && evaluator.held([...held, items([string(name), ...args])]);
  evaluator.heap.set(output, ITEMS, next || evaluator.unknown('what it writes is not followed'));
  return output === target ? NULL : undefined;
}

function bodyOf(evaluator: Evaluator, snapshot: Instance): Uint8Array | undefined {
  const output = evaluator.heap.make(OUTPUT, {}, [[ITEMS, items([])]]);
  const calls = evaluator.callMethod(snapshot, 'writeSnapshot', [output]) && evaluator.itemsOf(output);
  if (!calls) return undefined;
  const out = new ByteWriter();
  for (const call of calls) {
    const [method, value] = call.kind === 'items' ? call.items : [];
    const width = WIDTHS.get(textOf(method) ?? '');
    if (textOf(method) === 'writeUTF' && value?.kind === 'string' && value.text.length < 10_000) out.utf(value.text);
    else if (width && value?.kind === 'primitive')
      for (let at = width - 1; at >= 0; at--) out.u8(Number(BigInt.asUintN(8, BigInt(value.value) >> BigInt(8 * at))));
    else return undefined;
  }
  return out.written();
}

/** Equal bytes are taken to restore, so a snapshot with its own rules has to accept itself. */
function acceptsItself(evaluator: Evaluator, serializer: Instance, snapshot: Instance): boolean {
  const methods = evaluator.methodsOf(snapshot, (name) => name === 'resolveSchemaCompatibility');
  return (
    methods.length > 0 &&
    methods.every((method) => {
      const given = method.raw.descriptor.includes('Snapshot;)') ? snapshot : serializer;
      const answer = evaluator.run(method, [snapshot, given]);
      return calledWith(answer, 'compatibleAsIs') !== undefined;
    })
  );
}

/** Undefined unless all its bytes are known. */
export function customSnapshot(evaluator: Evaluator, serializer: Instance): UnknownSnapshot | undefined {
  const snapshot = evaluator.callMethod(serializer, 'snapshotConfiguration', []);
  if (snapshot?.kind !== 'object') return undefined;
  const { className } = snapshot;
  const base = simpleName(evaluator.classes.outside(className));
  if (base === 'SimpleTypeSerializerSnapshot') {
    const overridden = evaluator.methodsOf(snapshot, (name) =>
      /^(getCurrentVersion|(write|read)Snapshot|resolveSchemaCompatibility)$/.test(name),
    );
    return overridden.length > 0 ? undefined : new UnknownSnapshot(className, SIMPLE_VERSION, new Uint8Array(0));
  }
  if (base !== 'Object') return undefined;
  return evaluator.unlessDeadEnd(() => {
    const version = wholeNumber(evaluator.callMethod(snapshot, 'getCurrentVersion', []));
    const body = bodyOf(evaluator, snapshot);
    const isKnown = version !== undefined && body && acceptsItself(evaluator, serializer, snapshot);
    return isKnown ? new UnknownSnapshot(className, version, body) : undefined;
  });
}
