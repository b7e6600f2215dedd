import { ValueError } from '../../io/errors.ts';
import type { ByteReader } from '../../io/reader.ts';
import { FieldSkipper } from '../basic/field-skipper.ts';
import { PojoSnapshot } from './snapshot.ts';
import { POJO_FLAG } from './values.ts';
import { restoreSerializer } from '../../model/snapshot.ts';
import { Undecodable } from '../../model/undecodable.ts';
import { inField, type Value } from '../../model/value.ts';
import { renamedClass } from '../../plan/rules.ts';
import { FieldMapper, type FieldMapping, type FieldSource } from './transcode-fields.ts';
import { mapSubclasses } from './transcode-subclasses.ts';
import { changesBytes, type MigrationRule, type TranscodeContext, type Transcode } from '../evolution/transcode.ts';
import { watchingIf } from '../evolution/splice.ts';
import { noteRewrite } from '../evolution/rule-notes.ts';
import { sameSnapshot } from '../shared/envelope.ts';

/** Fields of the new class that are written in one go: one that changes, or stored fields up to `end` that are copied. */
interface Run extends FieldSource {
  end: number;
}

const NULL_IN_PRIMITIVE = 'a primitive field cannot hold the stored null; give it "whenNull" in the plan';

const isCopied = ({ from, transcode, filler }: FieldSource): boolean => from >= 0 && !transcode && !filler;

function runsOf(sources: readonly FieldSource[]): Run[] {
  const runs: Run[] = [];
  for (const source of sources) {
    const last = runs.at(-1);
    if (last && isCopied(last) && isCopied(source) && last.end === source.from) last.end++;
    else
      runs.push({
        name: source.name,
        from: source.from,
        transcode: source.transcode,
        filler: source.filler,
        end: source.from + 1,
      });
  }
  return runs;
}

/** Finds where each stored field starts, then writes the new fields from those ranges. */
function transcodeFields(
  old: PojoSnapshot,
  { sources, dropped, countedEffects }: FieldMapping,
  context: TranscodeContext,
): Transcode {
  const stored = old.fields.map(({ snapshot }) => restoreSerializer(snapshot, context.oldDecoding));
  const skipper = new FieldSkipper(stored);
  const runs = runsOf(sources);
  const primitives = sources
    .filter(({ isPrimitive, filler }) => isPrimitive && !filler)
    .map(({ from, name }) => ({ from, name }));
  const droppedFields = [...dropped].map(([from, count]) => ({ from, count }));
  const starts = new Int32Array(stored.length + 1);
  // From this field on, no run needs to know where a field starts, so bytes that cannot be decoded do no harm.
  const tail = Math.max(0, ...runs.flatMap(({ from, end }) => [from, end]).filter((index) => index < stored.length));

  /** Returns how many fields' starts are known. */
  function locate(input: ByteReader): number {
    let located = stored.length;
    try {
      skipper.skip(input, starts);
    } catch (error) {
      expectHarmless(error, skipper.failed);
      located = skipper.failed + 1;
      input.pos = input.end;
    }
    starts[stored.length] = input.pos;
    return located;
  }

  function readField(input: ByteReader, index: number): Value {
    input.pos = starts[index]! + 1;
    return stored[index]!.read(input);
  }

  function expectHarmless(error: unknown, failed: number): void {
    if (!(error instanceof Undecodable && context.isLast && failed >= tail)) throw error;
    if (primitives.some(({ from }) => from > failed)) {
      context.note(
        'null-unchecked',
        `The fields after ${old.fields[failed]!.name} are copied without a check for nulls. ${error.message}`,
      ).count++;
    }
  }

  return (input, out) => {
    const located = locate(input);
    const { bytes } = input;
    for (let index = 0; index < primitives.length; index++) {
      const { from, name } = primitives[index]!;
      if (from < located && bytes[starts[from]!] === 1) throw inField(new ValueError(NULL_IN_PRIMITIVE), name);
    }
    for (const { from, count } of droppedFields) {
      if (from >= located) count(() => undefined);
      else if (bytes[starts[from]!] === 0) count(() => readField(input, from));
    }
    for (const counted of countedEffects) counted.count++;
    for (let index = 0; index < runs.length; index++) {
      const { from, end, filler, transcode, name } = runs[index]!;
      const isNull = from < 0 || bytes[starts[from]!] === 1;
      if (isNull && filler) {
        out.copy(filler.bytes);
        filler.counted.count++;
      } else if (isNull && from < 0) {
        throw inField(new ValueError('the new field has no value'), name);
      } else if (isNull || !transcode) {
        out.copyFrom(input, starts[from]!, starts[end]!);
      } else {
        out.boolean(false);
        input.pos = starts[from]! + 1;
        try {
          transcode(input, out);
        } catch (error) {
          throw inField(error, name);
        }
      }
    }
    input.pos = starts[stored.length]!;
  };
}

export const POJO_RULE: MigrationRule = {
  followsClassRules: true,
  applies: (old, next, context) =>
    old instanceof PojoSnapshot &&
    next instanceof PojoSnapshot &&
    (context.convert || renamedClass(context.job.plan, old.userClass) === next.userClass),
  compile(stored, newSnapshot, context) {
    const [old, next] = [stored as PojoSnapshot, newSnapshot as PojoSnapshot];
    if (old.userClass !== next.userClass)
      context.note('class-renamed', `${old.userClass} becomes ${next.userClass}`, false);
    const mapper = new FieldMapper(old, next, context);
    const mapping = mapper.map();
    const subclasses = mapSubclasses(old, next, context);
    const inner = [...mapping.sources.map(({ transcode }) => transcode), ...subclasses.known];
    const keepsLayout =
      !subclasses.renames &&
      mapping.sources.length === old.fields.length &&
      mapping.sources.every(({ from, filler }, index) => from === index && !filler);
    const changes = !keepsLayout || inner.some(changesBytes) || !sameSnapshot(old, next);
    for (const name of mapper.ruleClasses) noteRewrite(context, name, changes);
    const { plan, complete, classes } = context.job;
    // Values can name subclasses that no snapshot does, and any class that was given, edited or moved may be one.
    const mayHoldSurprises =
      complete || classes.names().length > 0 || Boolean(plan.classes?.length || plan.packages?.length);
    if (keepsLayout && !mayHoldSurprises && inner.every((transcode) => !transcode)) return undefined;

    const fields = transcodeFields(old, mapping, context);
    const run: Transcode = (input, out) => {
      const flag = input.u8();
      if (flag !== POJO_FLAG.exact && flag !== POJO_FLAG.null) return subclasses.transcode(input, out, flag);
      out.u8(flag);
      if (flag === POJO_FLAG.exact) fields(input, out);
    };
    return keepsLayout ? watchingIf(run, inner) : run;
  },
};
