import type { Blocker, Finding } from '../plan/finding.ts';
import type { ExportReport, Report, StateReport } from './report.ts';
import {
  answerWord,
  consequences,
  exportHeadline,
  headline,
  lossDetails,
  offendersText,
  patchText,
  placeName,
  quietChanges,
  relevant,
  stateName,
} from './wording.ts';

const SEVERITIES = { failure: 'FAILS', doubt: 'NOT JUDGED', warning: 'warning' } as const;

const indented = (lines: readonly string[]): string[] => lines.map((line) => `    ${line}`);

const said = (label: string, place: string | undefined, message: string): string =>
  `${label}${place ? ` ${place}` : ''}: ${message}`;

function fixLines({ mends }: Blocker): string[] {
  return mends.map(
    (fix) => `${fix.label}: ${patchText(fix) === undefined ? 'run migrate' : `add to the plan ${patchText(fix)}`}`,
  );
}

function findingLines(report: Report, finding: Finding, place: string | undefined): string[] {
  const offenders = finding.offenders ? [offendersText(finding.offenders)] : [];
  // The mends of a loss stand beside its name.
  const mends = report.export || (finding.loss && finding.offenders?.count !== 0) ? [] : fixLines(finding);
  return [
    said(SEVERITIES[finding.severity], place, finding.message),
    ...indented([...consequences(finding, report.backends), ...offenders, ...mends]),
  ];
}

function stateLines(report: Report, state: StateReport): string[] {
  const key = state.keyVerdict && state.keyVerdict !== 'as-is' ? `, key ${state.keyVerdict}` : '';
  return [
    `${stateName(report, state)} (${[state.kind, state.type].filter(Boolean).join(', ')}): ${answerWord(state.restores)}, verdict ${state.verdict}${key}`,
    ...indented([
      ...relevant(state, report.backends).flatMap((finding) => findingLines(report, finding, finding.path)),
      ...quietChanges(state).map(({ path, change, reason }) =>
        said(change === 'added' ? 'added' : 'changed', path, reason),
      ),
    ]),
  ];
}

function kryoLines(report: Report): string[] {
  const lines = report.states.flatMap((state) =>
    state.kryo.map(
      ({ path, className, outcome }) =>
        `${[stateName(report, state), path].filter(Boolean).join(' / ')} (${className}): ${outcome}`,
    ),
  );
  return lines.length > 0 ? ['Under Kryo:', ...indented(lines)] : ['Nothing is stored by Kryo.'];
}

function lossLines(report: Report): string[] {
  return report.losses.flatMap((loss) => [
    said(loss.accepted ? 'accepted loss' : 'LOSS', placeName(report, loss), loss.message),
    ...indented([...lossDetails(loss), ...fixLines(loss)]),
  ]);
}

function exportLines(report: Report, exported: ExportReport): string[] {
  return [
    ...exported.effects.map(({ kind, message, unit, count, ...place }) =>
      said(
        kind === 'loss' ? 'LOST' : 'changed',
        placeName(report, place),
        unit ? `${message} (${unit}: ${count})` : message,
      ),
    ),
    ...exported.doubts.map((doubt) => said('NOT JUDGED', placeName(report, doubt), doubt.message)),
    ...exported.blockers.flatMap((blocker) => [
      said('REFUSED', placeName(report, blocker), blocker.message),
      ...indented(fixLines(blocker)),
    ]),
    ...lossLines(report),
    exportHeadline(exported),
  ];
}

/** For a terminal. The answer is the last line. */
export function reportText(report: Report): string {
  const blocks = [
    report.states.flatMap((state) => stateLines(report, state)),
    relevant(report, report.backends).flatMap((finding) => findingLines(report, finding, placeName(report, finding))),
    report.isUpgrade ? kryoLines(report) : [],
    report.export ? [] : lossLines(report),
    ['Not looked at:', ...indented(report.notLookedAt)],
    [report.export ? `By itself: ${headline(report)}` : headline(report)],
    report.export ? exportLines(report, report.export) : [],
  ];
  // A name with a line break in it must not pass for a line of the report.
  const text = blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map((line) => line.replaceAll('\n', '\\n')).join('\n'));
  return `${text.join('\n\n')}\n`;
}
