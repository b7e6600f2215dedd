import { concatenated } from '../../java/evaluation/platform/equality.ts';
import { int, NULL, string, textOf, type Value } from '../../java/evaluation/values.ts';
import { KEYS, setSetting, settingOf } from './api/settings.ts';
import { streamOf } from './api/stream-api.ts';
import { COMMITTER_STATE, rawList } from './built-in-states.ts';
import { FlinkThrows, illegalState } from './flink-objects.ts';
import type { Reading } from './reading.ts';
import {
  COMMITTABLE,
  partitioned,
  propertyOf,
  type SinkPlan,
  setProperty,
  Stream,
  streamValue,
  type Transformation,
  transform,
} from './transformation.ts';

// Mirrors SinkTransformationTranslator.

/** The operators that Flink knows by name: what stands around the sink's uid in theirs, and the setter of their hash. */
const STANDARD = new Map([
  ['Writer', { before: '', after: '', setter: 'setWriterUidHash' }],
  ['Committer', { before: 'Sink Committer: ', after: '', setter: 'setCommitterUidHash' }],
  ['Global Committer', { before: 'Sink ', after: ' Global Committer', setter: 'setGlobalCommitterUidHash' }],
]);

const isUnset = (value: Value | undefined): boolean =>
  !value || value.kind === 'null' || (value.kind === 'primitive' && value.value === -1);

/** Gives an operator of the sink what the job set on the sink. */
function adjust(reading: Reading, sink: Transformation, plan: SinkPlan, part: Transformation): void {
  const { evaluator } = reading;
  const [name, uid] = [propertyOf(part, 'name')!, propertyOf(part, 'uid')];
  const [sinkName, sinkUid] = [propertyOf(sink, 'name')!, propertyOf(sink, 'uid')];
  const standard = STANDARD.get(textOf(name) ?? '');
  const hash = standard && plan.uidHash(standard.setter);
  if (hash) setProperty(reading, part, 'uidHash', hash);
  if (!isUnset(uid) && isUnset(sinkUid))
    throw illegalState(`The sink ${textOf(sinkName)} needs a uid, since one of its operators has one.`);
  if (!isUnset(sinkUid) && (standard ?? !isUnset(uid))) {
    const parts = standard
      ? [string(standard.before), sinkUid!, string(standard.after)]
      : [sinkUid!, string(': '), uid!];
    setProperty(reading, part, 'uid', concatenated(evaluator, parts));
    setProperty(reading, part, 'hasUid', propertyOf(sink, 'hasUid')!);
  }
  setProperty(reading, part, 'name', concatenated(evaluator, [sinkName, string(': '), name]));
  for (const property of ['group', 'parallelism', 'maxParallelism'] as const)
    if (isUnset(propertyOf(part, property))) setProperty(reading, part, property, propertyOf(sink, property) ?? NULL);
  const chaining = propertyOf(sink, 'chaining')!;
  if (textOf(chaining) !== 'ALWAYS') setProperty(reading, part, 'chaining', chaining);
}

/** FileSink's topology before its committer. Switched off, its operators stay to drain their state. */
function compacted(reading: Reading, written: Stream, isOn: boolean): Stream {
  const add = (input: Stream, name: string, state: string): Stream => {
    const made = transform(reading, [input], name + (isOn ? '' : 'PlaceHolder'), COMMITTABLE, {
      states: () => [rawList(state)],
    });
    setProperty(reading, made.transformation, 'uid', string(`FileSink${name}`));
    return made;
  };
  const coordinator = add(
    new Stream(partitioned(reading, written, !isOn)),
    'CompactorCoordinator',
    'remaining_compact_commit_raw_state',
  );
  if (isOn) setProperty(reading, coordinator.transformation, 'parallelism', int(1));
  return add(coordinator, 'CompactorOperator', 'remaining_requests_raw_state');
}

/** The transformations that a sink stands for, in their order. */
export function expandSink(reading: Reading, sink: Transformation, plan: SinkPlan): Transformation[] {
  const { evaluator, transformations } = reading;
  const { environment } = sink;
  const start = transformations.length;
  const parallelism = settingOf(environment, KEYS.DEFAULT_PARALLELISM);
  const stage = (add: () => Stream): Stream => {
    const first = transformations.length;
    const result = add();
    for (const part of transformations.slice(first)) if (part.isListed) adjust(reading, sink, plan, part);
    return result;
  };
  const custom = (method: string, input: Stream): Stream =>
    stage(() => {
      if (!plan.topologies.includes(method)) return input;
      const given = streamValue(reading, input.key ? 'KeyedStream' : 'DataStream', input);
      const result = evaluator.unlessDeadEnd(() => evaluator.callMethod(plan.sink, method, [given]));
      const [failure, another] = reading.failures.values();
      if (!result && failure && !another) throw new FlinkThrows(failure.exception, failure.message);
      if (!result)
        reading.addGap({
          reason: `the operators that the sink adds in ${method}(…) are not followed`,
          at: sink.at,
          needs: 'flink-lib',
        });
      return result && result.kind !== 'null' ? streamOf(reading, result) : input;
    });
  const forward = (input: Stream): Stream => new Stream(partitioned(reading, input, true));

  if (plan.gap) reading.addGap(plan.gap);
  reading.expanding = sink.at;
  setSetting(reading, environment, KEYS.DEFAULT_PARALLELISM, int(-1));
  const input = custom('addPreWriteTopology', new Stream(sink.inputs[0]!, sink.keys[0]));
  const written = stage(() => transform(reading, [input], 'Writer', COMMITTABLE, plan.writer));
  if (plan.commits) {
    const { compaction } = plan;
    const pending = compaction
      ? stage(() => compacted(reading, written, compaction === 'on'))
      : custom('addPreCommitTopology', forward(written));
    const committed = stage(() =>
      transform(reading, [pending], 'Committer', COMMITTABLE, { states: () => [rawList(COMMITTER_STATE)] }),
    );
    custom('addPostCommitTopology', forward(committed));
  }
  setSetting(reading, environment, KEYS.DEFAULT_PARALLELISM, parallelism ?? int(-1));
  reading.expanding = undefined;
  return transformations.slice(start);
}
