import { type OperatorIdentity, operatorLabel } from '../../model/operator-id.ts';
import type { LossCode } from '../../plan/codes.ts';
import type { CountedEffect, Finding, Loss, LossMark } from '../../plan/finding.ts';
import type { Plan } from '../../plan/schema.ts';

export const EVERY_LOSS = 'all';

const escaped = (text: string): string =>
  text.replace(/[^\p{L}\p{N}_./-]/gu, (sign) => `%${sign.codePointAt(0)!.toString(16).toUpperCase().padStart(2, '0')}`);

/** A loss that follows from a class or an Avro type has one name in all the states that hold it. */
export function classLoss(code: LossCode, storedClass: string, member?: string): LossMark {
  const subject = [storedClass.replaceAll('$', '.'), member ?? []].flat().join('.');
  return { code, name: `${code}:${escaped(subject)}` };
}

export function operatorLoss(code: LossCode, operator: OperatorIdentity): LossMark {
  return { code, name: `${code}:${escaped(operatorLabel(operator))}` };
}

export function stateLoss(code: LossCode, operator: OperatorIdentity, state: string): LossMark {
  return { code, name: `${code}:${escaped(`${operatorLabel(operator)}/${state}`)}` };
}

export function isAccepted({ acceptLoss = [] }: Plan, { name }: LossMark): boolean {
  return acceptLoss.includes(EVERY_LOSS) || acceptLoss.includes(name);
}

function decided(plan: Plan, found: readonly Omit<Loss, 'accepted'>[]): Loss[] {
  return found
    .filter(({ count }) => count !== 0)
    .map((loss) => {
      const accepted = isAccepted(plan, loss);
      const accept = { label: 'Accept the loss', patch: { acceptLoss: [loss.name] } };
      return { ...loss, accepted, mends: accepted ? [] : [...loss.mends, accept] };
    });
}

/** What a restore of the savepoint as it is loses. */
export function lossesOfFindings(plan: Plan, findings: readonly Finding[]): Loss[] {
  return decided(
    plan,
    findings.flatMap(({ loss, operator, state, path, message, mends, offenders }) =>
      loss ? [{ ...loss, operator, state, path, message, mends, count: offenders?.count, unit: 'entries' }] : [],
    ),
  );
}

/** What an export loses, once all of its entries were read. */
export function lossesOfEffects(plan: Plan, countedEffects: readonly CountedEffect[]): Loss[] {
  return decided(
    plan,
    countedEffects.flatMap(({ loss, operator, state, path, message, unit, count }) =>
      loss
        ? [{ ...loss, operator, state, path, message, count: unit ? count : undefined, unit: unit ?? 'values' }]
        : [],
    ),
  );
}

export const undecided = (losses: readonly Loss[] = []): Loss[] => losses.filter(({ accepted }) => !accepted);

/** As `--accept-loss` takes them. */
export const lossNames = (losses: readonly Loss[]): string => [...new Set(losses.map(({ name }) => name))].join(' ');
