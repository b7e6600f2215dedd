import { ValueError } from '../../io/errors.ts';
import { shortName } from '../../java/type-text.ts';
import { absent } from '../../model/nearest.ts';
import { restoreSerializer } from '../../model/snapshot.ts';
import { classRule } from '../../plan/rules.ts';
import { renamedConstant } from '../evolution/convert.ts';
import { absentFromNew, noteConstants, noteRewrite } from '../evolution/rule-notes.ts';
import { becomesClass, type MigrationRule, type TranscodeContext } from '../evolution/transcode.ts';
import { constantFixes } from './compare.ts';
import { EnumSnapshot } from './snapshot.ts';

/** Checks the plan's constants against both enums, for a caller that goes on to `renamedConstant`. */
export function takeConstants(
  context: TranscodeContext,
  storedClass: string,
  before: readonly string[],
  newClass: string,
  after: readonly string[],
): void {
  for (const [from, to] of Object.entries(classRule(context.job.plan, storedClass)?.constants ?? {})) {
    if (!before.includes(from)) throw absent(`stored constant of ${storedClass} named`, from, before);
    if (!after.includes(to)) throw absentFromNew(context.job, storedClass, `constant of ${newClass} named`, to, after);
  }
  noteConstants(context, storedClass, after);
}

export const ENUM_RULE: MigrationRule = {
  followsClassRules: true,
  applies: (old, next, context) =>
    old instanceof EnumSnapshot && next instanceof EnumSnapshot && becomesClass(old.userClass, next.userClass, context),
  compile(stored, newSnapshot, context) {
    const [old, next] = [stored as EnumSnapshot, newSnapshot as EnumSnapshot];
    const type = shortName(next.userClass);
    const rule = classRule(context.job.plan, old.userClass);
    takeConstants(context, old.userClass, old.constants, next.userClass, next.constants);
    noteRewrite(context, old.userClass, old.constants.join() !== next.constants.join());
    const names = old.constants.map((name) => renamedConstant(context, old.userClass, name));
    const indexes = names.map((name) => next.constants.indexOf(name));
    const gone = names.filter((_, index) => indexes[index]! < 0);
    if (gone.length > 0 && !rule) {
      return context.block(
        `${type} no longer has ${gone.join(', ')}. The plan must say what takes its place, or only name the enum if no value has it.`,
        ...constantFixes(old, gone, next.constants),
      );
    }
    if (indexes.every((index, storedIndex) => index === storedIndex) && names.join() === old.constants.join())
      return undefined;

    const countedEffects = old.constants.map((name, index) =>
      name === names[index] ? undefined : context.note('constant-mapped', `${name} becomes ${names[index]}`),
    );
    const reader = restoreSerializer(old);
    return (input, out) => {
      const name = reader.read(input) as string;
      const storedIndex = input.view.getInt32(input.pos - 4);
      if (indexes[storedIndex]! < 0)
        throw new ValueError(`${type} no longer has ${name}, and the plan does not say what takes its place`);
      if (countedEffects[storedIndex]) countedEffects[storedIndex].count++;
      out.i32(indexes[storedIndex]!);
    };
  },
};
