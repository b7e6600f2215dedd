import type { MigrationRule } from '../migration/rule.ts';

export const KRYO_RULES: readonly MigrationRule[] = [];
