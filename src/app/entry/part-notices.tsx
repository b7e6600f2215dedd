import type { ReactNode } from 'react';
import type { ValueNode } from '../../core/query/entry-detail.ts';
import { useCall } from '../client/hooks.ts';
import { addFiles } from '../open/opening.ts';
import { DropZone } from '../open/drop.tsx';
import { pickFiles } from '../open/picked-files.ts';
import { Button } from '../widgets/button.tsx';
import { Notice } from '../widgets/notice.tsx';
import { ValueTree } from '../widgets/value-tree.tsx';

export function* allNodes(nodes: readonly ValueNode[]): Generator<ValueNode> {
  for (const node of nodes) {
    yield node;
    yield* allNodes(node.children ?? []);
  }
}

/** Says why a part is raw. Where the classes that wrote it would help, it takes them. */
export function RawNotice({ reason }: { readonly reason: string }): ReactNode {
  const add = (folder: boolean): void =>
    void pickFiles({ folder, accept: folder ? '' : '.jar,.java,.class,.avsc' }).then((files) =>
      addFiles('classes', files),
    );
  if (!/class is needed/.test(reason))
    return (
      <Notice banner tone="warning" title="Shown raw.">
        {reason}
      </Notice>
    );
  return (
    <DropZone className="raw-drop" onFiles={(files) => addFiles('classes', files)}>
      <Notice banner tone="warning" title="Shown raw.">
        {reason} Drop the jar or the sources that wrote the savepoint here.
        <span className="row">
          <Button onClick={() => add(false)}>Choose files</Button>
          <Button onClick={() => add(true)}>Choose a folder</Button>
        </span>
      </Notice>
    </DropZone>
  );
}

/** Offers bytes by field number, if they happen to parse as a message. */
export function ProtobufView({ label, bytes }: { readonly label: string; readonly bytes: Uint8Array }): ReactNode {
  const { data } = useCall('protobufTree', [bytes]);
  if (!data) return null;
  return (
    <details className="protobuf">
      <summary>
        Read <code>{label}</code> as Protocol Buffers
      </summary>
      <ValueTree label={`${label} by field number`} nodes={data} />
    </details>
  );
}
