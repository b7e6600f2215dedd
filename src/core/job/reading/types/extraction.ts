import { generatedSchema } from '../../../families/avro/reflect.ts';
import { AvroSnapshot } from '../../../families/avro/snapshot.ts';
import { EnumSnapshot } from '../../../families/enum/snapshot.ts';
import { findField, hierarchyOf, materialize } from '../../../families/extraction/class-hierarchy.ts';
import { EndlessType, Extractor, InvalidType } from '../../../families/extraction/extractor.ts';
import { BASIC_TYPES, platformClass, TYPE_INFO_ANNOTATION } from '../../../families/extraction/platform.ts';
import type { TypeInfo } from '../../../families/extraction/type-info.ts';
import { named, reflect, type Type, typeOfClassName, variableName } from '../../../families/extraction/types.ts';
import { UnknownSnapshot } from '../../../families/shared/unknown.ts';
import { definitionsOf } from '../../../java/library.ts';
import type { ClassLibrary, JavaClass } from '../../../java/model.ts';
import { arrayClassOf, isPrimitiveName, OBJECT } from '../../../java/primitives.ts';
import { shortName } from '../../../java/type-text.ts';
import { type FlinkVersion, isAtLeast, versionText } from '../../../model/flink-version.ts';
import type { TypeSerializerSnapshot } from '../../../model/snapshot.ts';
import { FlinkThrows } from '../flink-objects.ts';
import { compositeType, fixedType, missingType, type TypeInformation, unknownType } from './type-information.ts';

// The one place where reading a job meets the extraction of types from classes.

export { BASIC_TYPES, type FlinkVersion, isAtLeast, named, reflect, type Type, versionText };

/** Any generic class that is never taken for a recursive one. */
const HOLDER = 'org.apache.flink.api.java.tuple.Tuple1';

export interface Factories {
  /** Those that the job's settings register, by class. */
  readonly registered: ReadonlyMap<string, string>;
  /** Follows a `TypeInfoFactory`. `parameters` are the class's type parameters, by name. */
  run(factory: string, className: string, parameters: ReadonlyMap<string, TypeInformation>): TypeInformation;
}

export class Extraction {
  private readonly placeholders = new Map<TypeSerializerSnapshot, TypeInformation>();

  constructor(
    private readonly library: ClassLibrary,
    private readonly flink: FlinkVersion,
    private readonly factories: Factories,
  ) {}

  readonly find = (name: string): JavaClass | undefined => platformClass(name) ?? this.library.get(name);

  /** What a type variable stands for within these types, outermost first. */
  resolve(type: Type, enclosing: readonly Type[]): Type {
    return materialize(type, enclosing, this.find);
  }

  /** Stands for a type variable that an input's type fills in. */
  placeholder(type: TypeInformation): Type {
    const snapshot = new UnknownSnapshot(type.javaType, 0, new Uint8Array(0), [], '');
    this.placeholders.set(snapshot, type);
    return { kind: 'stored', snapshot };
  }

  /** The class that declares a field of this one. */
  declaringClass(className: string, field: string): string | undefined {
    return findField(className, field, this.find)?.owner.name;
  }

  ofClass(name: string): TypeInformation {
    return this.ofType(isPrimitiveName(name) ? { kind: 'primitive', name } : reflect(typeOfClassName(name)));
  }

  ofType(type: Type, enclosing: readonly Type[] = []): TypeInformation {
    try {
      return this.convert(new Extractor(this.find, this.flink).extract(type, enclosing), enclosing);
    } catch (error) {
      if (error instanceof EndlessType) throw new FlinkThrows('java.lang.StackOverflowError', error.message);
      if (!(error instanceof InvalidType)) throw error;
      return missingType(`Flink cannot extract the type ${this.text(type, enclosing)}: ${error.message}.`);
    }
  }

  /** For a function's output or a hint. Flink does not count these among the types being analysed, so `Box<Box<T>>` is a POJO twice. */
  ofArgument(type: Type, enclosing: readonly Type[] = []): TypeInformation {
    const variable: Type = { kind: 'variable', name: variableName(HOLDER, 'T0'), erased: OBJECT };
    return this.ofType(variable, [...enclosing, named(HOLDER, [type])]);
  }

