import { defineComposite } from '../shared/composite.ts';
import type { SnapshotFamily } from '../../model/snapshot.ts';

/** A composite snapshot whose one nested serializer writes the whole value. */
export function defineWrapper(className: string, name: string): SnapshotFamily {
  return defineComposite({
    className,
    outerVersion: 1,
    labels: ['value'],
    parts: 'wrapper',
    describe: ([item]) => ({ type: `${name}<${item!.type}>`, ...(item!.columns && { columns: item!.columns }) }),
    serializer: ([item]) => item!,
  });
}

/** Flink wraps a serializer in this one to find its use by two threads. */
export const THREAD_CHECK = defineWrapper(
  'org.apache.flink.api.common.typeutils.SingleThreadAccessCheckingTypeSerializer$SingleThreadAccessCheckingTypeSerializerSnapshot',
  'ThreadChecked',
);
