import type { ReactNode } from 'react';
import { formatCount, plural } from '../../core/api/amounts.ts';
import type { Problem } from '../../core/api/types.ts';
import type { PickedFile } from '../../worker/files.ts';
import { Notice } from '../widgets/notice.tsx';
import { addFiles } from './opening.ts';
import { PickButton } from './picked-files.tsx';

export function MissingFilesNotice({
  paths,
  banner,
  listed = banner ? 0 : 8,
}: {
  readonly listed?: number;
  readonly paths: readonly string[];
  readonly banner?: boolean;
}): ReactNode {
  if (paths.length === 0) return null;
  const shown = paths.slice(0, listed);
  const add = (files: readonly PickedFile[]): void => addFiles('files', files);
  return (
    <Notice
      tone="warning"
      banner={banner}
      title={`${plural(paths.length, 'file is', 'files are')} missing.`}
      actions={
        <>
          <PickButton folder onFiles={add}>
            Add a folder
          </PickButton>
          <PickButton onFiles={add}>Add files</PickButton>
        </>
      }
    >
      The state in {paths.length === 1 ? 'it is not shown. Drop it' : 'them is not shown. Drop them'} anywhere on this
      page.
      {shown.length > 0 && (
        <ul className="mono">
          {shown.map((path) => (
            <li key={path}>{path}</li>
          ))}
          {paths.length > shown.length && <li>and {formatCount(paths.length - shown.length)} more</li>}
        </ul>
      )}
    </Notice>
  );
}

interface ProblemListProps {
  readonly problems: readonly Problem[];
  readonly banner?: boolean;
  /** Names the operator, where the list is not about a single one. */
  readonly placeOf?: (problem: Problem) => ReactNode;
}

export function ProblemList({ problems, banner, placeOf }: ProblemListProps): ReactNode {
  const missing = [...new Set(problems.flatMap(({ missingFile }) => missingFile ?? []))];
  const others = problems.filter(({ missingFile }) => missingFile === undefined);
  const shown = others.slice(0, banner ? 2 : 20);
  return (
    <>
      <MissingFilesNotice paths={missing} banner={banner} />
      {shown.map((problem, index) => (
        <Notice
          key={index}
          tone="bad"
          banner={banner}
          actions={placeOf?.(problem)}
          title={problem.subtask !== undefined && `Subtask ${problem.subtask}:`}
        >
          {problem.message}
        </Notice>
      ))}
      {others.length > shown.length && (
        <Notice tone="bad" banner={banner}>
          And {plural(others.length - shown.length, 'more problem')}.
        </Notice>
      )}
    </>
  );
}
