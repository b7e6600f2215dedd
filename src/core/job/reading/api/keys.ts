import { type Value, textOf, wholeNumber } from '../../../java/evaluation/values.ts';
import { OBJECT } from '../../../java/primitives.ts';
import { type Fact, known, unknown } from '../../../model/job-declaration.ts';
import { EnumSnapshot } from '../../../families/enum/snapshot.ts';
import { FlinkThrows, gapOf } from '../flink-objects.ts';
import type { Reading } from '../reading.ts';
import { type Key, partitioned, Stream, typeOfStream } from '../transformation.ts';
import { outputType } from '../types/function-types.ts';
import { type TypeInformation, tupleType, unknownType, usable } from '../types/type-information.ts';

// `keyBy`, and what a key selector computes.

/** What the expression of a selector calls its input. */
const RECORD = 'record';

/** Mirrors KeyedStream.validateKeyType. */
function refusedPart(reading: Reading, type: TypeInformation): TypeInformation | undefined {
  if (type.kind === 'tuple' || type.kind === 'row')
    return type.parts.map((part) => refusedPart(reading, part)).find(Boolean);
  if (type.kind === 'pojo') {
    const { found, outside } = reading.evaluator.classes.method(type.typeClass, 'hashCode', '()I');
    return !found && outside === OBJECT ? type : undefined;
  }
  const isRefused =
    type.kind !== 'kryo' &&
    (type.typeClass.startsWith('[') || (type.kind === 'fixed' && type.snapshot instanceof EnumSnapshot));
  return isRefused ? type : undefined;
}

export function keyed(reading: Reading, input: Stream, key: Key, isForward = false): Stream {
  const refused = refusedPart(reading, key.type);
  if (refused) {
    const message = `${refused.javaType} cannot be a key: an array, an enum, and a POJO without hashCode() have no stable hash.`;
    throw new FlinkThrows('org.apache.flink.api.common.InvalidProgramException', message);
  }
  return new Stream(partitioned(reading, input, isForward), key);
}

/** The key of operators that see all records. */
export const constantKey = ({ extraction }: Reading): Key => ({
  type: extraction.ofClass('byte'),
  selector: known('0'),
});

export function selectorKey(reading: Reading, input: Stream, selector: Value, stated: Value | undefined): Key {
  const inputType = typeOfStream(reading, input);
  return {
    selector,
    type: usable(stated ? reading.typeOf(stated) : outputType(reading, selector, 'KeySelector', [inputType])),
  };
}

/** Flink 1's keys by position or by name, which are tuples of those fields. */
export function fieldsKey(reading: Reading, input: Stream, fields: readonly Value[] | undefined): Key {
  const inputType = typeOfStream(reading, input);
  const paths = fields?.map((field) => textOf(field) ?? `f${wholeNumber(field)}`);
  const step = (type: TypeInformation | undefined, name: string): TypeInformation | undefined =>
    type?.kind === 'pojo'
      ? type.fields.find((field) => field.name === name)?.type
      : type?.kind === 'tuple' || type?.kind === 'row'
        ? type.parts[Number(name.replace(/^f/, ''))]
        : undefined;
  const parts = paths?.map((path) => path.split('.').reduce(step, inputType));
  if (!paths || !parts?.every((part) => part?.kind === 'fixed' || part?.kind === 'kryo')) {
    const gap = inputType.kind === 'unknown' ? inputType.gap : reading.gap('the fields of the key are not followed');
    return { type: unknownType(gap), selector: unknown(gap) };
  }
  return {
    type: tupleType(parts),
    selector: known(
      `{${paths
        .map((path, at) => `f${at}: ${RECORD}.${path}`)
        .sort()
        .join(', ')}}`,
    ),
  };
}

/** Follows a selector with a value that stands for any record. Getters and helpers leave no trace in the result. */
export function selectorText({ evaluator }: Reading, selector: Value): Fact<string> {
  const record: Value = { kind: 'unknown', reason: 'it depends on the record', expression: RECORD };
  const conditions = (evaluator.conditions = []);
  try {
    const key = evaluator.unlessDeadEnd(() => evaluator.apply(selector, [record], 'getKey'));
    const [text, ...tests] = [key, ...conditions].map((value) => evaluator.expressionOf(value));
    if (text === undefined || tests.includes(undefined))
      return unknown(
        gapOf(
          'what the key selector computes',
          [key, ...conditions].find((each) => each?.kind === 'unknown' && !each.expression),
        ),
      );
    return known(tests.length > 0 ? `${text} depending on ${[...new Set(tests)].join(', ')}` : text);
  } finally {
    evaluator.conditions = undefined;
  }
}
