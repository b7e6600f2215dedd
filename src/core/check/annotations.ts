import { undecided } from '../families/evolution/loss.ts';
import { printable } from '../io/text.ts';
import type { CodeLocation } from '../model/job-declaration.ts';
import type { Blocker, Finding, Loss } from '../plan/finding.ts';
import type { Report } from './report.ts';
import { consequences, lossDetails, placeName, relevant } from './wording.ts';

/** A finding as GitHub shows it beside the code of a pull request. */
export interface Annotation {
  readonly level: 'error' | 'warning' | 'notice';
  readonly title: string;
  readonly message: string;
  /** As the job's classes name it, which is mostly below a source root. */
  readonly file?: string | undefined;
  readonly line?: number | undefined;
}

type Place = Pick<CodeLocation, 'file' | 'line'>;

/** The field that it is about, or else the line that it names, or else where its state is declared. */
function placeOf({ states }: Report, found: Omit<Blocker, 'mends'> & Pick<Finding, 'at'>): Place | undefined {
  const { operator, state, path = '', at } = found;
  const own = states.find((one) => one.operator === operator && one.state === state);
  const fields = own?.fields.filter((field) => field.source && `${path}.`.startsWith(`${field.path}.`));
  const innermost = fields?.toSorted((left, right) => right.path.length - left.path.length)[0];
  return innermost?.source ?? at ?? own?.at;
}

const SEVERITIES = {
  failure: { level: 'error', label: 'Fails' },
  doubt: { level: 'warning', label: 'Not judged' },
  warning: { level: 'notice', label: 'Warning' },
} as const;

const LEVELS: readonly Annotation['level'][] = ['error', 'warning', 'notice'];

/** The gravest first, since GitHub shows only the first few of a step. */
export function annotationsOf(report: Report): Annotation[] {
  const { backends, losses, export: exported } = report;
  const annotation = (
    { level, label }: { readonly level: Annotation['level']; readonly label: string },
    found: Blocker & Pick<Finding, 'at'>,
    details: readonly string[] = [],
  ): Annotation => {
    const { file, line } = placeOf(report, found) ?? {};
    const title = [label, placeName(report, found)].filter(Boolean).join(': ');
    return { level, title, message: [found.message, ...details].join('\n'), file, line };
  };
  const findings = [report, ...report.states].flatMap((part) => relevant(part, backends));
  const ofLoss = (loss: Loss): Annotation => {
    const { at } = findings.find((found) => found.loss?.name === loss.name && found.operator === loss.operator) ?? {};
    const kind =
      undecided([loss]).length > 0
        ? ({ level: 'error', label: 'Loss' } as const)
        : ({ level: 'notice', label: 'Accepted loss' } as const);
    return annotation(kind, { ...loss, at }, lossDetails(loss));
  };
  // With a plan, the answer is that of the export.
  const others = exported
    ? [
        ...exported.blockers.map((blocker) => annotation({ level: 'error', label: 'Refused' }, blocker)),
        ...exported.doubts.map((doubt) => annotation(SEVERITIES.doubt, doubt)),
      ]
    : findings
        .filter(({ loss }) => !loss)
        .map((found) => annotation(SEVERITIES[found.severity], found, consequences(found, backends)));
  const all = [...others, ...losses.map(ofLoss)];
  return LEVELS.flatMap((level) => all.filter((one) => one.level === level));
}

const escaped = (text: string, signs: RegExp): string => printable(text.replace(signs, encodeURIComponent));

/** One of GitHub's workflow commands. No name in it can end the line or add a property. */
export function workflowCommand({ level, title, message, file, line }: Annotation): string {
  const properties = Object.entries({ file, line: file === undefined ? undefined : line, title }).flatMap(
    ([name, value]) => (value === undefined ? [] : `${name}=${escaped(String(value), /[%\r\n:,]/g)}`),
  );
  return `::${level} ${properties.join(',')}::${escaped(message, /[%\r\n]/g)}`;
}
