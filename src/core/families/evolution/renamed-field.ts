import { ValueError } from '../../io/errors.ts';
import { bytesOf } from '../../io/writer.ts';
import { restoreSerializer, type TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import type { Value } from '../../model/value.ts';
import type { Effect } from '../../plan/finding.ts';
import { STRING } from '../basic/string.ts';
import { isCollectionInterface } from '../extraction/extractor.ts';
import { sameSnapshot } from '../shared/envelope.ts';
import { converter } from './convert-value.ts';
import type { FieldPairs, Named } from './field-pairs.ts';
import { fieldFix, nearest } from './fixes.ts';
import { classLoss } from './loss.ts';
import { partsOf } from './stored-types.ts';

// A field that is removed while its class gains one that its values could fill looks like a rename.

/** How the values of a stored type would fill a new one. */
export interface Fit {
  /** The rename needs `convert`. */
  readonly converts: boolean;
  /** One side is text and the other is not, which is the least likely rename. */
  readonly isFarFetched?: boolean | undefined;
  /** Where only some values fit, as texts do in a number. */
  readonly takes?: ((value: Value) => boolean) | undefined;
}

export interface Rename {
  readonly loss: NonNullable<Effect['loss']>;
  /** Without it, every value but null counts. */
  readonly takes: Fit['takes'];
}

function scalarFit(old: Snapshot, next: Snapshot): Fit | undefined {
  const convert = converter(old, next);
  if (!convert) return undefined;
  if (old.className !== STRING.className) return { converts: true, isFarFetched: next.className === STRING.className };
  const serializer = restoreSerializer(next);
  const takes = (value: Value): boolean => {
    try {
      bytesOf((out) => serializer.write(out, convert(value)));
      return true;
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      return false;
    }
  };
  return { converts: true, isFarFetched: true, takes };
}

const overlap = (left: readonly string[], right: readonly string[]): boolean =>
  left.some((name) => right.includes(name));

/** A record lists its subclasses after its fields. */
const fieldNames = ({ children, subclasses = [] }: Snapshot): string[] =>
  children.slice(0, children.length - subclasses.length).map(({ label }) => label);

/** Types of one shape, whose class may have been renamed with the field. */
function isAlike(old: Snapshot, next: Snapshot): boolean {
  if (old.userClass !== undefined && old.userClass === next.userClass) return true;
  if (old.declaringClasses && next.declaringClasses) return overlap(fieldNames(old), fieldNames(next));
  if (old.enumType && next.enumType) return overlap(old.enumType.constants, next.enumType.constants);
  if (old.schemalessFormat || next.schemalessFormat) {
    // Such a snapshot does not show what a collection holds.
    const isCollection = (side: Snapshot): boolean =>
      side.userClass === undefined ? partsOf(side).length > 0 : isCollectionInterface(side.userClass);
    return isCollection(old) && isCollection(next);
  }
  const [parts, matchingParts] = [partsOf(old), partsOf(next)];
  return (
    old.className === next.className &&
    parts.length > 0 &&
    parts.length === matchingParts.length &&
    parts.every((part, index) => fitOf(part, matchingParts[index]!))
  );
}

export function fitOf(old: Snapshot, next: Snapshot): Fit | undefined {
  if (sameSnapshot(old, next)) return { converts: false };
  if (isAlike(old, next)) return { converts: next.resolveSchemaCompatibility(old) === 'incompatible' };
  return scalarFit(old, next);
}

/** A far-fetched fit does not count where another removed field fits the new one closely. */
export function unrivalled(fit: Fit | undefined, rivals: () => readonly (Fit | undefined)[]): Fit | undefined {
  return fit?.isFarFetched && rivals().some((rival) => rival && !rival.isFarFetched) ? undefined : fit;
}

/** `gained` are the new fields that no stored one fills. `planName` is what a plan calls the stored class. */
export function renameAmong(
  storedClass: string,
  removed: string,
  gained: readonly { readonly name: string; readonly fit: Fit | undefined }[],
  planName = storedClass,
): Rename | undefined {
  const heirs = gained.flatMap(({ name, fit }) => (fit ? [{ name, ...fit }] : []));
  if (heirs.length === 0) return undefined;
  const likely = heirs.filter(({ isFarFetched }) => !isFarFetched);
  const fixes = nearest(removed, likely.length > 0 ? likely : heirs, ({ name }) => name).map(({ name, converts }) =>
    fieldFix(`Renamed to ${name}`, planName, { field: name, from: removed, ...(converts && { convert: true }) }),
  );
  return {
    loss: { ...classLoss('field-renamed', storedClass, removed), mends: fixes },
    takes: heirs.every(({ takes }) => takes) ? (value) => heirs.some(({ takes }) => takes!(value)) : undefined,
  };
}

/** The same for a stored field that the pairs leave out. */
export function likelyRename<Field extends Named>(
  { record, planName, fields, dropped }: FieldPairs<Field>,
  [label, removed]: readonly [label: string, field: Field],
  fit: (stored: Field, gained: Field) => Fit | undefined,
): Rename | undefined {
  const gained = fields
    .filter(({ source }) => !source)
    .map(({ field, label: name }) => ({
      name,
      fit: unrivalled(fit(removed, field), () => dropped.map((other) => fit(other.field, field))),
    }));
  return renameAmong(record.storedName, label, gained, planName);
}
