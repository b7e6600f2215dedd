import { ValueError } from '../../io/errors.ts';
import type { ByteReader } from '../../io/reader.ts';
import type { ByteWriter } from '../../io/writer.ts';
import type { PojoSnapshot } from './snapshot.ts';
import { missingSubclassReason, readSubclassName, writeSubclassName } from './values.ts';
import { restoreSerializer } from '../../model/snapshot.ts';
import { Undecodable } from '../../model/undecodable.ts';
import { classRule, renamedClass } from '../../plan/rules.ts';
import type { TranscodeContext, Transcode } from '../evolution/transcode.ts';
import { copying } from '../evolution/splice.ts';
import { noteRenamed } from '../evolution/rule-notes.ts';

export interface SubclassMapping {
  /** Transcodes a value whose first byte, `flag`, has been read and says that it is of a subclass. */
  readonly transcode: (input: ByteReader, out: ByteWriter, flag: number) => void;
  /** The transcoders of the subclasses that the snapshot knows. */
  readonly known: readonly (Transcode | undefined)[];
  /** Whether a name or a tag that values hold is another in the new job. */
  readonly renames: boolean;
}

export function mapSubclasses(old: PojoSnapshot, next: PojoSnapshot, context: TranscodeContext): SubclassMapping {
  const { job } = context;
  const transcoders = new Map<string, Transcode>();

  const isGone = (name: string): boolean => job.complete && !job.classes.get(renamedClass(job.plan, name));

  function refuse(name: string, error: () => Error): Transcode {
    transcoders.set(name, () => {
      throw error();
    });
    return transcoders.get(name)!;
  }

  /** Undefined where the bytes after the subclass's name stay. */
  function compile(name: string): Transcode | undefined {
    const newName = renamedClass(job.plan, name);
    const stored =
      old.subclasses.find((subclass) => subclass.name === name)?.snapshot ??
      context.oldDecoding.snapshotOfClass?.(name);
    if (isGone(name))
      return refuse(name, () => new ValueError(`the value is a ${name}, which the new job does not have`));
    if (job.loader.isUnrelated(newName, next.userClass))
      return refuse(name, () => new ValueError(`the value is a ${newName}, which does not extend ${next.userClass}`));
    if (!stored) return refuse(name, () => new Undecodable(missingSubclassReason(name)));
    const newSnapshot =
      next.subclasses.find((subclass) => subclass.name === newName)?.snapshot ?? job.snapshotOfClass(newName);
    noteRenamed(context, name);
    const within = context.within({ convert: false, isLast: context.isLast });
    const transcode = within.compile(stored, newSnapshot ?? stored.withUserClass?.(newName) ?? stored);
    transcoders.set(name, transcode ?? copying(restoreSerializer(stored, context.oldDecoding)));
    return transcode;
  }

  const known = old.subclasses.map(({ name }) => {
    if (isGone(name) && !classRule(job.plan, name)) {
      context.block(
        `The subclass ${name} is not in the new job. The plan must say which class takes its place, or only name it if no value is of it.`,
        { label: 'It has another name', patch: { classes: [{ from: name }] }, asks: 'to' },
      );
    }
    return compile(name);
  });

  return {
    known,
    renames:
      old.subclasses.some(({ name }) => renamedClass(job.plan, name) !== name) ||
      old.registered.some(({ name }, tag) => next.registered[tag]?.name !== name),
    transcode(input, out, flag) {
      const name = readSubclassName(input, flag, old);
      const newName = renamedClass(job.plan, name);
      if (!transcoders.has(name)) compile(name);
      // A subclass may be rewritten into the declared class itself, whose value then stands alone.
      if (newName !== next.userClass) writeSubclassName(out, newName, next);
      input.nested(() => transcoders.get(name)!(input, out));
    },
  };
}
