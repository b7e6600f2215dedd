import { absent } from '../../model/nearest.ts';
import { restoreSerializer, type TypeSerializerSnapshot } from '../../model/snapshot.ts';
import type { Value } from '../../model/value.ts';
import { classRule } from '../../plan/rules.ts';
import { INT, LONG } from '../basic/primitives.ts';
import { converter } from './convert-value.ts';
import { noteConstants, noteRewrite } from './rule-notes.ts';
import type { MigrationRule, Transcode, TranscodeContext } from './transcode.ts';

/** The commonest conversion of all, without a bigint on its way. */
const intToLong: Transcode = (input, out) => {
  const int = input.i32();
  out.i32(int >> 31);
  out.i32(int);
};

function convertValues(
  old: TypeSerializerSnapshot,
  next: TypeSerializerSnapshot,
  context: TranscodeContext,
): Transcode {
  const convert = converter(old, next)!;
  const [reader, writer] = [restoreSerializer(old), restoreSerializer(next)];
  const [stored, wanted] = [old.enumType, next.enumType];
  const enumClass = (stored ?? wanted)?.name;
  if (enumClass !== undefined) {
    // Stored text may be anything, but a stored enum lists what a rule can name.
    for (const from of Object.keys(classRule(context.job.plan, enumClass)?.constants ?? {}))
      if (stored && !stored.constants.includes(from))
        throw absent(`stored constant of ${enumClass} named`, from, stored.constants);
    noteConstants(context, enumClass, wanted?.constants ?? []);
    noteRewrite(context, enumClass, true);
  }
  const renamed = (value: Value): Value =>
    enumClass === undefined ? value : renamedConstant(context, enumClass, value as string);
  return (input, out) => {
    const value = reader.read(input);
    writer.write(out, value === null ? null : convert(renamed(value)));
  };
}

export const CONVERT_RULE: MigrationRule = {
  followsClassRules: true,
  applies: (old, next, context) =>
    context.convert && old.className !== next.className && converter(old, next) !== undefined,
  compile(old, next, context) {
    const counted = context.note('value-converted', `${old.describe().type} becomes ${next.describe().type}`);
    const transcode =
      old.className === INT.className && next.className === LONG.className
        ? intToLong
        : convertValues(old, next, context);
    return (input, out) => {
      transcode(input, out);
      counted.count++;
    };
  },
};

/** The name that the plan gives a stored constant. */
export function renamedConstant(context: TranscodeContext, enumClass: string, name: string): string {
  const constants = classRule(context.job.plan, enumClass)?.constants;
  return constants && Object.hasOwn(constants, name) ? constants[name]! : name;
}
