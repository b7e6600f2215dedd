import type { ReactNode } from 'react';
import type { FileOwner, OtherFile, ReferencedFile } from '../../core/savepoint/file-list.ts';
import { useCall } from '../client/hooks.ts';
import { MissingFilesNotice } from '../overview/problem-list.tsx';
import { useOperatorName, useOverview } from '../store/savepoint.ts';
import { selectOperator } from '../store/selection.ts';
import { Button } from '../widgets/button.tsx';
import { formatSize, plural } from '../widgets/format.ts';
import { ToneIcon } from '../widgets/notice.tsx';
import { useFirst } from '../widgets/show-more.tsx';
import { Answer } from '../widgets/states.tsx';
import './files.css';

const STATUS_TONES = { unusable: 'bad', missing: 'warning', found: 'good' } as const;
const WORST_FIRST = Object.keys(STATUS_TONES);

const sizeOf = (files: readonly { readonly size: number }[]): string =>
  formatSize(files.reduce((sum, { size }) => sum + size, 0));

/** The file's own name stays readable, however long its folder is. */
function Path({ path }: { readonly path: string }): ReactNode {
  const at = path.lastIndexOf('/', path.lastIndexOf('/') - 1) + 1;
  return (
    <span className="file-path mono" title={path}>
      <span className="truncate muted">{path.slice(0, at)}</span>
      <span className="truncate">{path.slice(at)}</span>
    </span>
  );
}

function Owner({ owners }: { readonly owners: readonly FileOwner[] }): ReactNode {
  const { operator: id, subtask, holds } = owners[0]!;
  const name = useOperatorName()(useOverview().operators.find((operator) => operator.id === id)!);
  const detail = `${subtask === undefined ? '' : `subtask ${subtask}, `}${holds}${owners.length > 1 ? `, and ${owners.length - 1} more` : ''}`;
  return (
    <span className="row">
      <Button variant="link" onClick={() => selectOperator(id)}>
        {name === id ? `${id.slice(0, 8)}…` : name}
      </Button>
      <span className="muted truncate" title={detail}>
        {detail}
      </span>
    </span>
  );
}

function Referenced({ files }: { readonly files: readonly ReferencedFile[] }): ReactNode {
  const [shown, more] = useFirst(
    files.toSorted(
      (left, right) => WORST_FIRST.indexOf(left.status) - WORST_FIRST.indexOf(right.status) || right.size - left.size,
    ),
  );
  if (files.length === 0) return null;
  return (
    <section>
      <h3>
        {plural(files.length, 'file')} that _metadata refers to <span className="muted">· {sizeOf(files)}</span>
      </h3>
      <table className="table files">
        <thead>
          <tr>
            <th className="file-status">Status</th>
            <th>File</th>
            <th className="file-owner">Owner</th>
            <th className="numeric">Size</th>
          </tr>
        </thead>
        <tbody>
          {shown.map(({ path, status, problem, owners, size }) => (
            <tr key={path}>
              <td>
                <span className="row">
                  <ToneIcon tone={STATUS_TONES[status]} />
                  {status}
                </span>
              </td>
              <td>
                <Path path={path} />
                {problem && <p className="muted">{problem}</p>}
              </td>
              <td>
                <Owner owners={owners} />
              </td>
              <td className="numeric">{formatSize(size)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </section>
  );
}

function Others({ files }: { readonly files: readonly OtherFile[] }): ReactNode {
  const [shown, more] = useFirst(files);
  if (files.length === 0) return null;
  return (
    <section>
      <h3>
        {plural(files.length, 'other file')} <span className="muted">· {sizeOf(files)}</span>
      </h3>
      <p className="muted">
        This savepoint does not need them. A running job, or a checkpoint that was not given, still may.
      </p>
      <table className="table files">
        <thead>
          <tr>
            <th>File</th>
            <th className="file-owner">Needed by</th>
            <th className="numeric">Size</th>
          </tr>
        </thead>
        <tbody>
          {shown.map(({ name, neededBy, size }) => (
            <tr key={name}>
              <td>
                <Path path={name} />
              </td>
              <td>
                {neededBy.length > 0 ? (
                  neededBy.map((folder) => <Path key={folder} path={folder} />)
                ) : (
                  <span className="muted">none of those given</span>
                )}
              </td>
              <td className="numeric">{formatSize(size)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </section>
  );
}

export function FilesView(): ReactNode {
  const { metadataPath, metadataSize } = useOverview();
  return (
    <Answer of={useCall('listFiles', [])}>
      {({ referenced, others, inlineBytes }) => (
        <div className="page" tabIndex={0}>
          <MissingFilesNotice
            paths={referenced.filter(({ status }) => status === 'missing').map(({ path }) => path)}
            listed={0}
          />
          <p>
            <code>{metadataPath}</code> has {formatSize(metadataSize)}, of which {formatSize(inlineBytes)} is state.{' '}
            {referenced.length === 0 && 'It needs no other file.'}
          </p>
          <Referenced files={referenced} />
          <Others files={others} />
        </div>
      )}
    </Answer>
  );
}
