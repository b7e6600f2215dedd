import { ExplorerError, InputError } from '../../io/errors.ts';
import { LIMITS } from '../../io/limits.ts';
import { arrayClassOf, OBJECT } from '../../java/primitives.ts';
import { shortName } from '../../java/type-text.ts';
import { type FlinkVersion, isAtLeast } from '../../model/flink-version.ts';
import { PRIMITIVE_ARRAYS, STRING_ARRAY } from '../basic/arrays.ts';
import { TUPLE_0 } from '../basic/tuple.ts';
import {
  allFields,
  type ClassHierarchy,
  type FindClass,
  hierarchyOf,
  interfacesOf,
  isStored,
  materialize,
  type OwnedField,
} from './class-hierarchy.ts';
import { flinkLacks } from './flink-classes.ts';
import {
  AVRO_RECORD_BASE,
  BASIC_TYPES,
  EITHER_CLASS,
  isPlatformKryo,
  SELF_WRITING,
  spoilsPojo,
  TUPLE_CLASS,
  TYPE_INFO_ANNOTATION,
} from './platform.ts';
import { accessorRule, flawOfMethods, flawOfShape } from './pojo-rules.ts';
import type { CompositeKind, PojoFieldInfo, TypeInfo, TypeShape } from './type-info.ts';
import { boxedErasure, erasure, isPlainClass, type NamedType, reflect, type Type } from './types.ts';

/** Flink's InvalidTypesException. A field of such a type goes to Kryo; a state cannot have it. */
export class InvalidType extends ExplorerError {}

/** Flink's extraction would overflow its stack, so the job fails wherever it declares the type. */
export class EndlessType extends ExplorerError {}

/** Classes that hold each other twice over unfold into exponentially many serializers, in Flink too. */
const MOST_TYPES = 200_000;

const COLLECTIONS = new Map<string, readonly [kind: CompositeKind, typeClass: string, arity: number]>([
  ['java.util.List', ['list', 'java.util.List', 1]],
  ['java.util.Collection', ['list', 'java.util.List', 1]],
  ['java.util.SequencedCollection', ['list', 'java.util.List', 1]],
  ['java.lang.Iterable', ['list', 'java.util.List', 1]],
  ['java.util.Set', ['set', 'java.util.Set', 1]],
  ['java.util.Map', ['map', 'java.util.Map', 2]],
]);

/** Whether Flink 2 has its own serializer for this class, given plain classes as its type arguments. */
export const isCollectionInterface = (name: string): boolean => COLLECTIONS.has(name);

type Shaped = TypeShape & { readonly typeClass?: string };

const kryo = (reason: string): Shaped => ({ kind: 'kryo', reason });
const RECURSIVE = kryo('it is held by itself or by one of its subclasses');

/** Mirrors TypeExtractor. Its methods may throw `InvalidType` and `EndlessType`. */
export class Extractor {
  private left = MOST_TYPES;

  constructor(
    private readonly find: FindClass,
    private readonly flink: FlinkVersion,
    /** The elements of the collections that are being analysed. */
    private readonly openElements: string[] = [],
  ) {}

  /** `enclosing` are the types that hold this one, outermost first. */
  extract(type: Type, enclosing: readonly Type[] = []): TypeInfo {
    return this.info(type, [...enclosing, type]);
  }

  private info(declared: Type, outerTypes: readonly Type[]): TypeInfo {
    if (--this.left < 0 || outerTypes.length > 4 * LIMITS.nesting)
      throw new InputError(`The type ${erasure(outerTypes[0]!)} unfolds into too many nested types.`);
    const type = materialize(declared, outerTypes, this.find);
    return { type, typeClass: boxedErasure(type), ...this.shape(type, outerTypes) };
  }

