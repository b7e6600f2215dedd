import type { Blocker, Finding } from '../plan/finding.ts';
import type { ExportReport, Report, StateReport } from './report.ts';
import {
  answerWord,
  consequences,
  exportHeadline,
  headline,
  lossDetails,
  offendersText,
  placeName,
  quietChanges,
  relevant,
  stateName,
} from './wording.ts';

/** Names and values come from the savepoint, so none of them may act as markup, a link or a mention. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, ' ')
    .replace(/[\\`*_~[\]<>|&!#$@]|:(?=\/\/)|(?<=www)\./gi, '\\$&');
}

const SEVERITIES = { failure: 'Fails', doubt: 'Not judged', warning: 'Warning' } as const;

function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  return [
    line(headings),
    line(headings.map(() => '---')),
    ...rows.map((cells) => line(cells.map(escapeMarkdown))),
  ].join('\n');
}

function item(
  label: string,
  place: string,
  { message, mends }: Pick<Blocker, 'message' | 'mends'>,
  details: readonly string[] = [],
): string {
  const lines = [...details, ...(mends.length > 0 ? [`Mends: ${mends.map((fix) => fix.label).join('; ')}`] : [])];
  const head = `- **${label}.** ${escapeMarkdown(place === '' ? message : `${place}: ${message}`)}`;
  return [head, ...lines.map((line) => `  - ${escapeMarkdown(line)}`)].join('\n');
}

function findingItem(report: Report, finding: Finding, place: string): string {
  const details = [
    ...consequences(finding, report.backends),
    ...(finding.offenders ? [offendersText(finding.offenders)] : []),
  ];
  return item(SEVERITIES[finding.severity], place, finding, details);
}

function stateSection(report: Report, state: StateReport): string[] {
  const items = [
    ...relevant(state, report.backends).map((finding) => findingItem(report, finding, finding.path ?? '')),
    ...quietChanges(state).map(({ path, change, reason }) =>
      item(change === 'added' ? 'Added' : 'Changed', path, { message: reason, mends: [] }),
    ),
  ];
  return items.length > 0 ? [`### ${escapeMarkdown(stateName(report, state))}`, items.join('\n')] : [];
}

function kryoSection(report: Report): string[] {
  const rows = report.states.flatMap((state) =>
    state.kryo.map(({ path, className, outcome, reason }) => [
      stateName(report, state),
      path || '(the value)',
      className,
      outcome,
      reason,
    ]),
  );
  return [
    '## Under Kryo',
    rows.length > 0 ? table(['State', 'Field', 'Class', 'Outcome', 'Why'], rows) : 'Nothing is stored by Kryo.',
  ];
}

function exportSection(report: Report, exported: ExportReport): string[] {
  const items = [
    ...exported.blockers.map((blocker) => item('Refused', placeName(report, blocker), blocker)),
    ...exported.doubts.map((doubt) => item('Not judged', placeName(report, doubt), doubt)),
    ...exported.effects.map(({ kind, message, unit, count, ...place }) =>
      item(kind === 'loss' ? 'Lost' : 'Changed', placeName(report, place), {
        message: unit ? `${message} (${unit}: ${count})` : message,
        mends: [],
      }),
    ),
  ];
  return ['## What an export does', exportHeadline(exported), items.join('\n')];
}

function lossSection(report: Report): string[] {
  const items = report.losses.map((loss) =>
    item(loss.accepted ? 'Accepted' : 'Not accepted', placeName(report, loss), loss, lossDetails(loss)),
  );
  return items.length > 0 ? ['## Losses', items.join('\n')] : [];
}

export function reportMarkdown(report: Report): string {
  const rows = report.states.map((state) => [
    stateName(report, state),
    state.kind,
    state.type,
    state.verdict,
    answerWord(state.restores),
  ]);
  const blocks = [
    report.isUpgrade ? `# Upgrade from Flink ${report.writtenBy} to ${report.flink}` : '# Restore check',
    '## What Flink does by itself',
    headline(report),
    relevant(report, report.backends)
      .map((finding) => findingItem(report, finding, placeName(report, finding)))
      .join('\n'),
    rows.length > 0 ? table(['State', 'Kind', 'Type', 'Verdict', 'Outcome'], rows) : '',
    ...report.states.flatMap((state) => stateSection(report, state)),
    ...(report.isUpgrade ? kryoSection(report) : []),
    ...(report.export ? exportSection(report, report.export) : []),
    ...lossSection(report),
    '## Not looked at',
    report.notLookedAt.map((sentence) => `- ${escapeMarkdown(sentence)}`).join('\n'),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
