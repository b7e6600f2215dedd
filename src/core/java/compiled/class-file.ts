import { ByteReader } from '../../io/reader.ts';
import type { Code, Definition } from '../definition.ts';
import { runInitialiser } from '../evaluation/initialiser-runtime.ts';
import { Unknowable } from '../evaluation/values.ts';
import type { Access, JavaClass, JavaField, JavaMethod } from '../model.ts';
import { classType } from '../type-text.ts';
import {
  type Attributes,
  CompiledClass,
  has,
  type RawMember,
  readAnnotations,
  table,
} from '../evaluation/compiled-class.ts';
import { ConstantPool } from '../evaluation/constant-pool.ts';
import { listBytecode } from './listing.ts';

const MAGIC = 0xcafebabe;

function accessOf(flags: number): Access {
  return (['public', 'protected', 'private'] as const).find((access) => has(flags, access)) ?? 'package';
}

function readAttributes(input: ByteReader, pool: ConstantPool): Attributes {
  const frames = new Map(table(input, () => [pool.text(input.u16()), input.frame(input.i32())]));
  return (name) => {
    const frame = frames.get(name);
    return frame && new ByteReader(frame.bytes, frame.origin, frame.pos, frame.end);
  };
}

function annotationsOf(attribute: Attributes, pool: ConstantPool): string[] {
  return readAnnotations(attribute, pool)
    .map(({ name }) => name)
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

function codeOf(compiled: CompiledClass): Code {
  const { pool, fields, methods } = compiled;
  const routines: Code['routines'] = (name) =>
    methods
      .filter((raw) => raw.name === name)
      .map((raw) => ({
        method: methodOf(raw, pool, 0),
        descriptor: raw.descriptor,
        isVariadic: has(raw.flags, 'varargs'),
        run(machine, args) {
          const body = compiled.method(name, raw.descriptor)?.body;
          if (!body) throw new Unknowable(`${name}(…) has no code`);
          return runInitialiser(machine, body, args);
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
          return input ? listBytecode(input.frame(input.i32()), pool, compiled.bootstraps) : [];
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
  const compiled = new CompiledClass(model, erased, pool, fields, methods, bootstraps, attribute);
  return { model, code: codeOf(compiled), compiled };
}
