import { useEffect, useState } from 'react';
import { create } from 'zustand';
import type { ExportReport, StateReport } from '../../core/check/report.ts';
import type { Assessment } from '../../core/editor/assessment.ts';
import type { Blocker, Loss, StateLocation } from '../../core/plan/finding.ts';
import type { StateRef } from '../../core/query/overview.ts';
import type { ProgressUpdate } from '../../worker/jobs.ts';
import { useCall, useJob } from '../client/hooks.ts';
import { useOverview } from '../store/savepoint.ts';
import { plural } from '../widgets/format.ts';
import type { Tone } from '../widgets/notice.tsx';
import { hasSteps, isPristine, noteNullsFound, useDraft } from './draft.ts';

/** Reading every entry waits for a pause in the edits. */
const SETTLE_MS = 300;
/** In a large savepoint, the first rows come before it. */
const FIRST_SURVEY = { aboveBytes: 16e6, delayMs: 1000 };

export interface Verdict {
  /** While `isStale`, that of an earlier draft. */
  readonly assessment: Assessment | undefined;
  readonly isStale: boolean;
  /** Whether every entry has been read once, which tells an `Integer` field from an `int`. */
  readonly knowsNulls: boolean;
  /** Why nothing can be judged. */
  readonly error: Error | undefined;
  /** Whether what an export does is worth saying. */
  readonly concernsExport: boolean;
  readonly hasSteps: boolean;
  readonly exported: ExportReport | undefined;
  /** What stops an export, as far as is known. */
  readonly blockers: readonly Blocker[];
  /** The reading of entries that the answer waits for. */
  readonly work?: { readonly progress: ProgressUpdate | undefined; readonly cancel: () => void } | undefined;
  /** Given after that was cancelled. */
  readonly resume?: (() => void) | undefined;
}

const UNJUDGED: Verdict = {
  assessment: undefined,
  isStale: true,
  knowsNulls: false,
  error: undefined,
  concernsExport: false,
  hasSteps: false,
  exported: undefined,
  blockers: [],
};

// Thousands of badges may read one verdict, so one component asks for it and shares it here.
export const useVerdict = create<Verdict>(() => UNJUDGED);

export function useSettled<Value>(value: Value, delay = SETTLE_MS): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), delay);
    return () => clearTimeout(timer);
  }, [value, delay]);
  return settled;
}

/** Judges the draft in three steps: by the snapshots, then by the entries, then by trying the export. */
export function useJudging(): Verdict {
  const draft = useDraft();
  const isSettled = useSettled(draft) === draft;
  const quick = useCall('assessDraft', [draft], { keepPrevious: true });
  const first = quick.isPlaceholderData ? undefined : quick.data;
  const needsScan = first?.report.needsScan === true;
  const isLarge = useOverview().size > FIRST_SURVEY.aboveBytes;
  const isDue = useSettled(quick.isFetched || quick.isPlaceholderData, isLarge ? FIRST_SURVEY.delayMs : 0);
  const stats = useJob('scanEntries', [], { enabled: isDue });
  const knowsNulls = stats.data === true;
  useEffect(() => {
    if (knowsNulls) noteNullsFound();
  }, [knowsNulls]);
  const scan = useJob('scanDraft', [draft], { enabled: needsScan && knowsNulls && isSettled });
  const reading = knowsNulls ? scan : stats;
  const whole = needsScan ? scan.data : first;
  const known = whole ?? first;
  const concernsExport = !isPristine(draft) || known?.report.byItself === false;
  const needsTrial = concernsExport && whole?.planError === undefined && whole?.blockers.length === 0;
  const trial = useJob('tryDraft', [draft], { enabled: needsTrial && isSettled });
  const exported = needsTrial ? trial.data : undefined;
  const faults = [known?.planError, needsTrial && trial.error?.message].filter((fault) => typeof fault === 'string');
  const pending =
    needsScan && !reading.data && !reading.error
      ? reading
      : needsTrial && !exported && !trial.error
        ? trial
        : undefined;
  const isPaused = pending !== undefined && isSettled && isDue && !pending.isRunning;
  const error = quick.error ?? reading.error ?? undefined;
  return {
    assessment: error ? undefined : (known ?? quick.data),
    isStale: !known,
    knowsNulls,
    error,
    concernsExport,
    hasSteps: hasSteps(draft),
    exported,
    blockers: [
      ...faults.map((message) => ({ message, mends: [] })),
      ...((exported ?? known ?? quick.data)?.blockers ?? []),
    ],
    work: pending && !isPaused ? pending : undefined,
    resume: isPaused ? pending.restart : undefined,
  };
}

export const resetVerdict = (): void => useVerdict.setState(UNJUDGED, true);

export interface Answer {
  /** Absent while it is being worked out. */
  readonly tone: Tone | undefined;
  readonly text: string;
}

export const isIn =
  ({ operator, name }: Pick<StateRef, 'operator' | 'name'>) =>
  (place: StateLocation): boolean =>
    (place.operator ?? operator) === operator && (place.state ?? name) === name;

type Scope = (place: StateLocation) => boolean;

