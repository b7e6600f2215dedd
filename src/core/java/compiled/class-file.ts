import { ByteReader } from '../../io/reader.ts';
import type { Code, Definition } from '../definition.ts';
import { Unknowable } from '../evaluation/values.ts';
import type { Access, JavaClass, JavaField, JavaMethod } from '../model.ts';
import { classType } from '../type-text.ts';
import { type Bootstrap, runBytecode } from './bytecode.ts';
import { ConstantPool } from './constant-pool.ts';
import { listBytecode } from './listing.ts';

const FLAG = {
  public: 0x1,
  private: 0x2,
  protected: 0x4,
  static: 0x8,
  final: 0x10,
  transient: 0x80,
  varargs: 0x80,
  interface: 0x200,
  abstract: 0x400,
  synthetic: 0x1000,
  enum: 0x4000,
} as const;

const MAGIC = 0xcafebabe;

/** Gives a new reader of the attribute of that name. */
type Attributes = (name: string) => ByteReader | undefined;

interface RawMember {
  readonly flags: number;
  readonly name: string;
  readonly descriptor: string;
  readonly attribute: Attributes;
}

const has = (flags: number, flag: keyof typeof FLAG): boolean => (flags & FLAG[flag]) !== 0;

function accessOf(flags: number): Access {
  return (['public', 'protected', 'private'] as const).find((access) => has(flags, access)) ?? 'package';
}

function table<T>(input: ByteReader | undefined, item: (input: ByteReader) => T): T[] {
  return input ? Array.from({ length: input.checkCount(input.u16()) }, () => item(input)) : [];
}

function readAttributes(input: ByteReader, pool: ConstantPool): Attributes {
  const frames = new Map(table(input, () => [pool.text(input.u16()), input.frame(input.i32())]));
  return (name) => {
    const frame = frames.get(name);
    return frame && new ByteReader(frame.bytes, frame.origin, frame.pos, frame.end);
  };
}

/** Returns the annotation's class, and steps over its values. */
function readAnnotation(input: ByteReader, pool: ConstantPool): string {
  const name = pool.text(input.u16()).slice(1, -1).replaceAll('/', '.');
  const skipValue = (): unknown =>
    input.nested(() => {
      const tag = String.fromCharCode(input.u8());
      if (tag === '@') return readAnnotation(input, pool);
      return tag === '[' ? table(input, skipValue) : input.skip(tag === 'e' ? 4 : 2);
    });
  table(input, () => [input.u16(), skipValue()]);
  return name;
}

function annotationsOf(attribute: Attributes, pool: ConstantPool): string[] {
  return ['RuntimeVisibleAnnotations', 'RuntimeInvisibleAnnotations']
    .flatMap((name) => table(attribute(name), (input) => readAnnotation(input, pool)))
    .filter((name) => !name.startsWith('lombok.'));
}

function genericSignature(attribute: Attributes, pool: ConstantPool): string | undefined {
  const input = attribute('Signature');
  return input && pool.text(input.u16());
}

function fieldOf({ flags, name, descriptor, attribute }: RawMember, pool: ConstantPool): JavaField {
  return {
    name,
    type: pool.signature(genericSignature(attribute, pool) ?? descriptor).type(),
    access: accessOf(flags),
    isStatic: has(flags, 'static'),
    isFinal: has(flags, 'final'),
    isTransient: has(flags, 'transient'),
    annotations: annotationsOf(attribute, pool),
  };
}

/** `hidden` counts the parameters that the compiler puts before those written, which a generic signature leaves out. */
function methodOf({ flags, name, descriptor, attribute }: RawMember, pool: ConstantPool, hidden: number): JavaMethod {
  const generic = genericSignature(attribute, pool);
  const { parameters, returns } = pool.signature(generic ?? descriptor).method();
  const written = parameters.slice(generic || name !== '<init>' ? 0 : hidden);
  return { name, access: accessOf(flags), parameters: written, returns, isStatic: has(flags, 'static') };
}

