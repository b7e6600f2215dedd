import type { ByteWriter } from '../../io/writer.ts';
import type { TypeSerializer } from '../../model/snapshot.ts';
import type { Transcode } from './transcode.ts';

export interface SplicedPart {
  readonly stored: TypeSerializer;
  readonly transcode: Transcode | undefined;
}

/** Marks a transcoder as one that only watches, if all those that it runs do. */
export function watchingIf(transcode: Transcode, inner: readonly (Transcode | undefined)[]): Transcode {
  return Object.assign(transcode, { watchesOnly: inner.every((one) => one === undefined || one.watchesOnly === true) });
}

/**
 * Transcodes the parts of any layout that stores them inline. The layout steps over a value as usual; where it
 * meets a part that changes, the bytes passed so far are copied and the part is rewritten.
 */
export function splice(
  layout: (parts: readonly TypeSerializer[]) => TypeSerializer,
  parts: readonly SplicedPart[],
): Transcode | undefined {
  if (parts.every(({ transcode }) => transcode === undefined)) return undefined;
  let target: ByteWriter;
  let copiedTo = 0;
  const whole = layout(
    parts.map(({ stored, transcode }): TypeSerializer => {
      if (!transcode) return stored;
      return {
        ...stored,
        skip(input) {
          target.copyFrom(input, copiedTo, input.pos);
          transcode(input, target);
          copiedTo = input.pos;
        },
      };
    }),
  );
  const run: Transcode = (input, out) => {
    target = out;
    copiedTo = input.pos;
    whole.skip(input);
    out.copyFrom(input, copiedTo, input.pos);
  };
  return watchingIf(
    run,
    parts.map(({ transcode }) => transcode),
  );
}

/** Copies one value, for a place that needs a transcoder although the bytes stay. */
export function copying(stored: TypeSerializer): Transcode {
  return (input, out) => {
    const start = input.pos;
    stored.skip(input);
    out.copyFrom(input, start, input.pos);
  };
}
