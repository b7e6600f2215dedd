import { ValueError } from '../../io/errors.ts';
import { LIMITS } from '../../io/limits.ts';
import type { ByteWriter } from '../../io/writer.ts';
import type { Generics, Slot } from './generics.ts';
import { newGenerics } from './generics-by-version.ts';
import { BOXES, type KryoNode, type Part, type Writing } from './graph.ts';
import { FIRST_ID, FOLLOWS, isShared, NULL } from './reader.ts';
import type { KryoSetup } from './setup.ts';
import { writeString } from './wire.ts';

class GraphWriter implements Writing {
  readonly generics: Generics;
  readonly kept = new Map<unknown, unknown>();
  private readonly names = new Map<string, number>();
  private readonly objects = new Map<KryoNode, number>();
  private readonly open = new Set<KryoNode>();

  constructor(
    readonly facts: KryoSetup,
    readonly out: ByteWriter,
  ) {
    this.generics = newGenerics(facts);
  }

  className(name: string | null): void {
    const { out, names } = this;
    if (name === null) return out.u8(NULL);
    const id = this.facts.idOf(name);
    if (id !== undefined) return out.varint(id + FIRST_ID);
    out.u8(FOLLOWS);
    out.varint(names.get(name) ?? names.size);
    if (names.has(name)) return;
    names.set(name, names.size);
    writeString(out, name, this.facts.version, true);
  }

  part(node: Part, slot: Slot = {}): void {
    const { out, facts, generics } = this;
    const { declared, hint } = slot;
    const box = declared && BOXES.get(declared);
    if (node === null && !box && !slot.isNeverNull) {
      if (declared !== undefined && slot.setsHint && facts.model(declared)?.isFinal)
        generics.handOver(declared, undefined);
      return out.u8(NULL);
    }
    const isImplied = declared !== undefined && (slot.isExact || facts.isFinal(declared));
    if (node === null || (isImplied && node.className !== (box ?? declared)))
      throw new ValueError(`${node ? `a ${node.className}` : 'null'} is not a ${declared}`);

    const { className } = node;
    const form = facts.formOf(className);
    if (form.isUnreadable) throw new ValueError(`Kryo ${facts.version} cannot read a ${className} back`);
    if (!isImplied) this.className(className);
    const earlier = this.objects.get(node);
    if (earlier !== undefined) {
      if (this.open.has(node) && !form.allowsCycles)
        throw new ValueError(`Kryo cannot read a ${className} that holds itself`);
      generics.handOver(className, undefined);
      return out.varint(earlier + FIRST_ID);
    }
    const shared = isShared(className, form, facts);
    if (shared) this.objects.set(node, this.objects.size);
    if (shared || (isImplied && !box && !slot.isNeverNull)) out.u8(FOLLOWS);
    if (slot.setsHint) generics.handOver(className, hint);
    if (this.open.add(node).size > LIMITS.nesting)
      throw new ValueError(`it is nested more than ${LIMITS.nesting} levels deep`);
    form.write(this, node, hint);
    this.open.delete(node);
  }
}

/** Writes one value with its classes and shared references. Throws `ValueError` for what Kryo would not read back. */
export function writeGraph(setup: KryoSetup, out: ByteWriter, root: Part): void {
  const writer = new GraphWriter(setup, out);
  writer.part(root);
  if (writer.generics.flaw) throw new ValueError(writer.generics.flaw);
}
