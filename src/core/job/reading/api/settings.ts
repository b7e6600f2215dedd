import { join } from '../../../java/evaluation/joins.ts';
import { ClassName } from '../../../java/evaluation/objects.ts';
import { elementsOf } from '../../../java/evaluation/platform/collections.ts';
import { NAME } from '../../../java/evaluation/platform/equality.ts';
import { parsed } from '../../../java/evaluation/platform/text.ts';
import type { Call } from '../../../java/evaluation/runtime.ts';
import {
  boolean,
  type Instance,
  items,
  nativeOf,
  NULL,
  string,
  textOf,
  type Unknown,
  type Value,
} from '../../../java/evaluation/values.ts';
import { type Fact, known, unknown } from '../../../model/job-declaration.ts';
import { gapOf, illegalArgument, whenKnown } from '../flink-objects.ts';
import type { Reading } from '../reading.ts';
import { isAtLeast } from '../types/extraction.ts';
import type { KryoRegistrations, SerializerSettings } from '../types/type-information.ts';

// The settings that bear on state. A `Configuration` and an environment both keep each setting in a slot.

/** By the names of Flink's constants. */
export const KEYS = {
  DEFAULT_PARALLELISM: 'parallelism.default',
  MAX_PARALLELISM: 'pipeline.max-parallelism',
  PARALLELISM_OVERRIDES: 'pipeline.jobvertex-parallelism-overrides',
  OPERATOR_CHAINING: 'pipeline.operator-chaining.enabled',
  OPERATOR_CHAINING_CHAIN_OPERATORS_WITH_DIFFERENT_MAX_PARALLELISM:
    'pipeline.operator-chaining.chain-operators-with-different-max-parallelism',
  AUTO_GENERATE_UIDS: 'pipeline.auto-generate-uids',
  GENERIC_TYPES: 'pipeline.generic-types',
  FORCE_KRYO: 'pipeline.force-kryo',
  FORCE_AVRO: 'pipeline.force-avro',
  FORCE_KRYO_AVRO: 'pipeline.force-kryo-avro',
  KRYO_DEFAULT_SERIALIZERS: 'pipeline.default-kryo-serializers',
  KRYO_REGISTERED_CLASSES: 'pipeline.registered-kryo-types',
  POJO_REGISTERED_CLASSES: 'pipeline.registered-pojo-types',
  SERIALIZATION_CONFIG: 'pipeline.serialization-config',
  RUNTIME_MODE: 'execution.runtime-mode',
} as const;

const OLD_CHAINING_KEY = 'pipeline.operator-chaining';
const SETTING = '=';
/** The slot that tells why any setting that has no slot may have been set. */
const LOST = 'lost';
/** The slots of an environment with what is registered: classes, or pairs of a class and its serializer. */
const REGISTERS = ['pojo types', 'kryo types', 'kryo serializers', 'default serializers'] as const;
type Register = (typeof REGISTERS)[number];

/** The slot of an `ExecutionConfig` or a `SerializerConfig`. */
export const ENVIRONMENT = 'environment';
/** The slot of an environment. */
export const JOB_PARAMETERS = 'job parameters';

export const settingOf = ({ slots }: Instance, key: string): Value | undefined =>
  slots.get(SETTING + key) ?? slots.get(LOST);

export function settingsOf({ slots }: Instance): { entries: [string, Value][]; lost: Value | undefined } {
  const entries = [...slots].flatMap(([key, value]): [string, Value][] =>
    value && `${key}`.startsWith(SETTING) ? [[`${key}`.slice(1), value]] : [],
  );
  return { entries, lost: slots.get(LOST) };
}

export function setSetting({ evaluator }: Reading, holder: Instance, key: string, value: Value): void {
  evaluator.heap.set(holder, SETTING + key, value);
}

export function loseSettings(reading: Reading, holder: Instance, cause: Unknown): void {
  const { heap } = reading.evaluator;
  for (const [key] of settingsOf(holder).entries) heap.set(holder, SETTING + key, cause);
  heap.set(holder, LOST, cause);
}

export function flagOf(environment: Instance, key: string, otherwise: boolean): Fact<boolean> {
  const value =
    settingOf(environment, key) ??
    (key === KEYS.OPERATOR_CHAINING ? settingOf(environment, OLD_CHAINING_KEY) : undefined);
  if (!value) return known(otherwise);
  const flag = /^(true|false)$/i.test(textOf(value)?.trim() ?? '')
    ? parsed(string(textOf(value)!.trim()), 'boolean')!
    : value;
  return flag.kind === 'primitive' ? known(Boolean(flag.value)) : unknown(gapOf(key, value));
}

export function numberOf(environment: Instance, key: string): Value | undefined {
  const value = settingOf(environment, key);
  if (value?.kind !== 'string') return value;
  return (
    parsed(string(value.text.trim()), 'int') ?? { kind: 'unknown', reason: `${key} is not a number`, needs: 'settings' }
  );
}

