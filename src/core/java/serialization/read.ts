import { FormatError } from '../../io/errors.ts';
import { type ByteReader, TruncatedError } from '../../io/reader.ts';
import {
  type ClassData,
  type ClassDescriptor,
  type Content,
  FIRST_HANDLE,
  type FieldDescriptor,
  type FieldValue,
  FLAG,
  ofKind,
  PRIMITIVE_SIZES,
  type Primitive,
  STREAM_HEADER,
  type StreamArray,
  type StreamObject,
  type StreamString,
  TAG,
  type Written,
} from './model.ts';

/** Where a class's own `writeObject` puts its fields. The stream does not say, so it is found by what parses. */
type FieldPlacement = 'first' | 'omitted' | 'after-block';
type Placements = ReadonlyMap<string, FieldPlacement>;

/** A descriptor or an enum has its handle before it is whole, and cannot be referred to until then. */
type Handles = (Content | undefined)[];

const MAX_ATTEMPTS = 32;
const SUSPECTS_PER_FAILURE = 4;
const MAX_HIERARCHY = 64;
// Classes without fields take no bytes in an object, so the input's size alone does not bound them.
const CLASS_DATA_PER_BYTE = 2;

export function readPrimitive(input: ByteReader, code: string): Primitive {
  switch (code) {
    case 'Z':
      return input.boolean();
    case 'B':
      return input.i8();
    case 'C':
      return input.u16();
    case 'S':
      return input.i16();
    case 'I':
      return input.i32();
    case 'J':
      return input.i64();
    case 'F':
      return input.f32();
    default:
      return input.f64();
  }
}

/** One reading of a stream, as the Java Object Serialization Specification gives its grammar. */
class Parser {
  /** Classes whose data might be read another way, the latest last. */
  readonly suspects = new Set<string>();
  private readonly start: number;
  private classData = 0;

  constructor(
    private readonly input: ByteReader,
    private readonly placements: Placements,
    private readonly handles: Handles,
  ) {
    this.start = input.pos;
  }

  content(): Content {
    const { input } = this;
    const tag = input.u8();
    switch (tag) {
      case TAG.null:
        return null;
      case TAG.reference: {
        const found = this.handles[input.i32() - FIRST_HANDLE];
        if (!found) throw input.error('bad-value', 'a Java back reference points at nothing', input.pos - 4);
        return found;
      }
      case TAG.string:
        return this.remember({ kind: 'string', text: input.utf() });
      case TAG.longString:
        return this.remember({ kind: 'string', text: input.modifiedUtf8(input.checkCount(input.safeI64())) });
      case TAG.exception:
        throw input.error('bad-value', 'Java gave up writing this object with an exception', input.pos - 1);
      default:
        return input.nested(() => this.compound(tag));
    }
  }

  private compound(tag: number): Content {
    switch (tag) {
      case TAG.descriptor:
      case TAG.proxyDescriptor:
        return this.rememberWhenWhole(() => this.newDescriptor(tag));
      case TAG.class:
        return this.remember({ kind: 'class', descriptor: this.descriptor() });
      case TAG.enum: {
        const descriptor = this.descriptor();
        return this.rememberWhenWhole(() => ({ kind: 'enum', descriptor, constant: this.string() }));
      }
      case TAG.array:
        return this.array(this.descriptor());
      case TAG.object:
        return this.object(this.descriptor());
      default:
        throw this.input.error('bad-value', `${tag} does not start a Java object`, this.input.pos - 1);
    }
  }

  private remember<T extends Content>(content: T): T {
    this.handles.push(content);
    return content;
  }

  private rememberWhenWhole(read: () => Content): Content {
    const handle = this.handles.push(undefined) - 1;
    return (this.handles[handle] = read());
  }

  private expect<T>(found: T | undefined, what: string): T {
    if (found === undefined) throw this.input.error('bad-value', `${what} is expected in the Java stream`);
    return found;
  }

  private string(): StreamString {
    return this.expect(ofKind(this.content(), 'string'), 'a string');
  }

  private descriptor(content = this.content()): ClassDescriptor {
    return this.expect(ofKind(content, 'descriptor'), 'a class');
  }

  private newDescriptor(tag: number): ClassDescriptor {
    const { input } = this;
    const head =
      tag === TAG.proxyDescriptor
        ? { name: '$Proxy', uid: 0n, flags: FLAG.serializable, fields: [], interfaces: input.list(() => input.utf()) }
        : {
            name: input.utf(),
            uid: input.i64(),
            flags: input.u8(),
            fields: Array.from({ length: input.checkCount(input.i16(), 3) }, () => this.fieldDescriptor()),
          };
    const annotations = this.written();
    const superclass = this.content();
    return { kind: 'descriptor', ...head, annotations, superclass: superclass && this.descriptor(superclass) };
  }

  private fieldDescriptor(): FieldDescriptor {
    const code = this.typeCode(String.fromCharCode(this.input.u8()));
    return { code, name: this.input.utf(), signature: code in PRIMITIVE_SIZES ? undefined : this.string() };
  }

