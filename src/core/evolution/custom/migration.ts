import type { MigrationRule } from '../migration/rule.ts';

export const CUSTOM_RULES: readonly MigrationRule[] = [];
