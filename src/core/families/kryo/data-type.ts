import type { ClassType, JavaType } from '../../java/model.ts';
import { subclassesOf } from '../../java/subclasses.ts';
import { classType, typeText } from '../../java/type-text.ts';
import { type DataType, type FieldType, listOf, type RecordType, TYPES, unionOf } from '../../model/data-type.ts';
import { Undecodable } from '../../model/undecodable.ts';
import { DATE_FORM } from './forms/times.ts';
import { BOXES, componentOf, type Form } from './graph.ts';
import { JDK_SUPERTYPES, jdkCollection, qualified } from './known-classes.ts';
import type { KryoSetup } from './setup.ts';

const JDK_TYPES: ReadonlyMap<string, DataType> = new Map(
  (
    [
      ['lang.Boolean', TYPES.boolean],
      ['lang.Byte', TYPES.byte],
      ['lang.Short', TYPES.short],
      ['lang.Integer', TYPES.int],
      ['lang.Long', TYPES.long],
      ['lang.Float', TYPES.float],
      ['lang.Double', TYPES.double],
      ['lang.Character', TYPES.char],
      ['lang.String lang.StringBuilder lang.StringBuffer lang.Class net.URI net.URL', TYPES.string],
      ['util.Currency util.Locale util.TimeZone time.ZoneId time.ZoneOffset', TYPES.string],
      ['time.Year time.YearMonth time.MonthDay time.Period', TYPES.string],
      ['math.BigInteger', TYPES.bigInteger],
      ['math.BigDecimal', TYPES.bigDecimal],
      ['util.UUID', TYPES.uuid],
      // Kryo keeps the class of each value, and a Date may be a Timestamp.
      ['time.Instant sql.Timestamp util.Date', TYPES.instant],
      ['sql.Date sql.Time', TYPES.instantInMillis],
      ['time.LocalDate', TYPES.date],
      ['time.LocalTime', TYPES.time],
      ['time.LocalDateTime', TYPES.dateTime],
      ['time.OffsetDateTime time.ZonedDateTime', { kind: 'zoned-date-time', digits: 9 }],
      ['time.OffsetTime', { kind: 'offset-time', digits: 9 }],
      ['time.Duration', { kind: 'duration', digits: 9 }],
      ['util.BitSet', listOf(TYPES.int)],
    ] satisfies [string, DataType][]
  ).flatMap(([names, type]) => qualified('java.', names).map((name): [string, DataType] => [name, type])),
);

// A class such as `A<T> { A<List<T>> next; }` has no end of types.
const MOST_RECORDS = 1000;
const LONGEST_TYPE = 2000;

type Bindings = ReadonlyMap<string, JavaType | undefined>;

function bound(type: JavaType, bindings: Bindings): JavaType {
  if (type.kind === 'variable') return bindings.get(type.name) ?? type;
  if (type.kind === 'wildcard') return type.upper ? bound(type.upper, bindings) : type;
  if (type.kind === 'array') return { ...type, component: bound(type.component, bindings) };
  return type.kind === 'class' ? { ...type, args: type.args.map((arg) => bound(arg, bindings)) } : type;
}

/** The type of what Kryo stores in a place that is declared so, as far as the classes tell. */
export function kryoDataType(setup: KryoSetup, declared: JavaType): DataType {
  const records = new Map<string, RecordType>();

  function formOf(className: string): Form | undefined {
    try {
      return setup.formOf(className);
    } catch (error) {
      if (error instanceof Undecodable) return undefined;
      throw error;
    }
  }

  function record(type: ClassType, stored: NonNullable<Form['fields']>): DataType {
    const { name } = type;
    const id = typeText(type, (binaryName) => binaryName);
    if (records.has(id) || records.size > MOST_RECORDS || id.length > LONGEST_TYPE)
      return records.get(id) ?? TYPES.opaque;
    const [fields, subclasses]: [FieldType[], RecordType[]] = [[], []];
    const own: RecordType = { kind: 'record', form: 'object', name, fields, subclasses };
    records.set(id, own);
    const bindings = new Map<string, Bindings>();
    let { args } = type;
    for (const { name: owner, typeParameters = [], superclass } of setup.layout(name).hierarchy) {
      bindings.set(owner, new Map(typeParameters.map((variable, index) => [variable.name, args[index]])));
      args = superclass?.args.map((arg) => bound(arg, bindings.get(owner)!)) ?? [];
    }
    for (const field of stored)
      fields.push({ name: field.label, type: typeOf(bound(field.type, bindings.get(field.owner)!)) });
    const below = subclassesOf(name, setup.classes).map((subclass) => ofClass(classType(subclass)));
    subclasses.push(...below.filter((one) => one.kind === 'record'));
    return unionOf([own, ...below.filter((one) => one.kind !== 'record')]);
  }

  function ofClass(type: ClassType): DataType {
    const { name, args } = type;
    if (name.startsWith('[')) return typeOf({ kind: 'array', component: classType(componentOf(name)) });
    const known = JDK_TYPES.get(BOXES.get(name) ?? name);
    if (known || JDK_SUPERTYPES.has(name)) return known ?? TYPES.opaque;
    const collection = jdkCollection(name);
    if (collection?.isMap) return { kind: 'map', key: typeOf(args[0]), value: typeOf(args[1]) };
    if (collection) return { ...listOf(typeOf(args[0])), ...(name.endsWith('Set') && { isSet: true }) };
    const form = formOf(name);
    if (form?.kind === 'enum') return { kind: 'enum', name, constants: setup.model(name)!.constants ?? [] };
    if (form?.kind === 'collection') return listOf(TYPES.opaque);
    if (form?.kind === 'map') return { kind: 'map', key: TYPES.opaque, value: TYPES.opaque };
    if (form === DATE_FORM) return TYPES.instantInMillis;
    return form?.fields ? record(type, form.fields) : TYPES.opaque;
  }

  function typeOf(type: JavaType | undefined): DataType {
    if (type?.kind === 'class') return ofClass(type);
    if (type?.kind === 'primitive') return ofClass(classType(type.name));
    if (type?.kind !== 'array') return TYPES.opaque;
    return 'name' in type.component && type.component.name === 'byte' ? TYPES.bytes : listOf(typeOf(type.component));
  }

  return typeOf(bound(declared, new Map()));
}
