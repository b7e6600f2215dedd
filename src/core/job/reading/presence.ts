import { join } from '../../java/evaluation/joins.ts';
import { type Instance, nativeOf, TRUE, type Unknown } from '../../java/evaluation/values.ts';
import type { Gap } from '../../model/job-declaration.ts';
import { gapOf } from './flink-objects.ts';
import { type Reading, TYPE } from './reading.ts';
import { expandSink } from './sink-expansion.ts';
import { addTransformation, propertyOf, setProperty, Stream, type Transformation } from './transformation.ts';
import { areSame } from './types/type-information.ts';

// Operators that `main()` adds on only some of its paths. They cost their own ids and those that come from the topology.

const presenceGap = (cause: Unknown): Gap => gapOf('which operators the job has', cause);

/** One stream that stands for whichever of several the value is, so that what is added behind it is added once. */
export function chosenStream(reading: Reading, value: Unknown): Stream | undefined {
  const inputs = (value.options ?? []).map((option) => nativeOf(option, Stream));
  const isPlain = (input: Stream | undefined): input is Stream =>
    input !== undefined && !input.key && !input.descriptors && input.transformation.shape.kind !== 'unknown';
  if (!value.isClosed || inputs.length < 2 || !inputs.every(isPlain)) return undefined;
  const choices = inputs.map(({ transformation }) => transformation);
  const [type, ...others] = choices.map((each) => reading.typeOf(propertyOf(each, TYPE)));
  if (!others.every((other) => areSame(type!, other))) return undefined;
  const made = addTransformation(reading, choices[0]!.environment, { shape: { kind: 'union' }, type, inputs });
  reading.choices.set(made, presenceGap(value));
  const parallelism = choices.map((each) => propertyOf(each, 'parallelism')).reduce((a, b) => join(a, b, value));
  setProperty(reading, made, 'parallelism', parallelism!);
  return new Stream(made);
}

export interface Submitted {
  /** Those of any path, inputs first, with the sinks expanded. */
  readonly transformations: readonly Transformation[];
  /** Why the job may be without one of them. */
  readonly doubts: ReadonlyMap<Transformation, Gap>;
}

/** The sources that each transformation reads from, whichever input a choice takes. */
function sureSources(
  { evaluator, choices }: Reading,
  transformations: readonly Transformation[],
): Map<Transformation, readonly Transformation[]> {
  const sources = new Map<Transformation, readonly Transformation[]>();
  for (const each of transformations) {
    const lists = each.inputs.map((input) => new Set(sources.get(input)));
    const all = [...new Set(lists.flatMap((list) => [...list]))];
    evaluator.spend(all.length * lists.length);
    const own = choices.has(each) ? all.filter((source) => lists.every((list) => list.has(source))) : all;
    sources.set(each, each.shape.kind === 'source' ? [each] : own);
  }
  return sources;
}

export function submitted(reading: Reading, environment: Instance): Submitted {
  const doubts = new Map<Transformation, Gap>();
  const isMade = ({ id }: Transformation): boolean => environment.slots.get(id) !== undefined;
  const transformations = reading.transformations.filter(isMade).flatMap((each) => {
    const mark = environment.slots.get(each.id);
    const parts = each.shape.kind === 'sink' ? expandSink(reading, each, each.shape.plan).filter(isMade) : [each];
    for (const part of parts) {
      const doubt = mark === TRUE ? environment.slots.get(part.id) : mark;
      if (part.isListed && doubt?.kind === 'unknown') doubts.set(part, presenceGap(doubt));
    }
    return parts;
  });
  // What the environment does not list is in the job only as an input.
  const sure = new Set(transformations.filter((each) => each.isListed && !doubts.has(each)));
  const sources = reading.choices.size > 0 ? sureSources(reading, transformations) : undefined;
  for (const each of sure)
    for (const input of reading.choices.has(each) ? (sources?.get(each) ?? []) : each.inputs) sure.add(input);
  for (const each of transformations.toReversed()) {
    const doubt = doubts.get(each) ?? reading.choices.get(each);
    for (const input of each.inputs) if (doubt && !sure.has(input) && !doubts.has(input)) doubts.set(input, doubt);
  }
  // Paths that exclude each other may use the same uid.
  for (const uid of doubts.size > 0 ? reading.repeatedUids : [])
    reading.addGap({ reason: `two operators may have the uid "${uid}"`, needs: 'flink-lib' });
  return { transformations, doubts };
}
