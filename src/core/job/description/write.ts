import { snapshotId } from '../../families/evolution/evidence.ts';
import { printable } from '../../io/text.ts';
import { versionText } from '../../model/flink-version.ts';
import type { Fact, Gap } from '../../model/job-declaration.ts';
import type { DescribedOperator, DescribedState, JobDescription } from '../../model/job-description.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import { SCHEMA_SLOTS, type StateSchema } from '../../model/state-schema.ts';
import {
  byText,
  checksumOf,
  DESCRIPTION_VERSION,
  FORMAT,
  labelsOf,
  numbering,
  type StoredDescription,
  type StoredGap,
  type StoredOperator,
  type StoredSlots,
  type StoredState,
} from './format.ts';
import { storedMaxParallelismOf } from './stand-in.ts';

const valueOf = <T>(fact: Fact<T> | undefined): T | null => (fact?.known ? fact.value : null);
const unlessEmpty = <T>(items: readonly T[] | undefined): T[] | undefined => (items?.length ? [...items] : undefined);

/** A line number would change with every edit above it. */
const storedGap = ({ reason, at, needs }: Gap): StoredGap => ({ reason, in: at?.className, needs });
const gapOf = (fact: Fact<unknown> | undefined): StoredGap | undefined =>
  fact?.known === false ? storedGap(fact) : undefined;

function titleOf(snapshot: Snapshot): string {
  const { type, family } = snapshot.describe();
  return family === 'built-in' ? type : `${type} (${family})`;
}

/** A line for each part and each fact, so that a diff shows what changed in the snapshot. */
function outlineOf(snapshot: Snapshot, path: string): string[] {
  const facts = (snapshot.describe().facts ?? []).flatMap(([label, text]) =>
    // An Avro schema is one long line of JSON.
    text.split(/(?<=[,[])(?=\{"name")/).map((line) => `${path ? `${path} ` : ''}[${label}] ${line}`),
  );
  const parts = snapshot.children.flatMap(({ label, snapshot: child }) => {
    const inner = path ? `${path}.${label}` : label;
    return [`${inner}: ${titleOf(child)}`, ...outlineOf(child, inner)];
  });
  return [...facts, ...parts];
}

/** Each distinct snapshot once, under the name of its type, so that a changed field shows in one place. */
class TypeTable {
  private readonly entries = new Map<string, readonly [name: string, Snapshot]>();
  private readonly numbered = numbering();

  nameOf(snapshot: Snapshot): string {
    const id = snapshotId(snapshot);
    if (!this.entries.has(id)) this.entries.set(id, [this.numbered(titleOf(snapshot)), snapshot]);
    return this.entries.get(id)![0];
  }

  slotsOf(schema: StateSchema): StoredSlots {
    return Object.fromEntries(SCHEMA_SLOTS.map((slot) => [slot, schema[slot] && this.nameOf(schema[slot])]));
  }

  stored(): StoredDescription['types'] {
    const sorted = [...this.entries].sort(([, [left]], [, [right]]) => byText(left, right));
    return Object.fromEntries(
      sorted.map(([snapshot, [name, own]]) => [name, { outline: unlessEmpty(outlineOf(own, '')), snapshot }]),
    );
  }
}

function storedState(state: DescribedState, types: TypeTable): StoredState {
  const { name, kind, schema, javaType, ttlMillis, isLazy, isAsynchronous, otherSchemas } = state;
  return {
    name,
    kind,
    ...(schema.known && types.slotsOf(schema.value)),
    // Only type arguments tell more than the snapshot.
    javaType: javaType?.includes('<') ? javaType : undefined,
    ttlMillis: valueOf(ttlMillis)?.toString(),
    lazy: isLazy || undefined,
    asynchronous: isAsynchronous || undefined,
    inOtherSubtasks: unlessEmpty(otherSchemas?.map((other) => types.slotsOf(other))),
    unknown: gapOf(schema),
  };
}

const identityOf = ({ id, uid, name }: DescribedOperator): Pick<StoredOperator, 'id' | 'uid' | 'name'> => ({
  id: valueOf(id),
  uid: uid ?? null,
  name: name ?? null,
});

function storedOperator(operator: DescribedOperator, inputs: string[] | undefined, types: TypeTable): StoredOperator {
  const { id, uidHash, parallelism, maxParallelism, key, keyHashes, alsoHolds, states, gaps } = operator;
  const stored = storedMaxParallelismOf(operator) ?? null;
  const unknown = {
    id: gapOf(id),
    parallelism: gapOf(parallelism),
    maxParallelism: stored === null ? gapOf(maxParallelism) : undefined,
    key: gapOf(key?.type),
    hashes: gapOf(keyHashes),
    states: unlessEmpty(gaps.map(storedGap)),
  };
  return {
    ...identityOf(operator),
    class: operator.className,
    windows: operator.windows && { ...operator.windows, firesOn: [...operator.windows.firesOn] },
    uidHash,
    parallelism: valueOf(parallelism),
    maxParallelism: stored,
    setsMaxParallelism: maxParallelism.known ? maxParallelism.value !== null : null,
    inputs,
    key: key
      ? {
          type: key.type.known ? types.nameOf(key.type.value) : null,
          selectors: key.selectors.map((selector) => (selector.known ? selector.value : storedGap(selector))),
          hashes: unlessEmpty(valueOf(keyHashes) ?? []),
        }
      : undefined,
    alsoHolds: unlessEmpty(alsoHolds),
    states: states
      .toSorted((left, right) => byText(left.name, right.name) || byText(left.kind, right.kind))
      .map((state) => storedState(state, types)),
    unknown: Object.values(unknown).some(Boolean) ? unknown : undefined,
  };
}

/** Inputs first, and otherwise by uid, so that the order of the job's statements does not show. */
function inFixedOrder(operators: readonly DescribedOperator[]): DescribedOperator[] {
  const depths = new Map<DescribedOperator, number>();
  for (const operator of operators) {
    const before = (operator.inputs ?? []).map((place) => depths.get(operators[place]!) ?? 0);
    depths.set(operator, 1 + before.reduce((most, depth) => Math.max(most, depth), 0));
  }
  const text = ({ uid, id }: DescribedOperator): string => uid ?? valueOf(id) ?? '';
  return operators.toSorted((left, right) => depths.get(left)! - depths.get(right)! || byText(text(left), text(right)));
}

/** The same job always gives the same text. */
export function descriptionText({ flink, mainClass, gaps, operators, classes, seen }: JobDescription): string {
  const types = new TypeTable();
  const ordered = inFixedOrder(operators);
  const labels = new Map(labelsOf(ordered.map(identityOf)).map((label, at) => [ordered[at]!, label]));
  const content = {
    format: FORMAT,
    version: DESCRIPTION_VERSION,
    flink: versionText(flink),
    mainClass,
    unknown: unlessEmpty(gaps.map(storedGap)),
    operators: ordered.map((one) =>
      storedOperator(
        one,
        one.inputs?.map((place) => labels.get(operators[place]!)!),
        types,
      ),
    ),
    types: types.stored(),
    classes: classes && Object.fromEntries(classes),
    seen: seen && Object.fromEntries([...seen].sort(([left], [right]) => byText(left, right))),
  };
  return `${printable(JSON.stringify({ ...content, checksum: checksumOf(content) }, null, 2))}\n`;
}
