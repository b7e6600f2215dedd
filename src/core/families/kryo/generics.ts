import type { JavaClass, JavaField, JavaType } from '../../java/model.ts';

/** A stored field of a class. */
export interface StoredField extends JavaField {
  readonly owner: string;
  /** Its name, with its class if a subclass hides it. */
  readonly label: string;
}

/** A type as Kryo passes it down from a field. With an `owner`, `name` is a type variable of that class. */
export interface Hint {
  readonly name: string | undefined;
  readonly owner?: string;
  readonly args?: readonly Hint[] | undefined;
}

/** A place that holds an object. Where its declared class is final, Kryo does not write the object's class. */
export interface Slot {
  readonly declared?: string | undefined;
  /** The class is left out even if it is not final. */
  readonly isExact?: boolean;
  /** No marker tells null from an object. */
  readonly isNeverNull?: boolean;
  readonly hint?: Hint | undefined;
  /** Kryo 2 hands the hint to the serializer here, even an absent one. */
  readonly setsHint?: boolean;
}

/** A class that is stored field by field. */
export interface Layout {
  /** The class, then its superclasses. */
  readonly hierarchy: readonly JavaClass[];
  readonly fields: readonly StoredField[];
}

/** What Kryo infers from type arguments while it goes through one value. It decides which class names are left out. */
export interface Generics {
  /** Why Kryo may not read this value back as it wrote it. */
  readonly flaw?: string | undefined;
  /** The slot of a collection's elements, or a map's keys (0) and values (1). */
  argument(hint: Hint | undefined, index: number, isMap: boolean): Slot;
  /** The slot of an array's elements, but for their class. */
  element(hint: Hint | undefined): Slot;
  /** Runs `visit` with the slots of an object's fields. */
  within(layout: Layout, hint: Hint | undefined, visit: (slots: readonly Slot[]) => void): void;
  /** Tells of a field's or an array's hint for an object of this class; without one, also of a null or a back reference. */
  handOver(className: string, hint: Hint | undefined): void;
}

export function typeParameters(model: JavaClass): readonly string[] {
  return model.typeParameters?.map(({ name }) => name) ?? [];
}

export function innermost(type: JavaType): JavaType {
  return type.kind === 'array' ? innermost(type.component) : type;
}
