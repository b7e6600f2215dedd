import { Frame } from './bytecode.ts';
import type { Body } from './compiled-class.ts';
import type { Member } from './constant-pool.ts';
import { concatenate, isTrue } from './arithmetic.ts';
import { itemOf, lengthOf, newArray, setItem } from './arrays.ts';
import type { FieldOf, Machine } from './machine.ts';
import { concatenatedParts, type Runtime } from './runtime.ts';
import { escape, NULL, THIS, Thrown, Unknowable, unknown, type Value } from './values.ts';

function giveUp(reason: string): never {
  throw new Unknowable(reason);
}

/** Sees only the object under construction, so that bytecode gives just what the same class's source gives. */
function runtimeOf(machine: Machine): Runtime {
  function fieldOf({ owner, name }: Member, target: Value | undefined): FieldOf | undefined {
    if (target && target.kind !== 'this') return undefined;
    return machine.findField(owner, name) ?? (target && giveUp(`the field ${name} is not among the classes given`));
  }
  return {
    newArray,
    lengthOf,
    itemOf,
    setItem,
    getField(member, target) {
      if (!target) return machine.staticField(member.owner, member.name);
      const found = fieldOf(member, target);
      return found ? machine.read(found) : unknown(`${member.name} of another object is not known`);
    },
    putField(member, target, value) {
      const found = fieldOf(member, target);
      if (found) machine.write(found, value);
      else escape([value], `it is stored in ${member.name}`);
    },
    allocate: (className) => unknown(`${className} is not constructed`),
    classObject: () => unknown('it is a class'),
    instanceOf: () => giveUp('it tests the class of a value'),
    throwValue() {
      throw new Thrown('it throws');
    },
    raise: (_, message) => giveUp(message),
    invoke({ owner, name, descriptor, target, args }, how) {
      if (!target) {
        // Lombok moves the initialiser of a `@Builder.Default` field into such a method.
        const [moved] = name.startsWith('$default$') && args.length === 0 ? machine.routines(owner, name) : [];
        return moved?.descriptor === descriptor ? machine.run(moved, args) : machine.callStatic(owner, name, args);
      }
      if (target.kind !== 'this')
        return name === '<init>' ? machine.newObject(owner, args) : machine.callMethod(target, name, args);
      if (name !== '<init>') return machine.call(owner, name, args, { isSuper: how === 'special', descriptor });
      machine.construct(owner, args, descriptor);
      return NULL;
    },
    callSite(site) {
      const parts = concatenatedParts(site);
      return parts ? concatenate(parts) : escape(site.args, 'it is a function');
    },
  };
}

/** Follows one path through a constructor, a static initialiser or a method that they call. */
export function runInitialiser(machine: Machine, body: Body, args: readonly Value[]): Value {
  if (body.handlers.length > 0) giveUp(`${body.method.raw.name}(…) handles exceptions, which is not followed`);
  const frame = new Frame(runtimeOf(machine), body, body.method.isStatic ? args : [THIS, ...args]);
  for (const { code } = frame; ; ) {
    const transfer = machine.step(() => frame.step());
    if (!transfer) continue;
    if ('returns' in transfer) return transfer.returns;
    if (transfer.condition) isTrue(transfer.condition);
    const target = transfer.targets[0]!;
    if (target < 0 || target >= code.end) throw code.error('bad-value', 'a jump leaves its method');
    if (target < code.pos) giveUp('it has a loop, which is not followed');
    code.pos = target;
  }
}