function codeOf(pool: ConstantPool, fields: RawMember[], methods: RawMember[], bootstraps: Bootstrap[]): Code {
  const routines: Code['routines'] = (name) =>
    methods
      .filter((raw) => raw.name === name)
      .map((raw) => ({
        method: methodOf(raw, pool, 0),
        descriptor: raw.descriptor,
        isVariadic: has(raw.flags, 'varargs'),
        run(machine, args) {
          const input = raw.attribute('Code');
          if (!input) throw new Unknowable(`${name}(…) has no code`);
          input.skip(4);
          const code = input.frame(input.i32());
          if (input.u16() > 0) throw new Unknowable(`${name}(…) handles exceptions, which is not followed`);
          const { parameters } = pool.signature(raw.descriptor).method();
          return runBytecode({ machine, pool, bootstraps, code, parameters, isStatic: has(raw.flags, 'static') }, args);
        },
      }));
  return {
    form: 'compiled',
    routines,
    listing: (name) =>
      methods
        .filter((raw) => raw.name === name)
        .flatMap(({ attribute }) => {
          const input = attribute('Code');
          input?.skip(4);
          return input ? listBytecode(input.frame(input.i32()), pool, bootstraps) : [];
        }),
    constant(_, field) {
      const input = fields.find(({ name }) => name === field.name)?.attribute('ConstantValue');
      return input && pool.value(input.u16());
    },
    initialiseStatics: (machine) => void routines('<clinit>')[0]?.run(machine, []),
  };
}

/** Parses a class file into what its source would give: members that only the compiler sees are left out. */
export function readClassFile(bytes: Uint8Array, file: string): Definition {
  const input = new ByteReader(bytes, { file, offset: 0 });
  if (input.remaining < 4 || input.i32() !== (MAGIC | 0))
    throw input.error('bad-magic', 'this is not a Java class file', 0);
  input.skip(4);
  const pool = new ConstantPool(input);
  const ownFlags = input.u16();
  const name = pool.className(input.u16());
  const superIndex = input.u16();
  const erased = [
    superIndex ? pool.className(superIndex) : 'java.lang.Object',
    ...table(input, () => pool.className(input.u16())),
  ];
  const member = (): RawMember => ({
    flags: input.u16(),
    name: pool.text(input.u16()),
    descriptor: pool.text(input.u16()),
    attribute: readAttributes(input, pool),
  });
  const fields = table(input, member);
  const methods = table(input, member);
  const attribute = readAttributes(input, pool);
  input.expectEnd('the class');

  // A nested class's own flags say neither `private` nor `static`.
  const nested = table(attribute('InnerClasses'), (entry) => {
    const inner = pool.className(entry.u16());
    entry.skip(4);
    return { inner, flags: entry.u16() };
  }).find(({ inner }) => inner === name);
  const flags = nested?.flags ?? ownFlags;
  const header = genericSignature(attribute, pool);
  const { typeParameters, supertypes } = header
    ? pool.signature(header).classHeader()
    : { typeParameters: [], supertypes: erased.map((each) => classType(each)) };
  const [superclass, ...interfaces] = supertypes;
  const isEnum = has(flags, 'enum') && erased[0] === 'java.lang.Enum';
  const kind = isEnum ? 'enum' : has(flags, 'interface') ? 'interface' : attribute('Record') ? 'record' : 'class';
  const isInner = nested !== undefined && kind === 'class' && !has(flags, 'static');
  const isGenerated = (raw: RawMember): boolean =>
    has(raw.flags, 'synthetic') ||
    raw.name === '<clinit>' ||
    (isEnum && /^(values\(\)|valueOf\(Ljava\/lang\/String;\))/.test(raw.name + raw.descriptor));

  const model: JavaClass = {
    name,
    kind,
    access: accessOf(flags),
    isAbstract: !isEnum && has(flags, 'abstract'),
    isFinal: has(flags, 'final'),
    isInner,
    typeParameters,
    ...(superclass && !/^java\.lang\.(Object|Record|Enum)$/.test(superclass.name) && { superclass }),
    interfaces,
    annotations: annotationsOf(attribute, pool),
    fields: fields
      .filter((raw) => !has(raw.flags, 'synthetic') && !has(raw.flags, 'enum'))
      .map((raw) => fieldOf(raw, pool)),
    methods: methods.filter((raw) => !isGenerated(raw)).map((raw) => methodOf(raw, pool, isEnum ? 2 : Number(isInner))),
    ...(isEnum && { constants: fields.filter((raw) => has(raw.flags, 'enum')).map((raw) => raw.name) }),
    file,
  };
  const bootstraps = table(attribute('BootstrapMethods'), (entry) => ({
    handle: entry.u16(),
    args: table(entry, () => entry.u16()),
  }));
  return { model, code: codeOf(pool, fields, methods, bootstraps) };
}
