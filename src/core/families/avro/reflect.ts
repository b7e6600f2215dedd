import { ExplorerError } from '../../io/errors.ts';
import type { ClassLibrary, ClassType, JavaClass, JavaField, JavaType, PrimitiveName } from '../../java/model.ts';
import { boxOf, VALUE_PRIMITIVES } from '../../java/primitives.ts';
import { parseSchema } from './parse.ts';
import type { AvroField, AvroType, JsonObject, PrimitiveKind } from './schema.ts';
import { erasure, isPlainClass, reflect } from '../extraction/types.ts';
import { avroName } from './names.ts';

// Mirrors Avro's ReflectData, for classes whose schema follows from their declarations alone.

/** The schema of a class cannot be told. */
export class NoSchema extends ExplorerError {
  constructor(
    readonly className: string,
    message: string,
    /** The class was not given at all. */
    readonly absent = false,
  ) {
    super(message);
  }
}

const ANNOTATIONS = 'org.apache.avro.reflect.';
const UNDERSTOOD = ['Nullable', 'AvroIgnore', 'AvroDoc'].map((name) => ANNOTATIONS + name);
const STRINGABLE = ['java.math.BigDecimal', 'java.math.BigInteger', 'java.net.URI', 'java.net.URL', 'java.io.File'];
const COLLECTION = /^java\.util\.(Collection|\w*(List|Set|Queue|Deque))$/;
const MAP = /^java\.util\.(concurrent\.)?\w*Map$/;

const plain = (kind: PrimitiveKind, props: JsonObject = {}): AvroType => ({ kind, props });
const ofClass = (name: string): JsonObject => ({ 'java-class': name });

/** Avro has no narrower number than an int. */
const ofPrimitive = (name: PrimitiveName): AvroType =>
  name === 'byte' || name === 'short' || name === 'char'
    ? plain('int', ofClass(boxOf(name)))
    : plain(name as PrimitiveKind);

const SCALARS = new Map<string, AvroType>([
  ...VALUE_PRIMITIVES.flatMap((name) => [name, boxOf(name)].map((key) => [key, ofPrimitive(name)] as const)),
  ...STRINGABLE.map((name) => [name, plain('string', ofClass(name))] as const),
  ['java.lang.String', plain('string')],
  ['java.lang.CharSequence', plain('string')],
  ['java.nio.ByteBuffer', plain('bytes')],
]);

export function generatedSchema({ name, file, avroSchema }: JavaClass): AvroType | undefined {
  return avroSchema === undefined ? undefined : parseSchema({ name: `SCHEMA$ of ${file ?? name}`, text: avroSchema });
}

/** `storedType` stands in for a class that was not given. Throws `NoSchema`. */
export function reflectedSchema(
  rootClass: string,
  classes: ClassLibrary,
  storedType: (className: string) => AvroType | undefined,
): AvroType {
  const named = new Map<string, AvroType>();

  function unknown(owner: string, why: string): never {
    throw new NoSchema(owner, `Avro's schema for ${owner} cannot be told: ${why}. Give that schema as an .avsc file.`);
  }

  function checkAnnotations(owner: string, { annotations = [] }: JavaClass | JavaField): void {
    const other = annotations.find((name) => name.startsWith(ANNOTATIONS) && !UNDERSTOOD.includes(name));
    if (other) unknown(owner, `it uses @${other.slice(ANNOTATIONS.length)}`);
  }

  function classNamed(name: string): JavaClass {
    const found = classes.get(name);
    if (found) return found;
    if (name.startsWith('java.')) unknown(rootClass, `it holds a ${name}`);
    throw new NoSchema(name, `The class ${name}, which Avro needs for ${rootClass}, is not in the new job.`, true);
  }

  function ofGeneric({ name, args }: ClassType, owner: string): AvroType {
    const [first, second] = args;
    if (COLLECTION.test(name)) return { kind: 'array', items: ofType(first!, owner), props: ofClass(name) };
    const key = first?.kind === 'class' ? first.name : '';
    if (!MAP.test(name) || (key !== 'java.lang.String' && !STRINGABLE.includes(key)))
      unknown(owner, `it holds a ${name}`);
    return {
      kind: 'map',
      items: ofType(second!, owner),
      props: STRINGABLE.includes(key) ? { 'java-key-class': key } : {},
    };
  }

  function ofType(type: JavaType, owner: string): AvroType {
    if (type.kind === 'variable' || type.kind === 'wildcard') return unknown(owner, 'it has type parameters');
    if (type.kind !== 'array') {
      return (
        SCALARS.get(type.name) ??
        (type.kind === 'class' && type.args.length > 0 ? ofGeneric(type, owner) : ofName(type.name))
      );
    }
    if (!isPlainClass(reflect(type))) unknown(owner, 'it holds an array of a generic type');
    const name = erasure(reflect(type));
    if (name === '[B') return plain('bytes', ofClass(name));
    return { kind: 'array', items: ofType(type.component, owner), props: ofClass(name) };
  }

  function ofField(field: JavaField, owner: string): AvroField {
    checkAnnotations(owner, field);
    const type = ofType(field.type, owner);
    const common = { name: field.name, aliases: [], props: {} };
    if (!field.annotations?.includes(`${ANNOTATIONS}Nullable`)) return { ...common, type };
    return { ...common, type: { kind: 'union', props: {}, branches: [plain('null'), type] }, default: null };
  }

  function ofName(name: string): AvroType {
    const known = named.get(name) ?? (classes.get(name) ? undefined : storedType(name));
    if (known) return known;
    const declared = classNamed(name);
    checkAnnotations(name, declared);
    const common = { name: avroName(name), aliases: [], props: {} };
    const fields: AvroField[] = [];
    const symbols = declared.constants ?? [];
    const own: AvroType =
      declared.kind === 'enum' ? { kind: 'enum', ...common, symbols } : { kind: 'record', ...common, fields };
    const type = generatedSchema(declared) ?? own;
    named.set(name, type);
    if (type !== own || own.kind === 'enum') return type;
    const hierarchy = new Set([declared]);
    for (const { superclass, fields: members } of hierarchy) {
      if (superclass?.name.startsWith('org.apache.avro.')) unknown(name, 'its SCHEMA$ could not be read');
      const kept = members.filter(
        ({ isStatic, isTransient, annotations }) =>
          !isStatic && !isTransient && !annotations?.includes(`${ANNOTATIONS}AvroIgnore`),
      );
      for (const field of kept.sort((left, right) => (left.name < right.name ? -1 : 1)))
        fields.push(ofField(field, name));
      if (superclass) hierarchy.add(classNamed(superclass.name));
    }
    return type;
  }

  return ofName(rootClass);
}
