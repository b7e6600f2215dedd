import type { ReactNode } from 'react';
import { plural } from '../../core/api/amounts.ts';
import type { PickedFile } from '../../worker/files.ts';
import { changeDraft, useDraft } from '../draft/draft.ts';
import { editFiles, isJson, isSourceFile, takeNewJob } from '../draft/given-files.ts';
import { DropZone } from '../open/drop-zone.tsx';
import { addFiles } from '../open/opening.ts';
import { CLASS_FILES, givenNames, PickButton } from '../open/picked-files.tsx';
import { useSavepoint } from '../store/savepoint.ts';
import { Button } from '../widgets/button.tsx';
import { Notice } from '../widgets/notice.tsx';

function summary(files: readonly PickedFile[]): ReactNode {
  if (files.length === 1 && /\.jar$/i.test(files[0]!.path)) return <code>{files[0]!.path.split('/').at(-1)}</code>;
  const names = givenNames(files);
  if (names.length > 3) return plural(files.length, 'file');
  const isFolder = files.some(({ path }) => path.includes('/'));
  return (
    <>
      {isFolder && `${plural(files.length, 'file')} in `}
      <code>
        {names.join(', ')}
        {isFolder && names.length === 1 && '/'}
      </code>
    </>
  );
}

/** Says which files stand for the new job, if any do. */
export function GivenFiles(): ReactNode {
  const { classes, newSavepoint, plan } = useDraft();
  const classActions = classes && (
    <>
      {classes.every(isSourceFile) && (
        <Button title="Classes that they lack then stay as they are stored" onClick={() => editFiles(classes)}>
          Edit them here
        </Button>
      )}
      <Button onClick={() => changeDraft({ classes: undefined })}>Stop using</Button>
    </>
  );
  return (
    <>
      {classes && (
        <Notice title={<>New classes: {summary(classes)}.</>} actions={classActions}>
          They count as all that the new job has{plan.sources ? ', in place of your edited classes' : ''}.
        </Notice>
      )}
      {newSavepoint && (
        <Notice
          title={
            <>
              New job’s {isJson(newSavepoint) ? 'description' : 'savepoint'}: {summary(newSavepoint)}.
            </>
          }
          actions={<Button onClick={() => changeDraft({ newSavepoint: undefined })}>Stop using</Button>}
        >
          Its operators, states and serializers are the new ones.
        </Notice>
      )}
    </>
  );
}

function Source({
  title,
  onFiles,
  children,
}: {
  readonly title: string;
  readonly onFiles: (files: PickedFile[]) => void;
  readonly children: ReactNode;
}): ReactNode {
  return (
    <DropZone className="job-source" onFiles={onFiles}>
      <h3>{title}</h3>
      <p className="muted grow">{children}</p>
      <div className="row" role="group" aria-label={title}>
        <PickButton accept={`${CLASS_FILES},.zip,.json`} onFiles={onFiles} />
        <PickButton folder onFiles={onFiles} />
      </div>
    </DropZone>
  );
}

export function JobSources(): ReactNode {
  const old = useSavepoint(({ open }) => open?.source.classes);
  return (
    <div className="job-sources">
      <Source title="The new job" onFiles={takeNewJob}>
        Drop its jar, its .java, .class or .avsc files, its description, or a savepoint that it wrote. Classes are read,
        never run.
      </Source>
      <Source title="The old job’s classes" onFiles={(files) => addFiles('classes', files)}>
        {old?.length ? (
          <>In use: {summary(old)}.</>
        ) : (
          'Needed only for what is stored without a schema: values under Kryo, and some subclasses.'
        )}
      </Source>
    </div>
  );
}