  private shape(type: Type, outerTypes: readonly Type[]): Shaped {
    switch (type.kind) {
      case 'primitive':
        return { kind: 'basic', snapshot: BASIC_TYPES.get(boxedErasure(type))! };
      case 'stored':
        return type.snapshot
          ? { kind: 'stored', snapshot: type.snapshot }
          : { kind: 'custom', reason: "It is a type variable, which only the new job's state descriptor fills in" };
      case 'array':
        return this.array(type, outerTypes);
      case 'class':
        return this.named(type, outerTypes);
      default:
        throw new InvalidType('its type is a wildcard or a type variable that nothing fills in');
    }
  }

  /** Flink counts a class twice if it is met again below itself, and then gives up on it. */
  private recurs(type: Type, outerTypes: readonly Type[]): boolean {
    const name = erasure(type);
    const isIt = (seen: Type): boolean => (seen.kind === 'class' || isPlainClass(seen)) && erasure(seen) === name;
    return outerTypes.filter(isIt).length > 1;
  }

  private array(type: Extract<Type, { kind: 'array' }>, outerTypes: readonly Type[]): Shaped {
    const { component } = type;
    if (isPlainClass(type) && this.recurs(type, outerTypes)) return RECURSIVE;
    if (component.kind === 'primitive' && component.name !== 'void')
      return { kind: 'basic', snapshot: PRIMITIVE_ARRAYS[component.name] };
    if (isPlainClass(type) && erasure(component) === 'java.lang.String')
      return { kind: 'basic', snapshot: STRING_ARRAY };
    const item = this.info(component, outerTypes);
    return {
      kind: 'array',
      parts: [item],
      typeClass: isPlainClass(type) ? erasure(type) : arrayClassOf(item.typeClass),
    };
  }

  private named(type: NamedType, outerTypes: readonly Type[]): Shaped {
    const { name } = type;
    if (name === OBJECT) return kryo('nothing is known of an Object');
    const basic = BASIC_TYPES.get(name);
    if (basic && !flinkLacks(basic.className, this.flink)) return { kind: 'basic', snapshot: basic };
    if (COLLECTIONS.has(name)) return this.collection(type, outerTypes);
    if (isPlatformKryo(name)) return kryo('type extraction has no serializer for it');

    const hierarchy = hierarchyOf(type, this.find);
    const { types, models, missing } = hierarchy;
    const [model] = models;
    const annotated = models.find(({ annotations }) => annotations?.includes(TYPE_INFO_ANNOTATION));
    if (annotated) return { kind: 'custom', reason: `${shortName(annotated.name)} has a @TypeInfo factory` };
    if (!model) return { kind: 'missing', className: name };
    const either = types.find((inherited) => inherited.name === EITHER_CLASS);
    if (either)
      return { kind: 'either', typeClass: EITHER_CLASS, parts: this.parts(either, [...outerTypes, ...types]) };
    if (types.at(-1)!.name === TUPLE_CLASS) return this.tuple(hierarchy, outerTypes);
    if (this.recurs(type, outerTypes)) return RECURSIVE;
    if (model.kind === 'enum') return { kind: 'enum', constants: model.constants ?? [] };
    const selfWriting = interfacesOf(models, this.find).find((inherited) => SELF_WRITING.has(inherited));
    if (selfWriting)
      return { kind: 'custom', reason: `${shortName(name)} is a ${shortName(selfWriting)}, which writes itself` };
    if (model.avroSchema !== undefined) return { kind: 'avro', model };
    if (missing === AVRO_RECORD_BASE || models.some((inherited) => inherited.name === AVRO_RECORD_BASE))
      return { kind: 'custom', reason: `The Avro schema of ${shortName(name)} is not in the class as a constant` };
    if (model.kind === 'interface') return kryo('it is an interface');
    if (missing === undefined) return this.pojo(hierarchy, outerTypes);
    return spoilsPojo(missing) ? kryo(`it extends ${missing}`) : { kind: 'missing', className: missing };
  }

