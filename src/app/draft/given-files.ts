import type { PickedFile } from '../../worker/files.ts';
import { call } from '../client/worker-client.ts';
import { holdsSavepoint } from '../open/picked-files.tsx';
import { navigate, showReport, updateSelection, useSelection } from '../store/selection.ts';
import { adoptDraft, changeDraft, currentDraft, editDraft, tell, tellError, undo } from './draft.ts';
import './kept-draft.ts';

const named = (files: readonly PickedFile[], pattern: RegExp): PickedFile[] =>
  files.filter(({ path }) => pattern.test(path));

export const isSourceFile = ({ path }: PickedFile): boolean => /\.(java|avsc)$/i.test(path);

export async function openPlan(file: PickedFile): Promise<void> {
  adoptDraft({ plan: await call('readPlan', [file]) });
  tell({ tone: 'info', text: `${file.path} is now the plan.`, action: { label: 'Undo', run: undo } });
}

/** Lays sources over the stored classes, where they can be edited. */
export function editFiles(files: readonly PickedFile[]): void {
  editDraft({ kind: 'add-files', files }, { classes: undefined, awaited: undefined }).catch(tellError);
}

/** A whole job is shown as a graph, and data classes in the report: the selected state may restore while another fails. */
async function showAnswer(): Promise<void> {
  const [selection, draft] = [useSelection.getState(), currentDraft()];
  if (selection.view === 'job') return;
  // Files that cannot be read are told of by the report.
  const graph = draft.classes?.every(isSourceFile) === false ? await call('jobGraph', [draft]).catch(() => null) : null;
  if (useSelection.getState() !== selection) return;
  if (graph?.hasNewJob) navigate({ view: 'job' });
  else if (selection.view !== 'what-if') showReport();
}

export const isJson = (files: readonly PickedFile[] = []): boolean =>
  files.length === 1 && named(files, /\.json$/i).length === 1;

/** A description is all that is known of the new job, so it takes the place of a jar, and a jar takes its place. */
async function takeJson(file: PickedFile): Promise<void> {
  if (await call('isDescription', [file])) {
    changeDraft({ newSavepoint: [file], classes: undefined, awaited: undefined });
    navigate({ view: 'job' });
  } else {
    updateSelection({ view: 'plan' });
    await openPlan(file);
  }
}

/** Takes the new job's classes, its Avro schemas, its description, or a plan. Says whether there were any. */
export function takeDroppedFiles(files: readonly PickedFile[]): boolean {
  const [code, schemas] = [named(files, /\.(java|class|jar)$/i), named(files, /\.avsc$/i)];
  if (code.length > 0) {
    const classes = [...code, ...schemas, ...named(files, /(^|\/)lombok\.config$/)];
    changeDraft({
      classes,
      awaited: undefined,
      ...(isJson(currentDraft().newSavepoint) && { newSavepoint: undefined }),
    });
  } else if (schemas.length > 0) editFiles(schemas);
  else if (isJson(files)) takeJson(files[0]!).catch(tellError);
  else return false;
  if (code.length + schemas.length > 0) void showAnswer();
  return true;
}

/** As `takeDroppedFiles`, where a savepoint is the new job's too. */
export function takeNewJob(files: readonly PickedFile[]): void {
  if (holdsSavepoint(files)) changeDraft({ newSavepoint: files, awaited: undefined });
  else if (files.length > 0 && !takeDroppedFiles(files))
    tell({ tone: 'bad', text: 'There is no .java, .class, .jar or .avsc file and no savepoint among those given.' });
}
