import { join } from 'shlex';
import type { Draft } from '../../worker/session.ts';
import { planWithNeeds, useDraft } from '../draft/draft.ts';
import { isJar } from '../draft/kept-draft.ts';
import { useSavepoint } from '../store/savepoint.ts';

/** Whether a jar is given, on either side, that a main class, arguments and settings could apply to. */
export function useCanLaunch(): boolean {
  const { classes } = useDraft();
  return useSavepoint(({ open }) => classes !== undefined || (open !== undefined && isJar(open.source)));
}

/** The command line that does with the draft what the page does. Capitals stand for paths, which a page cannot know. */
export function commandFor(draft: Draft, start: string, ...end: string[]): string {
  const { mainClass, settings = {}, args = [] } = (draft.classes && draft.launch) ?? {};
  return [
    `savepoint-explorer ${start}`,
    ...(planWithNeeds(draft).needs ?? []).map((need) => `--${need} ${need.toUpperCase().replace('-', '_')}`),
    ...(mainClass === undefined ? [] : [join(['--main', mainClass])]),
    ...Object.entries(settings).map((setting) => join(['-D', setting.join('=')])),
    ...end,
    ...(args.length > 0 ? [join(['--', ...args])] : []),
  ].join(' ');
}