  private collection(type: NamedType, outerTypes: readonly Type[]): Shaped {
    const [kind, typeClass, arity] = COLLECTIONS.get(type.name)!;
    if (this.flink.major === 1) return kryo('Flink 1 has no serializer for collections');
    if (type.args.length !== arity || !type.args.every(isPlainClass))
      return kryo('Flink 2 has a serializer for it only where each type argument is a plain class');
    if (this.recurs(type, outerTypes)) return RECURSIVE;
    return { kind, typeClass, parts: type.args.map((element) => this.element(element)) };
  }

  /** Flink analyses an element afresh, so it does not notice a class that holds a collection of itself. */
  private element(type: Type): TypeInfo {
    const name = erasure(type);
    if (this.openElements.includes(name)) {
      throw new EndlessType(
        `${shortName(name)} holds a collection of itself, on which the type extraction of Flink 2 overflows its stack.`,
      );
    }
    this.openElements.push(name);
    try {
      return this.extract(type);
    } finally {
      this.openElements.pop();
    }
  }

  private parts(generic: NamedType, outerTypes: readonly Type[]): TypeInfo[] {
    if (generic.args.length !== this.find(generic.name)!.typeParameters?.length)
      throw new InvalidType(`${shortName(generic.name)} lacks its type arguments`);
    return generic.args.map((argument) => this.extract(materialize(argument, outerTypes, this.find), outerTypes));
  }

  private tuple(hierarchy: ClassHierarchy, outerTypes: readonly Type[]): Shaped {
    const types = hierarchy.types.slice(0, -1);
    const base = types.at(-1);
    if (!base) throw new InvalidType('Tuple itself has no arity');
    if (base.name === `${TUPLE_CLASS}0`) return { kind: 'basic', typeClass: base.name, snapshot: TUPLE_0 };
    const parts = this.parts(base, [...outerTypes, ...types]);
    const publicFields = allFields(hierarchy.models).filter(
      ({ field }) => isStored(field) && field.access === 'public',
    );
    if (publicFields.length <= parts.length) return { kind: 'tuple', parts };
    const pojo = this.pojo(hierarchy, outerTypes);
    if (pojo.kind !== 'kryo') return pojo;
    return {
      kind: 'custom',
      reason: `It adds fields to a Tuple and is no POJO (${pojo.reason}), which Flink does not foresee`,
    };
  }

  private pojo({ types, models }: ClassHierarchy, enclosing: readonly Type[]): Shaped {
    const outerTypes = [...enclosing, ...types];
    const isRecord = models[0]!.kind === 'record';
    if (isRecord && !isAtLeast(this.flink, 1, 19)) return kryo('records are POJOs only since Flink 1.19');
    const misshapen = flawOfShape(models);
    if (misshapen) return { kind: 'kryo', ...misshapen };
    const flawOfAccessors = accessorRule(models, outerTypes, this.find, this.flink);
    const fields: PojoFieldInfo[] = [];
    for (const owned of allFields(models).filter(({ field }) => isStored(field))) {
      const flaw = isRecord ? undefined : flawOfAccessors(owned);
      if (flaw) return { kind: 'kryo', ...flaw };
      fields.push({ name: owned.field.name, declaringClass: owned.owner.name, info: this.field(owned, outerTypes) });
    }
    const flaw = flawOfMethods(models, isRecord);
    if (flaw) return { kind: 'kryo', ...flaw };
    return { kind: 'pojo', fields: fields.sort((left, right) => (left.name < right.name ? -1 : 1)) };
  }

  private field({ owner, field }: OwnedField, outerTypes: readonly Type[]): TypeInfo {
    const type = reflect(field.type, owner);
    if (field.annotations?.includes(TYPE_INFO_ANNOTATION))
      return {
        kind: 'custom',
        type,
        typeClass: boxedErasure(type),
        reason: `\`${field.name}\` has a @TypeInfo factory`,
      };
    try {
      return this.extract(type, outerTypes);
    } catch (error) {
      if (!(error instanceof InvalidType)) throw error;
      const typeClass = type.kind === 'class' || isPlainClass(type) ? erasure(type) : OBJECT;
      return { kind: 'kryo', type, typeClass, reason: error.message };
    }
  }
}
