import type { LossCode } from '../../plan/codes.ts';
import type { Effect, LossMark } from '../../plan/finding.ts';
import type { Plan } from '../../plan/schema.ts';
import { classLoss } from '../evolution/loss.ts';
import { type Fit, fitOf, likelyRename, type Rename } from '../evolution/renamed-field.ts';
import { canRead } from './compatibility.ts';
import { lostSymbols } from './fixes.ts';
import { nameInPlan } from './names.ts';
import type { EnumResolution, RecordResolution } from './resolution.ts';
import { standIn } from './scalars.ts';
import { type AvroField, type AvroNamed, type AvroType, typeText } from './schema.ts';

// What Avro's own rules lose without a word. A check and an export both take the names from here.

const valuesOf = (type: AvroType): readonly AvroType[] =>
  (type.kind === 'union' ? type.branches : [type]).filter(({ kind }) => kind !== 'null');

function avroFit(old: AvroType, next: AvroType): Fit | undefined {
  if (canRead(old, next)) return { converts: false };
  if ('items' in old && 'items' in next && old.kind === next.kind) {
    const [items] = fitsOf(old.items, next.items);
    return items && { converts: items.converts, isFarFetched: items.isFarFetched };
  }
  if (old.kind === 'record' && next.kind === 'record') {
    const isAlike = old.fields.some(({ name }) => next.fields.some((field) => field.name === name));
    return isAlike ? { converts: false } : undefined;
  }
  const [from, to] = [standIn(old), standIn(next)];
  const fit = from && to && fitOf(from, to);
  return fit && { ...fit, converts: true };
}

/** For each pair of branches that fits. */
function fitsOf(old: AvroType, next: AvroType): Fit[] {
  return valuesOf(old).flatMap((from) => valuesOf(next).flatMap((to) => avroFit(from, to) ?? []));
}

export function fieldFit(stored: AvroField, field: AvroField): Fit | undefined {
  const fits = fitsOf(stored.type, field.type);
  return fits.find(({ takes }) => !takes) ?? fits[0];
}

export function avroRename({ pairs }: RecordResolution, dropped: AvroField): Rename | undefined {
  return likelyRename(pairs, [dropped.name, dropped], fieldFit);
}

/** Symbols that fall to the default while the enum gains others. */
export function symbolRename(resolution: EnumResolution, plan: Plan): Effect['loss'] {
  const { writer, reader, symbols } = resolution;
  const gained = reader.symbols.filter((symbol) => !symbols.includes(symbol) && symbol !== reader.default);
  const [lost] = lostSymbols(resolution);
  if (lost === undefined || gained.length === 0) return undefined;
  const mends = gained.map((symbol) => ({
    label: `${lost} becomes ${symbol}`,
    patch: { classes: [{ from: nameInPlan(plan, writer), constants: { [lost]: symbol } }] },
  }));
  return { ...classLoss('symbol-renamed', writer.name), mends };
}

/** `place` is the field that holds the scalar, unless no record does. */
export function scalarLoss(
  code: LossCode,
  writer: AvroType,
  place: { readonly owner: AvroNamed; readonly field: string } | undefined,
): LossMark {
  return place ? classLoss(code, place.owner.name, place.field) : classLoss(code, typeText(writer));
}
