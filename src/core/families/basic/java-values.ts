import { LIMITS } from '../../io/limits.ts';
import type { ByteReader } from '../../io/reader.ts';
import { toBase64 } from '../../io/text.ts';
import { elementsOf, isSet } from '../../java/serialization/collections.ts';
import {
  type Content,
  isContent,
  type StreamArray,
  type StreamObject,
  type Written,
} from '../../java/serialization/model.ts';
import { JavaStream, readPrimitive } from '../../java/serialization/read.ts';
import { Undecodable } from '../../model/undecodable.ts';
import { unordered } from '../../model/unordered.ts';
import { objectMaker, rawValue, type Value } from '../../model/value.ts';
import { primitiveValue, readerOf, scalarValue } from './java-scalars.ts';

// A shared object is shown at each place that holds it, so a few bytes could unfold into billions of values.
const UNFOLDING = { free: 100_000, perByte: 64 };

const isJdk = (className: string): boolean => className.startsWith('java.');

class Renderer {
  private readonly open = new Set<Content>();
  private budget = UNFOLDING.free;

  /** `size` is that of the bytes which the object was read from. */
  root(content: Content, size: number, declared: string | undefined): Value {
    this.open.clear();
    this.budget += UNFOLDING.perByte * size;
    return this.value(content, declared);
  }

  /** `declared` is the signature of the place that holds the content, such as `Lcom/acme/Dog;`. */
  private value(content: Written, declared?: string): Value {
    if (!isContent(content)) return { '@bytes': toBase64(this.spendOn(content)) };
    this.spend(1);
    if (content === null) return null;
    switch (content.kind) {
      case 'string':
        return this.spendOn(content.text);
      case 'enum':
        return this.spendOn(content.constant.text);
      case 'class':
        return this.spendOn(content.descriptor.name);
      case 'descriptor':
        return this.spendOn(content.name);
      default:
        return this.container(content, declared);
    }
  }

  private spend(units: number): void {
    this.budget -= units;
    if (this.budget < 0) throw new Undecodable('The Java object repeats its shared parts too often to be shown.');
  }

  private spendOn<T extends { length: number }>(data: T): T {
    this.spend(data.length >> 3);
    return data;
  }

  private container(content: StreamArray | StreamObject, declared: string | undefined): Value {
    if (this.open.has(content)) return { '@cycle': this.spendOn(content.descriptor.name) };
    if (this.open.size >= LIMITS.nesting) throw new Undecodable('The Java object is nested too deeply to be shown.');
    this.open.add(content);
    const value = content.kind === 'array' ? this.array(content) : this.object(content, declared);
    this.open.delete(content);
    return typeof value === 'string' ? this.spendOn(value) : value;
  }

  private array({ descriptor, items }: StreamArray): Value {
    const component = descriptor.name.slice(1);
    if (!(items instanceof Uint8Array)) return items.map((item) => this.value(item, component));
    if (component === 'B') return toBase64(items);
    this.spend(items.length);
    const [input, code] = [readerOf(items), component.charAt(0)];
    const values: Value[] = [];
    while (input.remaining > 0) values.push(primitiveValue(code, readPrimitive(input, code)));
    return values;
  }

  private elements(object: StreamObject): Value | undefined {
    const found = elementsOf(object);
    const values = found?.items.map((item) => this.value(item));
    if (!values || !found?.isMap) return values && unordered(values, () => isSet(object));
    return unordered(Array.from({ length: values.length / 2 }, (_, index) => values.slice(2 * index, 2 * index + 2)));
  }

  private object(object: StreamObject, declared: string | undefined): Value {
    const { name, interfaces } = object.descriptor;
    const scalar = scalarValue(object);
    if (scalar !== undefined) return scalar;
    const elements = this.elements(object);
    if (elements !== undefined && isJdk(name)) return elements;

    const members = new Map<string, Value>();
    if (declared?.replaceAll('/', '.') !== `L${name};`) members.set('@class', this.spendOn(name));
    if (interfaces) members.set('@interfaces', this.spendOn(interfaces.join(', ')));
    if (elements !== undefined) members.set('@elements', elements);
    // A field that a subclass hides is named with its class.
    const add = (member: string, owner: string, value: Value): unknown =>
      members.set(this.spendOn(members.has(member) ? `${owner}.${member}` : member), value);
    for (const { descriptor, before, fields, written } of object.data.toReversed()) {
      if (elements !== undefined && isJdk(descriptor.name)) continue;
      this.spend(fields.length);
      fields.forEach((field, index) => {
        const { code, name: member, signature } = descriptor.fields[index]!;
        add(
          member,
          descriptor.name,
          isContent(field) ? this.value(field, signature?.text) : primitiveValue(code, field),
        );
      });
      const own = [...before, ...written].map((item) => this.value(item));
      if (own.length > 0) add('@written', descriptor.name, own);
    }
    return Object.assign(objectMaker([...members.keys()])(), Object.fromEntries(members));
  }
}

/**
 * Reads the objects of one stream as values. An object names its class unless that is `declaredClass`, what its own
 * `writeObject` added is in `@written`, and an object within itself is `{"@cycle": class}`.
 */
export class JavaValueStream {
  private readonly stream = new JavaStream();
  private readonly renderer = new Renderer();

  read(input: ByteReader, declaredClass?: string): { root: Content; value: Value } {
    const start = input.pos;
    const root = this.stream.read(input);
    try {
      return { root, value: this.renderer.root(root, input.pos - start, declaredClass && `L${declaredClass};`) };
    } catch (error) {
      if (!(error instanceof Undecodable)) throw error;
      return { root, value: rawValue(input.bytes.subarray(start, input.pos), error.message) };
    }
  }
}

export function readJavaValue(input: ByteReader, declaredClass?: string): Value {
  return new JavaValueStream().read(input, declaredClass).value;
}
