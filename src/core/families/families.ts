import type { SnapshotFamily } from '../model/snapshot.ts';
import { SerializerLayout } from '../plan/serializer-layout.ts';
import { AVRO_FAMILY } from './avro/family.ts';
import { BASIC_FAMILY } from './basic/family.ts';
import { describedFamilies } from './custom/described.ts';
import { CUSTOM_FAMILY } from './custom/family.ts';
import { ENUM_FAMILY } from './enum/family.ts';
import { type Family, FamilyRegistry } from './evolution/family.ts';
import { KRYO_FAMILY } from './kryo/family.ts';
import { OPERATORS_FAMILY } from './operators/family.ts';
import { POJO_FAMILY } from './pojo/family.ts';
import { SCALA_FAMILY } from './scala/family.ts';
import { SQL_FAMILY } from './sql/family.ts';

/** Where two have something to say of one snapshot, the earlier is heard. */
export const FAMILIES: readonly Family[] = [
  SQL_FAMILY,
  CUSTOM_FAMILY,
  KRYO_FAMILY,
  AVRO_FAMILY,
  POJO_FAMILY,
  ENUM_FAMILY,
  SCALA_FAMILY,
  OPERATORS_FAMILY,
  BASIC_FAMILY,
];

/** Every snapshot class that is read without a plugin. */
export const BUILT_IN_FAMILIES: readonly SnapshotFamily[] = FAMILIES.flatMap(({ snapshots }) => snapshots);

/** The built-in families, with the custom serializers that a plan describes or plugins define. */
export function registryWith(layouts: readonly SerializerLayout[], plugins: readonly SnapshotFamily[]): FamilyRegistry {
  return new FamilyRegistry(FAMILIES, [...describedFamilies(layouts), ...plugins]);
}
