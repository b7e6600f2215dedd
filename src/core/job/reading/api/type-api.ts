import type { Member } from '../../../java/evaluation/constant-pool.ts';
import { firstUnknown } from '../../../java/evaluation/joins.ts';
import { classOf, ClassName } from '../../../java/evaluation/objects.ts';
import { iterated } from '../../../java/evaluation/platform/collections.ts';
import type { Call } from '../../../java/evaluation/runtime.ts';
import { BOXES, nativeOf, NULL, textOf, type Value, wholeNumber } from '../../../java/evaluation/values.ts';
import { arrayClassOf } from '../../../java/primitives.ts';
import { BUILT_IN_FAMILIES } from '../../../families/families.ts';
import { JAVA } from '../../../families/operators/java.ts';
import type { SimpleSnapshot } from '../../../families/shared/simple.ts';
import { LOCAL_DATE, LOCAL_DATE_TIME, LOCAL_TIME } from '../../../families/basic/times.ts';
import { GLOBAL_WINDOW, TIME_WINDOW } from '../../../families/basic/windows.ts';
import { gapOf, invalidTypes, parameterName, simpleName } from '../flink-objects.ts';
import { type Reading, TYPE, TypeObject } from '../reading.ts';
import { BASIC_TYPES } from '../types/extraction.ts';
import { typeArgument } from '../types/function-types.ts';
import {
  type CompositeKind,
  compositeType,
  type TypeInformation,
  fixedType,
  kryoSnapshot,
  kryoType,
  type PojoFieldType,
  serializerOf,
  tupleType,
  unknownType,
  usable,
} from '../types/type-information.ts';
import { serializerSettings } from './settings.ts';
import { TUPLE_CLASS, tupleCall } from './tuples.ts';

// `Types`, the classes of type information and of serializers, `TypeHint` and `OutputTag`.

const CLASSES: Readonly<Record<string, string>> = {
  ...Object.fromEntries([...BOXES].map(([box, name]) => [name.toUpperCase(), box])),
  ...Object.fromEntries(
    [...BASIC_TYPES.keys()].map((name) => [
      simpleName(name)
        .replace(/(?<=.)Value$/, '_VALUE')
        .toUpperCase(),
      name,
    ]),
  ),
  DATE: 'java.util.Date',
  BIG_INT: 'java.math.BigInteger',
  BIG_DEC: 'java.math.BigDecimal',
  SQL_DATE: 'java.sql.Date',
  SQL_TIME: 'java.sql.Time',
  SQL_TIMESTAMP: 'java.sql.Timestamp',
};
const LOCAL_TIMES: Readonly<Record<string, TypeInformation>> = {
  LOCAL_DATE: fixedType('java.time.LocalDate', LOCAL_DATE),
  LOCAL_TIME: fixedType('java.time.LocalTime', LOCAL_TIME),
  LOCAL_DATE_TIME: fixedType('java.time.LocalDateTime', LOCAL_DATE_TIME),
};
const COMPOSITES: Readonly<Record<string, readonly [CompositeKind, string]>> = {
  list: ['list', 'java.util.List'],
  set: ['set', 'java.util.Set'],
  map: ['map', 'java.util.Map'],
  either: ['either', 'org.apache.flink.types.Either'],
};
const TYPE_CLASSES = /^(Types|TypeInformation|TypeExtractor|\w+TypeInfo|(\w+\$)?\w*Serializer)$/;

function constantType(reading: Reading, { owner, name }: Member): TypeInformation | undefined {
  const holder = simpleName(owner);
  if (name === 'INSTANCE') {
    const snapshot = BUILT_IN_FAMILIES.find(({ className }) => className === `${owner}$${holder}Snapshot`);
    if (!snapshot || !('serializer' in snapshot)) return undefined;
    const [className = ''] = [...BASIC_TYPES].find(([, basic]) => basic === snapshot) ?? [];
    return fixedType(className, snapshot as SimpleSnapshot);
  }
  if (!/^(Types|(Basic|SqlTime|LocalTime|PrimitiveArray|BasicArray|Value)TypeInfo)$/.test(holder)) return undefined;
  const [, word = '', array] = /^(.*?)(_PRIMITIVE_ARRAY|_ARRAY)?(_TYPE_INFO)?$/.exec(name)!;
  const key = holder === 'SqlTimeTypeInfo' ? `SQL_${word}` : word;
  if (!Object.hasOwn(CLASSES, key)) return Object.hasOwn(LOCAL_TIMES, key) ? LOCAL_TIMES[key] : undefined;
  const className = array === '_PRIMITIVE_ARRAY' ? BOXES.get(CLASSES[key]!)! : CLASSES[key]!;
  return reading.extraction.ofClass(array ? arrayClassOf(className) : className);
}

