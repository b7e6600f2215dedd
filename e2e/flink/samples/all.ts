import { existsSync } from 'node:fs';
import { clicks } from './clicks.ts';
import { fleet } from './fleet.ts';
import { music } from './music.ts';
import { payments } from './payments.ts';
import { type Sample, samplePath } from './sample.ts';
import { shop } from './shop.ts';
import { visits } from './visits.ts';

/** In the order in which the app offers them. */
export const SAMPLES: readonly Sample[] = [shop, clicks, fleet, visits, payments, music];

export const sourcesOf = ({ id, scaffolding }: Sample, side: 'old' | 'new'): string[] =>
  [samplePath(id, side), scaffolding ?? []].flat().filter((folder) => existsSync(folder));
