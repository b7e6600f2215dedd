import { type Command, InvalidArgumentError } from 'commander';
import { exactMillis } from '../../core/families/basic/times.ts';
import { InputError } from '../../core/io/errors.ts';
import { sumOf } from '../../core/io/sum.ts';
import { operatorLabel } from '../../core/model/operator-id.ts';
import { isoTime } from '../../core/query/display.ts';
import { type MetadataShare, metadataShares } from '../../core/query/sizes/metadata.ts';
import { type Sizes, SizeScan } from '../../core/query/sizes/sizes.ts';
import type { Amount, Spread } from '../../core/query/sizes/spread.ts';
import type { StateSizes } from '../../core/query/sizes/state-meter.ts';
import type { Savepoint } from '../../core/savepoint/savepoint.ts';
import { findOperator, type Selection, selectStates } from '../../core/savepoint/select.ts';
import { open, type OpenFlags, savepointCommand } from '../open.ts';
import { terminalProgress } from '../progress.ts';
import { bytesText, reportProblem } from '../terminal.ts';
import { countText, printReport } from './report-text.ts';

interface SizesFlags extends Selection, OpenFlags {
  readonly ttl?: number;
  readonly now?: string;
  readonly json?: boolean;
}

const UNITS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const LISTED = 5;

function parseTtl(text: string): number {
  const [, count, unit] = /^(\d+)\s*(ms|s|m|h|d)$/.exec(text) ?? [];
  if (!unit) throw new InvalidArgumentError('Write a whole number and ms, s, m, h or d, such as 7d.');
  return Number(count) * UNITS[unit]!;
}

function amountText({ entries, bytes, hasUncounted }: Amount): string {
  const count = `${countText(entries)} ${entries === 1 ? 'entry' : 'entries'}`;
  return `${bytesText(bytes)} in ${!hasUncounted ? count : entries > 0 ? `at least ${count}` : 'an unknown number of entries'}`;
}

const timeText = (millis: number): string => isoTime(BigInt(millis)) ?? 'the end of time';

function listed<Item>(items: readonly Item[], text: (item: Item) => string): string {
  const more = items.length > LISTED ? [`and ${items.length - LISTED} more`] : [];
  return [...items.slice(0, LISTED).map(text), ...more].join(', ');
}

function* spreadLines({ subtasks, heaviest, skew }: Spread): Generator<string> {
  const largestFirst = subtasks.toSorted((left, right) => right.bytes - left.bytes);
  if (subtasks.length > 1)
    yield `  by subtask: ${listed(largestFirst, ({ subtask, bytes }) => `${subtask}: ${bytesText(bytes)}`)}`;
  if (heaviest[0])
    yield `  heaviest key group: ${heaviest[0].keyGroup} with ${amountText(heaviest[0])}, ${skew.toFixed(1)} times the mean`;
}

function* stateLines(state: StateSizes): Generator<string> {
  const { fields, largestKeys, times, expired, rocksDb } = state;
  yield `  ${state.name} (${state.kind}): ${amountText(state)}`;
  if (fields.length > 1)
    yield `    fields${state.isSampled ? ', from a sample' : ''}: ${listed(fields, ({ name, bytes }) => `${name} ${bytesText(bytes)}`)}`;
  if (largestKeys.length > 0)
    yield `    largest keys: ${listed(largestKeys.slice(0, LISTED), ({ shown, bytes }) => `${shown.text} ${bytesText(bytes)}`)}`;
  if (times?.spans[0]) {
    const span = `${timeText(times.spans[0].start)} and ${timeText(times.spans.at(-1)!.start + times.width)}`;
    yield `    ${times.of === 'timers' ? 'due' : 'last touched'} between ${span}`;
    if (expired !== undefined)
      yield `    expired: ${countText(expired)} of ${countText(sumOf(times.spans.map(({ count }) => count)))} values`;
  }
  if (rocksDb?.fileBytes)
    yield `    RocksDB: files of ${bytesText(rocksDb.fileBytes)}, uncompressed ${bytesText(state.bytes)} live and ${bytesText(rocksDb.deadBytes)} dead`;
}

function* lines(savepoint: Savepoint, { operators }: Sizes, shares: readonly MetadataShare[]): Generator<string> {
  for (const operator of operators) {
    yield `${operatorLabel(operator)}: ${amountText(operator)}; the whole operator is stored in ${bytesText(operator.storedBytes)}`;
    yield* spreadLines(operator.spread);
    for (const state of operator.states) yield* stateLines(state);
    yield '';
  }
  yield `_metadata: ${bytesText(savepoint.files.metadata.size)}`;
  for (const { operator, what, bytes } of shares.slice(0, 2 * LISTED))
    yield `  ${bytesText(bytes).padStart(7)}  ${what}${operator ? `, of ${operatorLabel(findOperator(savepoint, operator))}` : ''}`;
}

export function addSizes(program: Command): void {
  savepointCommand(program, 'sizes', 'show what takes the space: states, fields, key groups and keys', [
    'savepoint-3c7c0a',
    'checkpoints/chk-42 --state sessions --ttl 7d --json',
  ])
    .option('--operator <uid-or-id>', 'only this operator')
    .option('--state <name>', 'only this state')
    .option('--ttl <duration>', 'count the values that this TTL has expired, such as 7d or 90m', parseTtl)
    .option('--now <time>', 'the time that --ttl counts back from, such as 2025-01-31T12:00:00Z')
    .option('--json', 'print JSON')
    .action(async (path: string, flags: SizesFlags) => {
      if (flags.now !== undefined && flags.ttl === undefined) throw new InputError('--now needs --ttl.');
      const now = flags.now === undefined ? Date.now() : Number(exactMillis(flags.now));
      const progress = terminalProgress();
      const savepoint = await open(path, flags, progress);
      const expiredBy = flags.ttl === undefined ? undefined : now - flags.ttl;
      const sizes = await new SizeScan(savepoint, selectStates(savepoint, flags), expiredBy).run(progress);
      const shares = metadataShares(savepoint);
      const problems = [...savepoint.problems, ...sizes.problems];
      const report = { ...sizes, problems, metadata: { bytes: savepoint.files.metadata.size, shares } };
      await printReport(report, flags.json ? undefined : lines(savepoint, sizes, shares));
      problems.forEach(reportProblem);
    });
}