export function modeOf(environment: Instance): string | undefined {
  const value = settingOf(environment, KEYS.RUNTIME_MODE) ?? string('STREAMING');
  return textOf(value.kind === 'object' ? value.slots.get(NAME) : value)?.toUpperCase();
}

function register(reading: Reading, environment: Instance, list: Register, entry: Value): void {
  const held = environment.slots.get(list) ?? items([]);
  if (held.kind === 'items')
    reading.evaluator.heap.set(environment, list, reading.evaluator.held([...held.items, entry]));
}

/** The entries of a setting that is a list, written as YAML or with semicolons, or given as a list of strings. */
function listed(reading: Reading, value: Value): string | undefined {
  const texts = value.kind === 'object' ? elementsOf(reading.evaluator, value)?.map(textOf) : [textOf(value)];
  return texts && !texts.includes(undefined) ? texts.join(';') : undefined;
}

const CLASS_NAME = /[\w$]+(?:\.[\w$]+)*/g;

/** Mirrors SerializerConfigImpl.parseSerializationConfig, for entries such as `a.B: {type: kryo, class: a.C}`. */
function applySerializationConfig(reading: Reading, environment: Instance, text: string | undefined): boolean {
  const entry = /([\w$.]+)['"]?\s*:\s*\{([^{}]*)\}/g;
  if (text === undefined || /[^\s,;'"[\]{}-]/.test(text.replace(entry, ''))) return false;
  const classObject = (name: string): Value => reading.evaluator.classObject(name);
  for (const [, name, body] of text.matchAll(entry)) {
    const options = new Map(
      [...body!.replaceAll(/['"]/g, '').matchAll(/([\w-]+)\s*:\s*([\w$.]+)/g)].map(([, key, value]) => [key, value]),
    );
    const [type, kryoType, other] = ['type', 'kryo-type', 'class'].map((key) => options.get(key));
    const pair = (): Value => items([classObject(name!), classObject(other!)]);
    if (type === 'pojo' || (type === 'kryo' && !kryoType))
      register(reading, environment, `${type} types`, classObject(name!));
    else if (type === 'typeinfo' && other) reading.factories.set(name!, other);
    else if (type === 'kryo' && other)
      register(reading, environment, kryoType === 'default' ? 'default serializers' : 'kryo serializers', pair());
    else return false;
  }
  return true;
}

/** Mirrors StreamExecutionEnvironment.configure. */
export function configure(reading: Reading, environment: Instance, configuration: Value): void {
  const { evaluator, flink } = reading;
  const { entries, lost } =
    configuration.kind === 'object' && configuration.className.endsWith('.Configuration') && !configuration.isOpaque
      ? settingsOf(configuration)
      : { entries: [], lost: configuration };
  if (lost)
    loseSettings(
      reading,
      environment,
      lost.kind === 'unknown' ? lost : evaluator.unknown('its configuration is not followed'),
    );
  const lists = new Map<string, Register>(
    flink.major === 2
      ? []
      : [
          [KEYS.POJO_REGISTERED_CLASSES, 'pojo types'],
          [KEYS.KRYO_REGISTERED_CLASSES, 'kryo types'],
          [KEYS.KRYO_DEFAULT_SERIALIZERS, 'default serializers'],
        ],
  );
  const unread = (key: string, value: Value): Unknown =>
    value.kind === 'unknown' ? value : evaluator.unknown(`${key} is not understood`);
  for (const [key, value] of entries) {
    setSetting(reading, environment, key, value);
    const list = lists.get(key);
    if (!list) continue;
    const names = list === 'default serializers' ? undefined : listed(reading, value)?.match(CLASS_NAME);
    evaluator.heap.set(
      environment,
      list,
      names ? items(names.map((name) => evaluator.classObject(name))) : unread(key, value),
    );
  }
  const [key, config] = entries.find(([each]) => each === KEYS.SERIALIZATION_CONFIG) ?? [];
  if (!config || !isAtLeast(flink, 1, 19) || applySerializationConfig(reading, environment, listed(reading, config)))
    return;
  for (const list of REGISTERS) evaluator.heap.set(environment, list, unread(key!, config));
  reading.factoryDoubt ??= gapOf(key!, unread(key!, config));
}

const SWITCHES: Readonly<Record<string, string>> = {
  GenericTypes: KEYS.GENERIC_TYPES,
  ForceKryo: KEYS.FORCE_KRYO,
  ForceAvro: KEYS.FORCE_AVRO,
  ForceKryoAvro: KEYS.FORCE_KRYO_AVRO,
  AutoGeneratedUIDs: KEYS.AUTO_GENERATE_UIDS,
  OperatorChaining: KEYS.OPERATOR_CHAINING,
  Parallelism: KEYS.DEFAULT_PARALLELISM,
  MaxParallelism: KEYS.MAX_PARALLELISM,
  RuntimeMode: KEYS.RUNTIME_MODE,
};

/** What an environment, an `ExecutionConfig` and a `SerializerConfig` have in common. Returns whether it was such a call. */
export function changeSetting(reading: Reading, environment: Instance, { name, args }: Call): boolean {
  const [first = NULL] = args;
  const [, verb, what = ''] = /^(enable|disable|set)(\w+)$/.exec(name) ?? [];
  if (Object.hasOwn(SWITCHES, what)) {
    const isRefused =
      first.kind === 'primitive' &&
      what.endsWith('Parallelism') &&
      first.value < 1 &&
      (what !== 'Parallelism' || first.value === 0);
    if (isRefused) throw illegalArgument(`${name}(${first.value}) is out of bounds.`);
    setSetting(reading, environment, SWITCHES[what]!, verb === 'set' ? first : boolean(verb === 'enable'));
  } else if (name === 'configure') configure(reading, environment, first);
  else if (name === 'setGlobalJobParameters') reading.evaluator.heap.set(environment, JOB_PARAMETERS, first);
  else if (name === 'registerPojoType') register(reading, environment, 'pojo types', first);
  else if (name === 'registerKryoType') register(reading, environment, 'kryo types', first);
  else if (name === 'registerTypeWithKryoSerializer') register(reading, environment, 'kryo serializers', items(args));
  else if (name === 'addDefaultKryoSerializer') register(reading, environment, 'default serializers', items(args));
  else if (name === 'registerType') {
    const type = reading.typeOf(first);
    if (type.kind !== 'unknown')
      register(reading, environment, type.kind === 'pojo' ? 'pojo types' : 'kryo types', first);
    else
      for (const list of REGISTERS)
        register(reading, environment, list, join(first, NULL, reading.evaluator.unknown(type.gap.reason))!);
  } else return false;
  return true;
}

/** Each entry as its classes' names. */
function registered({ slots }: Instance, list: Register): Fact<string[][]> {
  const held = slots.get(LOST) ?? slots.get(list) ?? items([]);
  if (held.kind !== 'items') return unknown(gapOf(`the list of registered ${list}`, held));
  const nameOf = (value: Value): Fact<string> => {
    const name = nativeOf(value, ClassName)?.name;
    if (name !== undefined) return known(name);
    if (value.kind !== 'object') return unknown(gapOf('a class that is registered', value));
    return unknown({
      reason: `Kryo is given an instance of ${value.className}, whose bytes are not known`,
      needs: 'flink-lib',
    });
  };
  const entries = held.items.map((entry) =>
    whenKnown((entry.kind === 'items' ? entry.items : [entry]).map(nameOf), (names) => names),
  );
  return whenKnown(entries, (all) => all);
}

/** The settings as they are now. `holder` is an environment or one of its configs; a new config has the defaults. */
export function serializerSettings(reading: Reading, holder: Value | undefined): SerializerSettings {
  const { evaluator } = reading;
  const found = holder?.kind === 'object' ? (holder.slots.get(ENVIRONMENT) ?? holder) : holder;
  const cause = found?.kind === 'unknown' ? found : evaluator.unknown('its configuration is not followed');
  const environment: Instance =
    found?.kind === 'object' && !found.isOpaque
      ? found
      : { kind: 'object', className: '', slots: new Map([[LOST, cause]]) };
  const forcesKryo = flagOf(environment, KEYS.FORCE_KRYO, false);
  const hasAvro = flagOf(environment, KEYS.FORCE_KRYO_AVRO, true);
  const lists = REGISTERS.map((list) => registered(environment, list));
  const pojoTypes = lists[0]!;
  const kryo = !forcesKryo.known
    ? forcesKryo
    : !hasAvro.known
      ? hasAvro
      : whenKnown(
          lists,
          ([pojos = [], types = [], serializers = [], defaults = []]): KryoRegistrations => ({
            types: [
              ...[...types, ...(forcesKryo.value ? pojos : [])].map(([className]) => ({ className: className! })),
              ...serializers.map(([className, serializerClass]) => ({
                className: className!,
                serializerClass: serializerClass!,
              })),
            ],
            defaults: defaults.map(([className, serializerClass]) => [className!, serializerClass!]),
            hasAvro: hasAvro.value,
          }),
        );
  return {
    allowsGenericTypes: flagOf(environment, KEYS.GENERIC_TYPES, true),
    forcesAvro: flagOf(environment, KEYS.FORCE_AVRO, false),
    forcesKryo,
    kryo,
    subclassesOf: (base) =>
      whenKnown([pojoTypes], ([entries = []]) =>
        [...new Set(entries.flat())]
          .filter((name) => name !== base && evaluator.classes.isSubtype(name, base))
          .map((name) => reading.extraction.ofClass(name)),
      ),
  };
}