export function typeField(reading: Reading, field: Member): Value | undefined {
  const type = constantType(reading, field);
  return type && reading.typeValue(type);
}

/** Mirrors TypeExtractor.getForObject. */
export function typeOfValue(reading: Reading, value: Value | undefined): TypeInformation {
  const className = value && classOf(value);
  const isVague =
    value?.kind === 'object' &&
    (value.isOpaque || value.className === 'org.apache.flink.types.Row' || value.className.startsWith('java.util.'));
  if (!className || isVague) return unknownType({ ...gapOf('the class of the elements', value), at: reading.at });
  if (value.kind !== 'object' || !TUPLE_CLASS.test(className))
    return reading.typeOf(reading.evaluator.classObject(className));
  const arity = Number(/\d*$/.exec(className)![0]);
  return tupleType(Array.from({ length: arity }, (_, at) => typeOfValue(reading, value.slots.get(`f${at}`))));
}

function pojoOf(reading: Reading, className: string, given: Value): TypeInformation {
  const { evaluator, extraction } = reading;
  const { contents } = iterated(evaluator, given);
  if (contents.kind !== 'items') return unknownType(gapOf(`the fields of ${className}`, contents));
  const fields: PojoFieldType[] = [];
  for (const pair of contents.items) {
    const [key, type] = pair.kind === 'items' ? pair.items : [];
    const name = textOf(key);
    if (name === undefined || !extraction.find(className)) return unknownType(gapOf(`a field of ${className}`, key));
    const declaringClass = extraction.declaringClass(className, name);
    if (declaringClass === undefined) throw invalidTypes(`${className} has no field ${name}.`);
    fields.push({ name, declaringClass, type: reading.typeOf(type) });
  }
  fields.sort((left, right) => (left.name < right.name ? -1 : 1));
  return { kind: 'pojo', typeClass: className, javaType: className, fields };
}

function arrayOf(reading: Reading, item: TypeInformation): TypeInformation {
  return item.kind === 'unknown' ? item : reading.located(compositeType('array', arrayClassOf(item.typeClass), [item]));
}

