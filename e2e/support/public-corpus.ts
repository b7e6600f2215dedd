import { readFileSync } from 'node:fs';
import { parseJson } from '../../src/core/plan/text.ts';
import { toJson, type Value } from '../../src/core/model/value.ts';
import { shared } from './fixtures.ts';

/** What is known of Apache Flink's own test files. Only whole numbers past 2^53 are bigints. */
export const manifest: any = parseJson(readFileSync(shared('corpus/public/manifest.json'), 'utf8'), 'manifest.json');

/** A decoded value, with its numbers as the manifest has them. */
export const asJson = (value: Value): any => parseJson(toJson(value), 'a value');

export const flinkMajor = (label: string) => (label.startsWith('2') ? 2 : 1);