  private typeCode(code: string): string {
    return this.expect(/^[BCDFIJSZL[]$/.exec(code)?.[0], 'a type');
  }

  private array(descriptor: ClassDescriptor): StreamArray {
    const { input } = this;
    const size = PRIMITIVE_SIZES[this.typeCode(descriptor.name.startsWith('[') ? descriptor.name.charAt(1) : '')];
    if (size) return this.remember({ kind: 'array', descriptor, items: input.take(size * input.count(size)) });
    const items: Content[] = [];
    const array = this.remember<StreamArray>({ kind: 'array', descriptor, items });
    for (let left = input.count(); left > 0; left--) items.push(this.content());
    return array;
  }

  private object(descriptor: ClassDescriptor): StreamObject {
    const { input } = this;
    const data: ClassData[] = [];
    const object = this.remember<StreamObject>({ kind: 'object', descriptor, data });
    if (descriptor.flags & FLAG.externalizable) {
      if (!(descriptor.flags & FLAG.blockData))
        throw input.error('unsupported', `${descriptor.name} wrote itself without marking its end`);
      data.push({ descriptor, before: [], fields: [], written: this.written() });
      return object;
    }
    const hierarchy: ClassDescriptor[] = [];
    for (let level: ClassDescriptor | null = descriptor; level; level = level.superclass) {
      if (
        hierarchy.push(level) > MAX_HIERARCHY ||
        ++this.classData > MAX_HIERARCHY + CLASS_DATA_PER_BYTE * (input.pos - this.start)
      )
        throw input.error('limit', `${descriptor.name} has too many superclasses`);
    }
    for (const level of hierarchy.toReversed()) data.push(this.data(level));
    return object;
  }

  private data(descriptor: ClassDescriptor): ClassData {
    const { input } = this;
    if (!(descriptor.flags & FLAG.writeMethod))
      return { descriptor, before: [], fields: this.fields(descriptor), written: [] };
    const next = input.bytes[input.pos] ?? 0;
    const doubtful = descriptor.fields.length > 0 && next >= TAG.null && next <= TAG.enum;
    const suspect = (): void => {
      this.suspects.delete(descriptor.name);
      if (doubtful) this.suspects.add(descriptor.name);
    };
    suspect();
    const placement = this.placements.get(descriptor.name) ?? 'first';
    const before = placement === 'after-block' ? [this.expect(this.block(), 'a block of data')] : [];
    const fields = placement === 'omitted' ? [] : this.fields(descriptor);
    suspect();
    return { descriptor, before, fields, written: this.written() };
  }

  private fields({ fields }: ClassDescriptor): FieldValue[] {
    return fields.map(({ code, signature }) => {
      if (!signature) return readPrimitive(this.input, code);
      const value = this.content();
      if (value !== null && signature.text === 'Ljava/lang/String;') this.expect(ofKind(value, 'string'), 'a string');
      return value;
    });
  }

  private block(): Uint8Array | undefined {
    const { input } = this;
    const tag = input.u8();
    if (tag === TAG.block) return input.take(input.u8());
    if (tag === TAG.longBlock) return input.sizedBytes();
    input.pos--;
    return undefined;
  }

  private written(): Written[] {
    const items: Written[] = [];
    while (this.input.u8() !== TAG.end) {
      this.input.pos--;
      items.push(this.block() ?? this.content());
    }
    return items;
  }
}

function readObject(input: ByteReader, handles: Handles): Content {
  const [start, known] = [input.pos, handles.length];
  const errors: FormatError[] = [];

  // Another placement is pursued only if it gets further than the reading that it replaces.
  const attempt = (placements: Placements, reached: number): { root: Content } | undefined => {
    input.pos = start;
    handles.length = known;
    const parser = new Parser(input, placements, handles);
    try {
      return { root: parser.content() };
    } catch (error) {
      if (!(error instanceof FormatError) || error.code === 'limit') throw error;
      errors.push(error);
    }
    const failedAt = input.pos;
    if (failedAt <= reached) return undefined;
    const suspects = [...parser.suspects].filter((name) => !placements.has(name)).slice(-SUSPECTS_PER_FAILURE);
    for (const name of suspects.toReversed()) {
      for (const placement of ['omitted', 'after-block'] as const) {
        const found = errors.length < MAX_ATTEMPTS && attempt(new Map([...placements, [name, placement]]), failedAt);
        if (found) return found;
      }
    }
    return undefined;
  };

  const found = attempt(new Map(), -1);
  if (found) return found.root;
  // A reading that ran out of bytes may succeed once a cursor has loaded more.
  throw errors.find((error) => error instanceof TruncatedError) ?? errors[0]!;
}

/** A stream of several objects, which may refer to earlier ones. No class is loaded and nothing is run. */
export class JavaStream {
  private handles: Handles | undefined;

  /** Reads the next object, after the header if it is the first. Arrays and blocks in it are views of the input. */
  read(input: ByteReader): Content {
    if (!this.handles) input.expectI32(STREAM_HEADER, 'the header of a Java serialization stream');
    return readObject(input, (this.handles ??= []));
  }
}

/** Reads a stream of one object, and leaves `input` at its end. */
export function readJavaStream(input: ByteReader): Content {
  return new JavaStream().read(input);
}
