import { LIMITS } from '../../io/limits.ts';
import type { CompiledClass, CompiledMethod, RawMember } from './compiled-class.ts';
import type { Definitions } from '../definition.ts';
import { OBJECT } from '../primitives.ts';

const SERIALIZABLE = 'java.io.Serializable';

/** For the JDK's classes that are modelled: the direct supertypes. */
const JDK_SUPERTYPES: readonly (readonly [RegExp, ...string[]])[] = [
  [/^java\.lang\.Throwable$/, SERIALIZABLE],
  [/^java\.lang\.(Exception|Error)$/, 'java.lang.Throwable'],
  [/^java\.(lang\.(Runtime|Interrupted|ReflectiveOperation)|io\.IO)Exception$/, 'java.lang.Exception'],
  [/^java\.lang\.(ClassNotFound|NoSuchMethod)Exception$/, 'java.lang.ReflectiveOperationException'],
  [/^java\.io\.FileNotFoundException$/, 'java.io.IOException'],
  [/^java\.lang\.NumberFormatException$/, 'java.lang.IllegalArgumentException'],
  [/^java\.lang\.(Array|String)IndexOutOfBoundsException$/, 'java.lang.IndexOutOfBoundsException'],
  [
    /^java\.\w+\.(IllegalArgument|IllegalState|NullPointer|Arithmetic|IndexOutOfBounds|UnsupportedOperation|NoSuchElement|UncheckedIO)Exception$/,
    'java.lang.RuntimeException',
  ],
  [/^java\.lang\.String$/, 'java.lang.CharSequence', 'java.lang.Comparable', SERIALIZABLE],
  [/^java\.lang\.(Byte|Short|Integer|Long|Float|Double)$/, 'java.lang.Number', 'java.lang.Comparable'],
  [/^java\.lang\.(Boolean|Character|Enum)$/, 'java.lang.Comparable', SERIALIZABLE],
  [/^java\.lang\.Number$/, SERIALIZABLE],
  [/^java\.(lang\.(Object|Record|Comparable|CharSequence|Cloneable|Runnable|AutoCloseable)|io\.Serializable)$/],
  [/^java\.util\.function\.(Function|BiFunction|Supplier|Consumer|Predicate)$/],
];

/** Where a method or a field is: in a class that is followed, or else in or above `outside`. */
export interface Resolved<T> {
  readonly found?: T | undefined;
  readonly outside: string;
}

export interface FieldSlot {
  readonly owner: CompiledClass;
  readonly raw: RawMember;
  /** Its name among an object's slots. */
  readonly key: string;
}

/** The hierarchy of the classes whose code is followed. */
export class Classes {
  private readonly lineages = new Map<string, readonly CompiledClass[]>();
  private readonly ancestries = new Map<string, { names: ReadonlySet<string>; isWhole: boolean }>();
  private readonly methods = new Map<string, Resolved<CompiledMethod>>();
  private readonly fields = new Map<string, FieldSlot | undefined>();

  constructor(
    readonly definitions: Definitions,
    private readonly isFollowed: (className: string) => boolean,
  ) {}

  find(name: string): CompiledClass | undefined {
    return name.startsWith('java.') || !this.isFollowed(name) ? undefined : this.definitions.find(name)?.compiled;
  }

  /** Whether the class would be followed, if it were there. */
  isMissing(name: string): boolean {
    return !/^(javax?\.|\[)/.test(name) && this.isFollowed(name) && !this.find(name);
  }

  /** A class and its superclasses, as far as they are followed. */
  lineage(name: string): readonly CompiledClass[] {
    if (!this.lineages.has(name)) {
      const found: CompiledClass[] = [];
      for (let at = this.find(name); at && !found.includes(at) && found.length < LIMITS.nesting; ) {
        found.push(at);
        at = this.find(at.superclass);
      }
      this.lineages.set(name, found);
    }
    return this.lineages.get(name)!;
  }

  /** The nearest of the class and its superclasses that is not followed. */
  outside(name: string): string {
    return this.lineage(name).at(-1)?.superclass ?? name;
  }

  /** The class and all its supertypes, nearest first. It is whole if none of them has supertypes that are not known. */
  ancestry(name: string): { names: ReadonlySet<string>; isWhole: boolean } {
    if (!this.ancestries.has(name)) {
      const names = new Set([name]);
      let isWhole = true;
      for (const each of names) {
        const direct = each.startsWith('java.')
          ? (JDK_SUPERTYPES.find(([pattern]) => pattern.test(each))?.slice(1) as string[] | undefined)
          : this.definitions.find(each)?.compiled?.supertypes;
        isWhole &&= direct !== undefined;
        for (const supertype of direct ?? []) names.add(supertype);
      }
      this.ancestries.set(name, { names: names.add(OBJECT), isWhole });
    }
    return this.ancestries.get(name)!;
  }

  /** Undefined where that is not known. */
  isSubtype(name: string, of: string): boolean | undefined {
    const { names, isWhole } = this.ancestry(name);
    if (names.has(of)) return true;
    // A class that is not followed does not extend one that is.
    return isWhole || (this.find(of) && ![...names].some((each) => this.isMissing(each))) ? false : undefined;
  }

  private followedAncestry(name: string): CompiledClass[] {
    const lineage = this.lineage(name);
    if (lineage.length === 0) return [];
    return [...new Set([...lineage, ...[...this.ancestry(name).names].flatMap((each) => this.find(each) ?? [])])];
  }

  method(className: string, name: string, descriptor: string): Resolved<CompiledMethod> {
    const key = `${className}.${name}${descriptor}`;
    if (!this.methods.has(key)) {
      const declared = this.followedAncestry(className).flatMap((owner) => owner.method(name, descriptor) ?? []);
      const isOverridden = ({ owner }: CompiledMethod): boolean =>
        owner.model.kind === 'interface' &&
        declared.some((other) => other.owner !== owner && this.ancestry(other.owner.name).names.has(owner.name));
      const found = declared.find((method) => method.body && !isOverridden(method));
      this.methods.set(key, { found, outside: this.outside(className) });
    }
    return this.methods.get(key)!;
  }

  field(className: string, name: string): FieldSlot | undefined {
    const key = `${className}#${name}`;
    if (!this.fields.has(key)) {
      const all = this.followedAncestry(className).flatMap((owner) => slotsOf(owner));
      this.fields.set(
        key,
        all.find(({ raw }) => raw.name === name),
      );
    }
    return this.fields.get(key);
  }

  /** Static ones too. */
  allFields(className: string): FieldSlot[] {
    return this.lineage(className).flatMap(slotsOf);
  }
}

export function slotsOf(owner: CompiledClass): FieldSlot[] {
  return owner.fields.map((raw) => ({ owner, raw, key: `${owner.name}#${raw.name}` }));
}
