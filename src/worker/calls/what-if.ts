import type { Progress } from '../../core/io/progress.ts';
import type { DraftColumn } from '../../core/editor/assessment.ts';
import type { TargetJob } from '../../core/job/model.ts';
import type { Plan } from '../../core/plan/schema.ts';
import type { Backend } from '../../core/plan/finding.ts';
import type { PickedFile } from '../picked-file.ts';

/** The changes that the person has drafted, as the page holds them. */
export interface Draft {
  readonly plan: Plan;
  /** All the classes of the new job. They take the place of the plan's sources. */
  readonly classes?: readonly PickedFile[] | undefined;
  readonly newSavepoint?: readonly PickedFile[] | undefined;
  readonly backend?: Backend | undefined;
  readonly columns?: readonly DraftColumn[] | undefined;
  /** The names of the new job's files, which a reload has taken. Nothing is judged until they are back or given up. */
  readonly awaited?: readonly string[] | undefined;
}

/** The job that will restore, as the draft describes it. Throws `InputError` where the draft does not tell. */
export async function targetJobOf(_progress: Progress, draft: Draft): Promise<TargetJob> {
  return (await import('./what-if-job.ts')).jobToExportFor(draft);
}

type Calls<Module, Name extends keyof Module> = {
  [One in Name]: Module[One] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

/** Calls whose module is loaded when the first of them is made. */
function lazily<Module, Name extends keyof Module>(load: () => Promise<Module>, names: Name[]): Calls<Module, Name> {
  const forward =
    (name: Name) =>
    async (...args: unknown[]): Promise<unknown> =>
      ((await load())[name] as (...given: unknown[]) => unknown)(...args);
  return Object.fromEntries(names.map((name) => [name, forward(name)])) as unknown as Calls<Module, Name>;
}

/** Edits, verdicts and previews of a draft. */
export const whatIfCalls = {
  ...lazily(
    () => import('./what-if-verdicts.ts'),
    ['assessDraft', 'scanDraft', 'tryDraft', 'scanEntries', 'reportAsMarkdown'],
  ),
  ...lazily(
    () => import('./what-if-edits.ts'),
    ['changePlan', 'prunePlan', 'readPlan', 'listSteps', 'listFieldTables', 'listSources', 'stateTraits'],
  ),
  ...lazily(
    () => import('./what-if-previews.ts'),
    ['migratedEntry', 'previewStep', 'countStep', 'correctable', 'connectors', 'tryLayout'],
  ),
};