  private text(written: Type, enclosing: readonly Type[], depth = 0): string {
    const type = this.resolve(written, enclosing);
    const inner = (part: Type): string => (depth > 20 ? '?' : this.text(part, enclosing, depth + 1));
    if (type.kind === 'array') return `${inner(type.component)}[]`;
    if (type.kind === 'stored') return this.placeholders.get(type.snapshot!)!.javaType;
    if (type.kind !== 'class') return type.kind === 'primitive' ? type.name : '?';
    return type.args.length > 0 ? `${type.name}<${type.args.map(inner).join(', ')}>` : type.name;
  }

  private annotatedFactory(className: string, field?: string): string | undefined {
    return definitionsOf(this.library).find(className)?.compiled?.annotatedWith(TYPE_INFO_ANNOTATION, field);
  }

  /** Mirrors TypeExtractor.createTypeInfoFromFactory: the factory of the nearest class that has one. */
  private fromFactory(type: Type, enclosing: readonly Type[], ofField?: string): TypeInformation | undefined {
    if (type.kind !== 'class') return undefined;
    const { types } = hierarchyOf(type, this.find);
    for (const defining of types.length > 0 ? types : [type]) {
      const { name, args } = defining;
      const factory =
        ofField ?? (args.length === 0 ? this.factories.registered.get(name) : undefined) ?? this.annotatedFactory(name);
      if (factory === undefined) continue;
      const names =
        this.find(name)?.typeParameters?.map((each) => each.name) ?? (args.length === 2 ? ['K', 'V'] : ['E']);
      const parameters = args.map((arg, at) => [names[at] ?? '', this.ofType(arg, [...enclosing, ...types])] as const);
      const made = this.factories.run(factory, type.name, new Map(parameters));
      return made.kind === 'unknown' ? made : { ...made, javaType: this.text(type, enclosing) };
    }
    return undefined;
  }

  private convert(info: TypeInfo, enclosing: readonly Type[], factoryOfField?: string): TypeInformation {
    const { type, typeClass } = info;
    const mayHaveFactory = info.kind === 'custom' || this.factories.registered.size > 0;
    const made = mayHaveFactory && this.fromFactory(this.resolve(type, enclosing), enclosing, factoryOfField);
    if (made) return made;
    const javaType = type.kind === 'primitive' ? typeClass : this.text(type, enclosing);
    const within = (): Type[] => [...enclosing, ...(type.kind === 'class' ? hierarchyOf(type, this.find).types : [])];
    switch (info.kind) {
      case 'basic':
        return { ...fixedType(typeClass, info.snapshot), javaType };
      case 'enum':
        return fixedType(typeClass, new EnumSnapshot(typeClass, info.constants));
      case 'stored':
        return this.placeholders.get(info.snapshot)!;
      case 'kryo':
        return { kind: 'kryo', typeClass, javaType };
      case 'avro': {
        const schema = generatedSchema(info.model);
        return schema?.kind === 'record'
          ? fixedType(typeClass, new AvroSnapshot(typeClass, schema))
          : unknownType({ reason: `the schema of ${typeClass} is no record` });
      }
      case 'custom':
        return unknownType({ reason: `${info.reason}, so its serializer is not known`, needs: 'flink-lib' });
      case 'missing':
        return unknownType({
          reason: `${info.className} is not among the classes, so the serializer of ${shortName(typeClass)} is not known`,
          needs: 'classes',
        });
      case 'pojo': {
        const holders = within();
        const fields = info.fields.map(({ name, declaringClass, info: field }) => {
          const factory = field.kind === 'custom' ? this.annotatedFactory(declaringClass, name) : undefined;
          return { name, declaringClass, type: this.convert(field, holders, factory) };
        });
        return { kind: 'pojo', typeClass, javaType, fields };
      }
      default: {
        const parts = info.parts.map((part) => this.convert(part, within()));
        // An array's class follows from its items' type, which a placeholder hides.
        const own = info.kind === 'array' ? arrayClassOf(parts[0]!.typeClass) : typeClass;
        return { ...compositeType(info.kind, own, parts), isNullable: true } as TypeInformation;
      }
    }
  }
}
