import type { JavaClass } from '../../java/model.ts';
import type { TypeSerializerSnapshot } from '../../model/snapshot.ts';
import type { Flaw } from './pojo-rules.ts';
import type { Type } from './types.ts';

export interface PojoFieldInfo {
  readonly name: string;
  readonly declaringClass: string;
  readonly info: TypeInfo;
}

export type CompositeKind = 'array' | 'tuple' | 'either' | 'list' | 'set' | 'map';

export type TypeShape =
  | { readonly kind: 'basic'; readonly snapshot: TypeSerializerSnapshot }
  | { readonly kind: 'enum'; readonly constants: readonly string[] }
  /** The fields are in the order of the bytes. */
  | { readonly kind: 'pojo'; readonly fields: readonly PojoFieldInfo[] }
  | { readonly kind: CompositeKind; readonly parts: readonly TypeInfo[] }
  | { readonly kind: 'avro'; readonly model: JavaClass }
  | ({ readonly kind: 'kryo' } & Flaw)
  /** A type argument that is known only by its stored snapshot. */
  | { readonly kind: 'stored'; readonly snapshot: TypeSerializerSnapshot }
  /** Code that is not run here decides. */
  | { readonly kind: 'custom'; readonly reason: string }
  /** `className` is the class itself or one of its superclasses. */
  | { readonly kind: 'missing'; readonly className: string };

/** Stands for Flink's TypeInformation: what extraction decided, before any setting of the job is applied. */
export type TypeInfo = TypeShape & {
  readonly type: Type;
  /** As `Class.getName` gives it; a box for a primitive. */
  readonly typeClass: string;
};
