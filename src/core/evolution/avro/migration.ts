import type { MigrationRule } from '../migration/rule.ts';

export const AVRO_RULES: readonly MigrationRule[] = [];
