import { LIMITS } from '../../../io/limits.ts';
import type { Call } from '../../../java/evaluation/runtime.ts';
import { int, NULL, string, textOf, TRUE, type Value, wholeNumber } from '../../../java/evaluation/values.ts';
import { calledWith, illegalArgument, illegalState, unsupported } from '../flink-objects.ts';
import { type Reading, TYPE } from '../reading.ts';
import { forceNonParallel, type Property, propertyOf, setProperty, Stream, typeOfStream } from '../transformation.ts';
import { usable } from '../types/type-information.ts';
import { configValue } from './environment-api.ts';

function noteUid({ evaluator, repeatedUids }: Reading, { transformation }: Stream, uid: string): void {
  const { environment, id } = transformation;
  const holder = environment.slots.get(`uid ${uid}`);
  if (holder && wholeNumber(holder) !== id) repeatedUids.add(uid);
  evaluator.heap.set(environment, `uid ${uid}`, int(id));
}

/** What is set on an operator or a sink after it was added, and what a stream tells about itself. */
export function propertyCall(reading: Reading, stream: Stream, call: Call): Value | undefined {
  const { transformation } = stream;
  const { name, args, target } = call;
  const [first = NULL] = args;
  const set = (property: Property, value: Value): Value => (
    setProperty(reading, transformation, property, value), target!
  );
  const number = wholeNumber(first);
  const isSingle = propertyOf(transformation, 'nonParallel') === TRUE;
  switch (name) {
    case 'name':
      return set('name', first);
    case 'uid':
      if (first.kind === 'string') noteUid(reading, stream, first.text);
      set('hasUid', first.kind === 'null' ? NULL : TRUE);
      return set('uid', first);
    case 'setUidHash':
      if (transformation.shape.kind === 'sink') throw unsupported('A uid hash can be set only on a legacy sink.');
      if (first.kind !== 'unknown' && !/^[\da-f]{32}$/i.test(textOf(first) ?? ''))
        throw illegalArgument('A uid hash must be 32 hex digits.');
      return set('uidHash', first);
    case 'setParallelism':
      if (number !== undefined && ((number < 1 && number !== -1) || (isSingle && number !== 1)))
        throw illegalArgument(`The parallelism of this operator cannot be ${number}.`);
      return set('parallelism', first);
    case 'setMaxParallelism':
      if (
        number !== undefined &&
        (number < 1 ||
          number > LIMITS.keyGroups ||
          (isSingle && number !== 1 && transformation.shape.kind !== 'source'))
      )
        throw illegalArgument(`The max parallelism of this operator cannot be ${number}.`);
      return set('maxParallelism', first);
    case 'forceNonParallel':
      return (forceNonParallel(reading, stream), target);
    case 'disableChaining':
    case 'startNewChain':
      return set('chaining', string(name === 'disableChaining' ? 'NEVER' : 'HEAD'));
    case 'slotSharingGroup':
      return set(
        'group',
        first.kind === 'object' ? (calledWith(first, 'newBuilder')?.[0] ?? reading.evaluator.resultOf(call)) : first,
      );
    case 'returns':
      if (propertyOf(transformation, 'typeUsed') === TRUE)
        throw illegalState('returns(…) comes after the type was used.');
      return set(TYPE, reading.typeValue(usable(reading.typeOf(first))));
    case 'setDescription':
    case 'addMetricVariable':
    case 'setBufferTimeout':
      return target;
    case 'getType':
      return reading.typeValue(typeOfStream(reading, stream));
    case 'getKeyType':
      return stream.key && reading.typeValue(stream.key.type);
    case 'getName':
      return propertyOf(transformation, 'name');
    case 'getParallelism':
      return propertyOf(transformation, 'parallelism');
    case 'getExecutionEnvironment':
      return transformation.environment;
    case 'getExecutionConfig':
      return configValue(reading, transformation.environment);
    default:
      return undefined;
  }
}