/** `what` is the name of a factory in `Types`, or that of a class without `TypeInfo` or `Serializer`, in lower case. */
function madeType(reading: Reading, what: string, call: Call): TypeInformation | undefined {
  const { evaluator } = reading;
  const { args } = call;
  const [first, second] = args;
  const className = nativeOf(first, ClassName)?.name;
  const typeOf = (value: Value | undefined): TypeInformation => usable(reading.typeOf(value));
  const listed = (make: (parts: TypeInformation[]) => TypeInformation, array = args.at(-1)): TypeInformation => {
    const contents = evaluator.contentsOf(array);
    return contents.kind === 'items' ? make(contents.items.map(typeOf)) : unknownType(gapOf('the types', contents));
  };
  if (Object.hasOwn(COMPOSITES, what)) return compositeType(...COMPOSITES[what]!, args.map(typeOf));
  if (parameterName(call, 0) === 'Class' && className === undefined) return reading.typeOf(first);
  switch (what) {
    case 'of':
    case 'createtypeinfo':
    case 'getforclass':
    case 'enum':
    case 'value':
    case 'avro':
      return args.length === 1 ? typeOf(first) : undefined;
    case 'getforobject':
      return typeOfValue(reading, first);
    case 'generic':
      return kryoType(className!);
    case 'pojo': {
      if (second) return parameterName(call, 1) === 'Map' ? pojoOf(reading, className!, second) : undefined;
      const type = typeOf(first);
      if (type.kind === 'kryo') throw invalidTypes(`${className} is not a POJO.`);
      return type;
    }
    case 'tuple':
      if (className === undefined) return listed(tupleType);
      return second ? listed((parts) => compositeType('tuple', className, parts)) : typeOf(first);
    case 'getbasictupletypeinfo':
      return listed(tupleType);
    case 'row':
    case 'row_named':
      if (call.owner.endsWith('Serializer')) return undefined;
      return listed(
        (parts) => compositeType('row', 'org.apache.flink.types.Row', parts),
        what === 'row' ? first : second,
      );
    case 'primitive_array': {
      const item = typeOf(first);
      return BOXES.has(item.typeClass)
        ? reading.extraction.ofClass(arrayClassOf(BOXES.get(item.typeClass)!))
        : undefined;
    }
    case 'object_array': {
      const item = typeOf(first);
      return item.typeClass === 'java.lang.String'
        ? reading.extraction.ofClass(arrayClassOf(item.typeClass))
        : arrayOf(reading, item);
    }
    case 'getinfofor':
      return call.owner.endsWith('.ObjectArrayTypeInfo') ? arrayOf(reading, typeOf(args.at(-1))) : typeOf(first);
    case 'kryo': {
      const snapshot = kryoSnapshot(className!, serializerSettings(reading, second));
      return snapshot.known ? fixedType(className!, snapshot.value) : unknownType(snapshot);
    }
    case 'java':
      return call.owner.includes('.runtime.state.') ? fixedType('', JAVA) : undefined;
    case 'timewindow$':
    case 'globalwindow$':
      return call.owner.includes('.streaming.api.')
        ? fixedType('', what === 'timewindow$' ? TIME_WINDOW : GLOBAL_WINDOW)
        : undefined;
    default:
      return undefined;
  }
}

export function serializerType(reading: Reading, type: TypeInformation, config: Value | undefined): TypeInformation {
  const snapshot = serializerOf(type, serializerSettings(reading, config));
  return snapshot.known ? { ...type, kind: 'fixed', snapshot: snapshot.value } : unknownType(snapshot);
}

function ofType(reading: Reading, type: TypeInformation, { name, args, target }: Call): Value | undefined {
  if (name === 'createSerializer') return reading.typeValue(serializerType(reading, type, args[0]));
  if (name === 'duplicate') return target;
  if (name === 'getTypeClass' && type.typeClass) return reading.evaluator.classObject(type.typeClass);
  const place =
    name === 'getTypeAt'
      ? wholeNumber(args[0])
      : { getElementTypeInfo: 0, getKeyTypeInfo: 0, getValueTypeInfo: 1 }[name];
  const part = 'parts' in type && typeof place === 'number' ? type.parts[place] : undefined;
  return part && reading.typeValue(part);
}

export function typeCall(reading: Reading, call: Call): Value | undefined {
  const { owner, name, target, args } = call;
  const holder = simpleName(owner);
  if (TUPLE_CLASS.test(owner)) return tupleCall(reading.evaluator, call);
  if (target?.kind === 'object' && (holder === 'TypeHint' || holder === 'OutputTag')) {
    if (name !== '<init>') return name === 'getTypeInfo' ? target.slots.get(TYPE) : undefined;
    target.slots.set(TYPE, args[1] ?? reading.typeValue(usable(typeArgument(reading, target, holder))));
    return NULL;
  }
  const own = nativeOf(target, TypeObject);
  if (own) return ofType(reading, own.type, call);
  if (holder === 'TypeExtractor' && name === 'registerFactory') {
    const [className, factory] = args.map((arg) => nativeOf(arg, ClassName)?.name);
    reading.staticFactory ??= reading.gap('main() registers a TypeInfoFactory, which a task manager need not see');
    if (className && factory) reading.factories.set(className, factory);
    else reading.factoryDoubt ??= gapOf('a registered TypeInfoFactory', firstUnknown(args));
    return NULL;
  }
  const isNew = name === '<init>' && target?.kind === 'object' && target.className === owner;
  if ((target && !isNew) || !TYPE_CLASSES.test(holder) || owner.includes('.table.')) return undefined;
  const type = madeType(reading, (isNew ? holder.replace(/(TypeInfo|Serializer)$/, '') : name).toLowerCase(), call);
  return type && reading.typeValue(type);
}
