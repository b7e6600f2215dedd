import type { ReactNode } from 'react';
import { useCall } from '../client/hooks.ts';
import { ValueTree } from '../widgets/value-tree.tsx';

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
