import type { Member } from '../../../java/evaluation/constant-pool.ts';
import { printed } from '../../../java/evaluation/arithmetic.ts';
import { causeOf, firstUnknown } from '../../../java/evaluation/joins.ts';
import { erasedName } from '../../../java/evaluation/objects.ts';
import { collection, insert, insertAll, LIST, lookUp, MAP } from '../../../java/evaluation/platform/collections.ts';
import { constantsOf, stringOf } from '../../../java/evaluation/platform/equality.ts';
import { spanOf, toMillis, millisOf } from '../../../java/evaluation/platform/numbers.ts';
import { loadProperties } from '../../../java/evaluation/platform/resources.ts';
import { optionalOf } from '../../../java/evaluation/platform/streams.ts';
import { parsed } from '../../../java/evaluation/platform/text.ts';
import type { Call } from '../../../java/evaluation/runtime.ts';
import {
  boolean,
  BOXES,
  type Instance,
  int,
  items,
  ITEMS,
  NULL,
  string,
  textOf,
  type Value,
} from '../../../java/evaluation/values.ts';
import type { PrimitiveName } from '../../../java/model.ts';
import { isPrimitiveName } from '../../../java/primitives.ts';
import { calledWith, flinkConstant, parameterName, simpleName } from '../flink-objects.ts';
import type { Reading } from '../reading.ts';
import { KEYS, loseSettings, setSetting, settingOf, settingsOf } from './settings.ts';

// `ParameterTool`, `Configuration` and `Time`: how a job's code learns its own settings.

export const CONFIGURATION = 'org.apache.flink.configuration.Configuration';
const NO_VALUE = '__NO_VALUE_KEY';
const KEY = 'key';
const CONSTANT = 'constant';
const OPTION = 'org.apache.flink.configuration.ConfigOption';

/** A `ConfigOption` of Flink's. One that has no bearing on state goes by its constant's name. */
export function optionField({ evaluator }: Reading, { owner, name, descriptor }: Member): Value | undefined {
  if (!descriptor.endsWith('/ConfigOption;')) return undefined;
  const isKnown = /\.(Pipeline|Core|Execution)Options$/.test(owner) && Object.hasOwn(KEYS, name);
  const key = isKnown ? KEYS[name as keyof typeof KEYS] : `${owner}.${name}`;
  const slots: [string, Value][] = [[isKnown ? KEY : CONSTANT, string(key)]];
  return evaluator.constant(`option ${key}`, OPTION, undefined, slots);
}

/** `option` is a `ConfigOption`, its key, or the unknown key of one that goes by its constant's name. */
function keyOf(option: Value): Value {
  const [origin] =
    option.kind === 'unknown' && option.options?.length === 1 && option.options[0]!.slots.has(CONSTANT)
      ? option.options
      : [option];
  if (origin?.kind !== 'object') return option;
  return origin.slots.get(KEY) ?? origin.slots.get(CONSTANT) ?? calledWith(origin, KEY)?.[0] ?? NULL;
}

function defaultOf({ evaluator }: Reading, option: Value): Value | undefined {
  const [listed] = calledWith(option, 'defaultValues') ?? [];
  return listed ? collection(evaluator, LIST, evaluator.contentsOf(listed)) : calledWith(option, 'defaultValue')?.[0];
}

function optionCall(reading: Reading, option: Instance, call: Call): Value | undefined {
  const { evaluator } = reading;
  if (call.name === KEY)
    return option.slots.has(CONSTANT) ? { ...evaluator.resultOf(call), options: [option] } : keyOf(option);
  if (call.name !== 'defaultValue') return undefined;
  const isMode = textOf(option.slots.get(KEY)) === KEYS.RUNTIME_MODE;
  return isMode
    ? flinkConstant(evaluator, 'org.apache.flink.api.common.RuntimeExecutionMode', 'STREAMING')
    : defaultOf(reading, option);
}