/** The losses of the way that the draft takes. Without steps that is still open: a restore as it is, or an export. */
export function lossesOf({ assessment, exported, hasSteps: isPlanned }: Verdict): Loss[] {
  const needsExport = isPlanned || assessment?.report.byItself === false;
  return [...((!needsExport && assessment?.report.losses) || []), ...(exported?.losses ?? [])];
}

const namesOf = (losses: readonly Loss[] = [], within: Scope): Set<string> =>
  new Set(losses.filter(within).map(({ name }) => name));

/** The question, while a loss is not accepted. */
function lossQuestion(losses: readonly Loss[] = [], within: Scope): Answer | undefined {
  const { size } = namesOf(
    losses.filter(({ accepted }) => !accepted),
    within,
  );
  return size > 0 ? { tone: 'warning', text: `${plural(size, 'loss needs', 'losses need')} a decision` } : undefined;
}

/** What Flink does by itself with these states. */
export function ownAnswer(verdict: Verdict, states: readonly StateReport[] | undefined, within: Scope): Answer {
  const { assessment, error, work } = verdict;
  if (error) return { tone: 'unknown', text: 'Cannot be judged' };
  if (!assessment) return { tone: undefined, text: 'Checking' };
  const notes = assessment.notes.filter(within);
  const answers = (states ?? assessment.report.states).map(({ restores }) => restores);
  const failing = answers.filter((restores) => restores === false).length;
  if (failing > 0 || notes.some(({ severity }) => severity === 'failure'))
    return {
      tone: 'bad',
      text: answers.length > 1 && failing > 0 ? plural(failing, 'state fails', 'states fail') : 'Does not restore',
    };
  const doubts = notes.filter(({ severity }) => severity === 'doubt');
  if (work && doubts.some(({ code }) => code === 'not-scanned'))
    return { tone: undefined, text: 'Checking the entries' };
  if (answers.includes(null) || doubts.length > 0 || (!states && assessment.report.byItself !== true))
    return { tone: 'unknown', text: 'Cannot be judged' };
  const lost = namesOf(assessment.report.losses, within).size;
  if (lost > 0) return { tone: 'warning', text: `Restores, with ${plural(lost, 'loss', 'losses')}` };
  if (notes.length > 0) return { tone: 'warning', text: `Restores, with ${plural(notes.length, 'warning')}` };
  return { tone: 'good', text: verdict.concernsExport ? 'Restores' : 'Restores in the same job' };
}

/** What an export with the plan does. */
export function exportAnswer({ assessment, blockers, exported, resume, error }: Verdict, within: Scope): Answer {
  // What is found in the export's result goes by the new names, so it may be of any state.
  const isRenamed = (place: StateLocation): boolean =>
    !assessment?.report.states.some(({ operator, state }) => isIn({ operator, name: state })(place));
  const own = blockers.filter(within).length;
  if (own > 0) return { tone: 'bad', text: `Export needs ${plural(own, 'decision')}` };
  const question = lossQuestion(exported?.losses, within);
  if (question) return question;
  if (blockers.length > 0 || lossQuestion(exported?.losses, () => true))
    return { tone: 'unknown', text: 'Export waits for another state' };
  if (error || resume || exported?.doubts.some((doubt) => within(doubt) || isRenamed(doubt)))
    return { tone: 'unknown', text: 'Export cannot be judged' };
  if (!exported) return { tone: undefined, text: 'Trying the export' };
  const losses = exported.effects.filter((effect) => effect.kind === 'loss' && within(effect)).length;
  if (losses > 0) return { tone: 'warning', text: `Restores once exported, with ${plural(losses, 'loss', 'losses')}` };
  return { tone: 'good', text: 'Restores once exported' };
}

/** The export's where the plan counts on one or only that restores, otherwise Flink's own. */
function restoreAnswer(verdict: Verdict, states: readonly StateReport[] | undefined, within: Scope): Answer {
  const own = ownAnswer(verdict, states, within);
  if (!verdict.assessment) return own;
  if (verdict.isStale) return { tone: undefined, text: 'Checking' };
  if (own.tone === undefined || !verdict.concernsExport) return own;
  const exported = exportAnswer(verdict, within);
  const isFixed = exported.tone === 'good' || exported.tone === 'warning';
  const places = [...verdict.assessment.effects, ...verdict.blockers];
  if (verdict.hasSteps && own.tone !== 'bad' && (!states || places.some(within))) return exported;
  if (own.tone === 'bad' && verdict.hasSteps && exported.tone !== 'bad') return exported;
  return isFixed && (own.tone === 'bad' || own.tone === 'unknown') ? exported : own;
}

/** The one answer. As on the command line, a failure comes before a loss, and a loss before a doubt. */
export function answerOf(verdict: Verdict, states?: readonly StateReport[], within: Scope = () => true): Answer {
  const answer = restoreAnswer(verdict, states, within);
  if (answer.tone === undefined || answer.tone === 'bad') return answer;
  return lossQuestion(lossesOf(verdict), within) ?? answer;
}

export const reportsOf = ({ assessment }: Verdict, operator: string, state?: StateRef): StateReport[] =>
  assessment?.report.states.filter(
    (one) => one.operator === operator && (!state || (one.state === state.name && one.kind === state.kind)),
  ) ?? [];
