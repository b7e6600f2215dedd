import type { ByteReader } from '../../io/reader.ts';
import { Undecodable } from '../../model/undecodable.ts';
import { startsJavaObject } from './forms/foreign.ts';
import type { Generics, Slot } from './generics.ts';
import { newGenerics } from './generics-by-version.ts';
import { BOXES, type Form, KryoNode, type Part, type Reading } from './graph.ts';
import { ClassNeeded, type KryoSetup } from './setup.ts';
import { peek, readString } from './wire.ts';

export const NULL = 0;
/** As a class: its name follows. As a reference: the object follows. Greater numbers are ids, plus 2. */
export const FOLLOWS = 1;
export const FIRST_ID = 2;

const BOX_NAMES = new Set(BOXES.values());

/** Whether an object of this class is written once, and by its number after that. */
export function isShared(className: string, form: Form, { version }: KryoSetup): boolean {
  return !BOX_NAMES.has(className) && !(version === 5 && form.kind === 'enum');
}

/** Reads one value. Names and references count from its start. */
export class GraphReader implements Reading {
  readonly generics: Generics;
  readonly kept = new Map<unknown, unknown>();
  /** The classes met so far, the one that stopped the reading too. */
  readonly met = new Set<string>();
  private readonly names: string[] = [];
  private readonly objects: KryoNode[] = [];

  constructor(
    readonly facts: KryoSetup,
    readonly input: ByteReader,
  ) {
    this.generics = newGenerics(facts);
  }

  className(): string | null {
    const { input, names } = this;
    const start = input.pos;
    const tag = input.varint();
    if (tag === NULL) return null;
    const number = tag === FOLLOWS ? input.varint() : tag - FIRST_ID;
    if (tag === FOLLOWS && number === names.length) names.push(this.facts.storedAs(readString(input)));
    const name = tag === FOLLOWS ? names[number] : this.facts.ids.nameOf(number);
    if (!name) throw input.error('bad-value', `Kryo knows no class by the number ${number}`, start);
    this.met.add(name);
    return name;
  }

  part(parts: Part[], slot: Slot = {}): Part {
    const node = new KryoNode('', this.input.pos);
    const index = parts.push(node) - 1;
    return (parts[index] = this.input.nested(() => this.object(node, slot)));
  }

  private object(node: KryoNode, slot: Slot): Part {
    const { input, facts, generics } = this;
    const { declared, hint } = slot;
    const box = declared && BOXES.get(declared);
    if (box) return this.fill(node, box, facts.formOf(box), undefined);

    // Null is the same byte with and without a class, so it needs no class to be known.
    if (!slot.isNeverNull && peek(input) === NULL) {
      if (declared !== undefined && slot.setsHint && facts.model(declared)?.isFinal)
        generics.handOver(declared, undefined);
      input.skip(1);
      return null;
    }
    const isImplied = declared !== undefined && (slot.isExact || facts.isFinal(declared));
    const className = isImplied ? declared : this.className();
    if (className === null) return null;
    this.met.add((node.className = className));

    const form = this.formOf(className);
    const shared = isShared(className, form, facts);
    if (shared || (isImplied && !slot.isNeverNull)) {
      const start = input.pos;
      const marker = input.varint();
      if (marker !== FOLLOWS) {
        const earlier = shared ? this.objects[marker - FIRST_ID] : undefined;
        if (!earlier || earlier.className !== className)
          throw input.error('bad-value', `a Kryo reference points at no ${className}`, start);
        generics.handOver(className, undefined);
        return earlier;
      }
    }
    if (shared) this.objects.push(node);
    if (slot.setsHint) generics.handOver(className, hint);
    return this.fill(node, className, form, hint);
  }

  /** An exception needs no class, since its Java stream describes it. */
  private formOf(className: string): Form {
    try {
      return this.facts.formOf(className);
    } catch (error) {
      if (!(error instanceof ClassNeeded) || peek(this.input) !== FOLLOWS) throw error;
      this.input.pos++;
      const isJava = startsJavaObject(this, className);
      this.input.pos--;
      if (!isJava) throw error;
      return this.facts.throwableForm;
    }
  }

  private fill(node: KryoNode, className: string, form: Form, hint: Slot['hint']): KryoNode {
    node.className = className;
    form.read(this, node, hint);
    node.end = this.input.pos;
    return node;
  }
}

export interface Graph {
  readonly root: Part;
  readonly met: ReadonlySet<string>;
  /** Why the rest could not be read. The graph is sound up to there. */
  readonly stop?: Undecodable;
  /** Why Kryo itself may fail on these bytes. */
  readonly flaw?: string | undefined;
}

/** Throws `FormatError` for bytes that Kryo did not write with these classes. */
export function readGraph(setup: KryoSetup, input: ByteReader): Graph {
  const reader = new GraphReader(setup, input);
  const roots: Part[] = [];
  try {
    return { root: reader.part(roots), met: reader.met, flaw: reader.generics.flaw };
  } catch (error) {
    if (!(error instanceof Undecodable)) throw error;
    return { root: roots[0]!, met: reader.met, stop: error };
  }
}