/** Mirrors ParameterTool.fromArgs. */
function pairsOf(args: readonly string[]): [string, string][] | undefined {
  const pairs: [string, string][] = [];
  for (let at = 0; at < args.length; ) {
    const key = /^--?(.+)$/s.exec(args[at++]!)?.[1];
    if (key === undefined || args[at - 1] === '--') return undefined;
    const next = args[at];
    const isValue =
      next !== undefined && (!next.startsWith('-') || /^-(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?[fFdDlL]?$/.test(next));
    pairs.push([key, isValue ? args[at++]! : NO_VALUE]);
  }
  return pairs;
}

function newTool(reading: Reading, call: Call): Value | undefined {
  const { evaluator } = reading;
  const { owner, name, args } = call;
  const [first = NULL] = args;
  const tool = collection(evaluator, owner, items([]), 'any');
  const lose = (cause: Value): void => evaluator.heap.set(tool, ITEMS, cause);
  if (name === 'fromMap') insertAll(evaluator, tool, first);
  else if (name === 'fromPropertiesFile' && parameterName(call, 0) === 'InputStream')
    loadProperties(evaluator, tool, first, call);
  else if (name === 'fromArgs') {
    const contents = evaluator.contentsOf(first);
    const given = contents.kind === 'items' ? contents.items : [contents];
    const pairs = firstUnknown(given) ? undefined : pairsOf(given.map((arg) => textOf(arg) ?? ''));
    if (!pairs)
      lose(
        causeOf(
          firstUnknown(given) ?? evaluator.unknown('its arguments are not pairs of --key and value', 'arguments'),
        ),
      );
    for (const pair of pairs ?? []) insert(evaluator, tool, items(pair.map(string)));
  } else {
    lose(
      evaluator.ambient(
        name === 'fromSystemProperties' ? 'it reads system properties' : 'it reads a file outside the jar',
      ),
    );
    if (name !== 'fromSystemProperties') evaluator.mayThrow(evaluator.resultOf(call));
  }
  return tool;
}

/** A stored value as the call's return type has it. */
function converted(reading: Reading, value: Value, type: string, call: Call): Value {
  const primitive: PrimitiveName | undefined = isPrimitiveName(type) ? type : BOXES.get(type);
  if (value.kind === 'unknown') return causeOf(value);
  if (type === 'java.lang.String') return value.kind === 'null' ? value : stringOf(reading.evaluator, value);
  const text = printed(value);
  return (
    (primitive && text !== undefined ? parsed(string(text), primitive) : undefined) ?? reading.evaluator.resultOf(call)
  );
}

export function configurationOf(reading: Reading, map: Value): Instance {
  const made = reading.evaluator.heap.make(CONFIGURATION);
  const contents = reading.evaluator.contentsOf(map);
  if (contents.kind === 'unknown') loseSettings(reading, made, causeOf(contents));
  for (const pair of contents.kind === 'items' ? contents.items : []) {
    const [key = pair, value = pair] = pair.kind === 'items' ? pair.items : [];
    set(reading, made, key, value);
  }
  return made;
}

function copyOf(reading: Reading, className: string, ...maps: readonly Value[]): Instance {
  const made = collection(reading.evaluator, className, items([]), 'any');
  for (const map of maps) insertAll(reading.evaluator, made, map);
  return made;
}

function toolCall(reading: Reading, tool: Instance, call: Call): Value | undefined {
  const { evaluator } = reading;
  const { name, args } = call;
  const [key = NULL, otherwise] = args;
  if (name === 'mergeWith') return copyOf(reading, tool.className, tool, key);
  if (name === 'toMap') return copyOf(reading, MAP, tool);
  if (name === 'getProperties') return copyOf(reading, 'java.util.Properties', tool);
  if (name === 'getConfiguration') return configurationOf(reading, tool);
  if (name === 'getNumberOfParameters') return evaluator.lengthOf(tool);
  if (!/^(has|get(Required|Int|Long|Float|Double|Boolean|Short|Byte)?)$/.test(name)) return undefined;
  const found = lookUp(evaluator, tool, key);
  if (name === 'has') return found?.kind === 'unknown' ? causeOf(found) : boolean(found !== undefined);
  if (found) return converted(reading, found, erasedName(call.returns), call);
  if (otherwise ?? name === 'get') return otherwise ?? NULL;
  // The job would not start like this. Most such arguments, like a broker's address, have no bearing on state.
  const missing = evaluator.ambient(`the argument --${textOf(key) ?? '…'} is not given`, 'arguments');
  evaluator.mayThrow(missing);
  return missing;
}

function set(reading: Reading, configuration: Instance, key: Value, value: Value): void {
  if (key.kind === 'string') setSetting(reading, configuration, key.text, value);
  else
    loseSettings(
      reading,
      configuration,
      causeOf(firstUnknown([key]) ?? reading.evaluator.unknown('a key of it is not followed')),
    );
}

function addAll(reading: Reading, into: Instance, from: Value): void {
  const isKnown = from.kind === 'object' && !from.isOpaque;
  const { entries, lost } = isKnown ? settingsOf(from) : { entries: [], lost: from };
  if (lost) set(reading, into, lost, lost);
  for (const [key, value] of entries) setSetting(reading, into, key, value);
}

const OPTION_TYPES = { string: 'java.lang.String', int: 'int', long: 'long', boolean: 'boolean', double: 'double' };

/** The labels of Flink's TimeUtils, by the unit that each stands for. */
const TIME_LABELS = {
  millis: /^(ms|millis?|milliseconds?|)$/,
  seconds: /^(s|secs?|seconds?)$/,
  minutes: /^(m|min|minutes?)$/,
  hours: /^(h|hours?)$/,
  days: /^(d|days?)$/,
};

function durationOf({ evaluator }: Reading, text: string | undefined): Value | undefined {
  const [, digits, label = '?'] = /^(\d{1,9})\s*([a-z]*)$/.exec(text?.trim().toLowerCase() ?? '') ?? [];
  const unit = Object.entries(TIME_LABELS).find(([, pattern]) => pattern.test(label))?.[0];
  return unit === undefined ? undefined : spanOf(evaluator, 'java.time.Duration', toMillis(int(Number(digits)), unit));
}

/** The text of an option that is a duration or an enum, as its value. */
function parsedOption(reading: Reading, option: Value, text: string | undefined): Value | undefined {
  if (calledWith(option, 'durationType')) return durationOf(reading, text);
  const { evaluator } = reading;
  const constants = constantsOf(evaluator, calledWith(option, 'enumType')?.[0]);
  return constants?.find(
    (constant) => text !== undefined && textOf(stringOf(evaluator, constant))?.toUpperCase() === text.toUpperCase(),
  );
}

function valueOf(reading: Reading, configuration: Instance, call: Call): Value {
  const { evaluator } = reading;
  const { name, args } = call;
  const [option = NULL, otherwise] = args;
  const key = textOf(keyOf(option));
  const isFlinks = option.kind !== 'string' && !calledWith(option, KEY);
  const hasOtherKeys = calledWith(option, 'withFallbackKeys') ?? calledWith(option, 'withDeprecatedKeys');
  const found = key === undefined ? undefined : settingOf(configuration, key);
  if (key === undefined || (!found && (isFlinks || hasOtherKeys))) return evaluator.resultOf(call, true);
  if (name.startsWith('contains')) return found?.kind === 'unknown' ? causeOf(found) : boolean(found !== undefined);
  const optionType = calledWith(option, 'asList')
    ? undefined
    : Object.entries(OPTION_TYPES).find(([each]) => calledWith(option, `${each}Type`))?.[1];
  const value =
    found &&
    (found.kind === 'object'
      ? found
      : (parsedOption(reading, option, textOf(found)) ??
        converted(reading, found, optionType ?? erasedName(call.returns), call)));
  if (name === 'getOptional') return optionalOf(evaluator, value ?? NULL);
  return value ?? otherwise ?? defaultOf(reading, option) ?? NULL;
}

function configurationCall(reading: Reading, configuration: Instance, call: Call): Value | undefined {
  const { evaluator } = reading;
  const { name, args } = call;
  const [first = NULL, second = NULL] = args;
  if (name === '<init>' || (name === 'addAll' && args.length === 1))
    return (args[0] && addAll(reading, configuration, first), NULL);
  if (name.startsWith('set')) return (set(reading, configuration, keyOf(first), second), configuration);
  if (/^(get|contains)/.test(name) && args.length > 0) return valueOf(reading, configuration, call);
  if (name === 'toMap') {
    const { entries, lost } = settingsOf(configuration);
    const pairs = entries.map(([key, value]) => items([string(key), stringOf(evaluator, value)]));
    return collection(evaluator, MAP, lost ?? items(pairs), 'any');
  }
  if (/^(remove|addAll$|read)/.test(name)) loseSettings(reading, configuration, evaluator.resultOf(call));
  if (name === 'addAllToProperties') evaluator.escape(args, evaluator.resultOf(call));
  return undefined;
}

export function parameterCall(reading: Reading, call: Call): Value | undefined {
  const { evaluator } = reading;
  const { owner, name, target, args } = call;
  const holder = simpleName(owner);
  const object = target?.kind === 'object' && !target.isOpaque ? target : undefined;
  if (/^(Multiple)?ParameterTool$/.test(holder))
    return object
      ? toolCall(reading, object, call)
      : !target && name.startsWith('from')
        ? newTool(reading, call)
        : undefined;
  if (owner === CONFIGURATION)
    return object
      ? configurationCall(reading, object, call)
      : name === 'fromMap'
        ? configurationOf(reading, args[0]!)
        : undefined;
  if (owner === OPTION && target?.kind === 'object') return optionCall(reading, target, call);
  if (holder === 'TimeUtils' && name === 'parseDuration') return durationOf(reading, textOf(args[0]));
  if (holder !== 'Time') return undefined;
  if (name === 'toMilliseconds') return millisOf(target);
  if (name === 'toDuration') return spanOf(evaluator, 'java.time.Duration', millisOf(target));
  return target ? undefined : spanOf(evaluator, owner, millisOf(args[0]) ?? toMillis(args[0], args[1] ?? name));
}
