import { ValueError } from '../../io/errors.ts';
import { LIMITS } from '../../io/limits.ts';
import type { ByteWriter } from '../../io/writer.ts';
import { arrayClassOf } from '../../java/primitives.ts';
import type { Decimal } from '../../model/numbers.ts';
import type { RestoreContext, TypeSerializer, TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import { inField, isObject, objectMaker, type Value, type ValueObject } from '../../model/value.ts';
import { OBJECT_ARRAY, PRIMITIVE_ARRAYS, STRING_ARRAY } from '../basic/arrays.ts';
import { BIG_DECIMAL, toTwosComplement } from '../basic/big-numbers.ts';
import { ARRAY_LIST, LIST, MAP, SET } from '../basic/collections.ts';
import { NULLABLE } from '../basic/nullable.ts';
import { STRING } from '../basic/string.ts';
import { TUPLE } from '../basic/tuple.ts';
import { converter, isScalar } from '../evolution/convert-value.ts';
import type { TranscodeContext } from '../evolution/transcode.ts';
import { PojoSnapshot } from '../pojo/snapshot.ts';
import { isCollectionOf, scalarSnapshot } from './convert-node.ts';
import type { KryoNode, Part } from './graph.ts';
import { KryoSetup } from './setup.ts';
import { unfoldingBudget, weightOf } from './show.ts';
import { KryoSnapshot } from './snapshot.ts';
import { writeGraph } from './writer.ts';

const EXACT = '@exact';
// What Flink's own serializers make on reading, and the classes that lose nothing by that.
const PLAIN_COLLECTION =
  /^java\.util\.(ArrayList|HashSet|HashMap|Arrays\$ArrayList|Collections\$(Empty|Singleton)\w+|ImmutableCollections\$\w+)$/;

const CONTAINERS = new Set(
  [...Object.values(PRIMITIVE_ARRAYS), STRING_ARRAY, OBJECT_ARRAY, TUPLE, LIST, ARRAY_LIST, SET, MAP].map(
    ({ className }) => className,
  ),
);

/** Whether `NativeWriter` has a way to write a whole value with this serializer. */
export function canWriteNatively(target: Snapshot): boolean {
  if (target.className === NULLABLE.className) return canWriteNatively(target.children[0]!.snapshot);
  return target instanceof PojoSnapshot || CONTAINERS.has(target.className) || isScalar(target);
}

/** Writes objects that Kryo stored with Flink's own serializers. The parts that stay under Kryo are written as graphs. */
export class NativeWriter {
  private readonly serializer: TypeSerializer;
  private readonly setups = new Map<KryoSnapshot, KryoSetup>();
  /** Writers of the parts that a value would not say exactly. It names them by their place here. */
  private exact: ((out: ByteWriter) => void)[] = [];
  private readonly open = new Set<KryoNode>();
  private readonly seen = new Set<KryoNode>();
  private budget = 0;

  constructor(
    private readonly target: Snapshot,
    private readonly classes: KryoSetup,
    private readonly context: TranscodeContext,
  ) {
    const restoring: RestoreContext = {
      ...context.newDecoding,
      part: (serializer) => serializer,
      nested: (snapshot) => {
        const inner = snapshot.restoreSerializer(restoring);
        const write: TypeSerializer['write'] = (out, value) =>
          isObject(value) && EXACT in value ? this.exact[value[EXACT] as number]!(out) : inner.write(out, value);
        return snapshot.children.length === 0 ? { ...inner, write } : inner;
      },
    };
    this.serializer = restoring.nested(target);
  }

  /** `size` is that of the stored bytes. Throws `ValueError`. */
  write(out: ByteWriter, root: Part, size: number): void {
    this.exact = [];
    this.open.clear();
    this.seen.clear();
    this.budget = unfoldingBudget(size);
    this.serializer.write(out, this.value(root, this.target));
  }

  private exactly(write: (out: ByteWriter) => void): ValueObject {
    return { [EXACT]: this.exact.push(write) - 1 };
  }

  private value(node: Part, snapshot: Snapshot): Value {
    if (node === null) return null;
    if (snapshot.className === NULLABLE.className) return this.value(node, snapshot.children[0]!.snapshot);
    if (this.open.has(node) || this.open.size >= LIMITS.nesting)
      throw new ValueError(`a ${node.className} holds itself or is nested too deeply, which only Kryo can store`);
    if (this.seen.has(node)) {
      if ((this.budget -= weightOf(node)) < 0)
        throw new ValueError('it repeats its shared parts too often to write each out');
      if (node.shape !== 'scalar')
        this.context.note('shared-object-copied', 'An object that several places shared is copied to each').count++;
    }
    this.seen.add(node);
    if (snapshot instanceof KryoSnapshot) return this.underKryo(node, snapshot);
    this.open.add(node);
    const value = node.shape === 'scalar' ? this.scalar(node, snapshot) : this.composite(node, snapshot);
    this.open.delete(node);
    if (value === undefined)
      throw new ValueError(`there is no conversion of a ${node.className} under Kryo to ${snapshot.describe().type}`);
    return value;
  }

  private underKryo(node: KryoNode, snapshot: KryoSnapshot): ValueObject {
    const { version, classes } = this.classes;
    if (!this.setups.has(snapshot)) this.setups.set(snapshot, new KryoSetup(version, snapshot.settings, classes));
    return this.exactly((out) => {
      const start = out.length;
      writeGraph(this.setups.get(snapshot)!, out, node);
      if ((this.budget -= (out.length - start) >> 3) < 0)
        throw new ValueError('it repeats its shared parts too often to write each out');
    });
  }

  private scalar(node: KryoNode, snapshot: Snapshot): Value | undefined {
    const array = Object.entries(PRIMITIVE_ARRAYS).find(([, { className }]) => className === snapshot.className)?.[0];
    if (array) return node.className === arrayClassOf(array) ? node.value : undefined;
    const own = scalarSnapshot(this.classes, node.className);
    if (!own) return undefined;
    if (own.className !== snapshot.className || own.userClass !== snapshot.userClass) {
      const convert = converter(own, snapshot);
      if (convert)
        this.context.note('value-converted', `${own.describe().type} becomes ${snapshot.describe().type}`).count++;
      return convert?.(node.value);
    }
    if (own !== BIG_DECIMAL) return node.value;
    // Plain digits cannot tell a negative scale.
    const { unscaled, scale } = node.data as Decimal;
    return this.exactly((out) => {
      const bytes = toTwosComplement(unscaled);
      out.i32(bytes.length + 4);
      out.copy(bytes);
      out.i32(scale);
    });
  }

  private composite(node: KryoNode, snapshot: Snapshot): Value | undefined {
    if (snapshot instanceof PojoSnapshot) return this.pojo(node, snapshot);
    const inner = snapshot.children.map((child) => child.snapshot);
    const parts = (of: readonly Snapshot[]): Value[] =>
      node.parts.map((part, index) => this.value(part, of[index % of.length]!));
    const isArray = node.className.startsWith('[');
    switch (snapshot.className) {
      case STRING_ARRAY.className:
        return isArray ? parts([STRING]) : undefined;
      case OBJECT_ARRAY.className:
        return isArray ? parts(inner) : undefined;
      case TUPLE.className:
        return node.className === snapshot.userClass
          ? inner.map((each, index) => this.field(node, `f${index}`, each))
          : undefined;
      case LIST.className:
      case ARRAY_LIST.className:
        return this.isCollection(node, 'Collection') ? parts(inner) : undefined;
      case SET.className:
        return this.isCollection(node, 'Set') ? parts(inner) : undefined;
      case MAP.className: {
        if (node.shape !== 'entries' || !this.isCollection(node, '')) return undefined;
        const flat = parts(inner);
        return Array.from({ length: flat.length / 2 }, (_, index) => flat.slice(2 * index, 2 * index + 2));
      }
      default:
        return undefined;
    }
  }

  private isCollection(node: KryoNode, kind: string): boolean {
    if (!isCollectionOf(this.classes, node, kind)) return false;
    if (!PLAIN_COLLECTION.test(node.className)) {
      const [made, lost] =
        kind === 'Collection' ? ['ArrayList', 'class'] : [kind === 'Set' ? 'HashSet' : 'HashMap', 'class and order'];
      this.context.note(
        'collection-simplified',
        `Flink reads a ${node.className} back as a plain ${made}, without its ${lost}`,
      ).count++;
    }
    return true;
  }

  private field(node: KryoNode, name: string, snapshot: Snapshot): Value {
    try {
      const part = node.parts[node.fields.findIndex(({ label }) => label === name)];
      if (part === undefined) throw new ValueError(`${node.className} has no such field`);
      return this.value(part, snapshot);
    } catch (error) {
      throw inField(error, name);
    }
  }

  private pojo(node: KryoNode, declared: PojoSnapshot): Value | undefined {
    const { className } = node;
    if (node.shape !== 'fields' || !this.classes.supertypes(className).has(declared.userClass)) return undefined;
    const snapshot =
      className === declared.userClass
        ? declared
        : (declared.subclasses.find(({ name }) => name === className)?.snapshot ??
          this.context.newDecoding.snapshotOfClass?.(className));
    if (snapshot instanceof KryoSnapshot) return { '@class': className, ...this.underKryo(node, snapshot) };
    if (!(snapshot instanceof PojoSnapshot) || snapshot.fields.length !== node.fields.length) return undefined;
    const object = objectMaker(snapshot.fields.map(({ name }) => name))();
    object['@class'] = className;
    for (const { name, snapshot: field } of snapshot.fields) object[name] = this.field(node, name, field);
    return object;
  }
}
