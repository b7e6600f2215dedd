import { isJdk, isFinalJdkClass, JDK_SUPERTYPES, jdkCollection, qualified } from './known-classes.ts';
import type { KryoSettings } from './settings.ts';
import type { KryoVersion } from './wire.ts';

const BUILT_IN = qualified('java.lang.', 'Integer String Float Boolean Byte Character Short Long Double Void');

const FIRST_SCALA_ID = 10;
const numbered = (prefix: string, count: number): string[] =>
  Array.from({ length: count }, (_, index) => `${prefix}${index + 1}`);

/** What the Scala jar of Flink 1.x registers. */
const SCALA = [
  ...qualified('scala.collection.convert.Wrappers$', 'SeqWrapper IteratorWrapper MapWrapper JListWrapper JMapWrapper'),
  ...qualified('scala.', 'Some util.Left util.Right collection.immutable.Vector'),
  ...numbered('scala.collection.immutable.Set$Set', 4),
  'scala.collection.immutable.HashSet$HashTrieSet',
  ...numbered('scala.collection.immutable.Map$Map', 4),
  ...qualified(
    'scala.collection.immutable.',
    'HashMap$HashTrieMap Range$Inclusive NumericRange$Inclusive NumericRange$Exclusive',
  ),
  ...qualified('scala.collection.', 'mutable.BitSet mutable.HashMap mutable.HashSet convert.Wrappers$IterableWrapper'),
  ...numbered('scala.Tuple', 22),
  ...qualified('scala.Tuple', '1$mcJ 1$mcI 1$mcD 2$mcJJ 2$mcJI 2$mcJD 2$mcIJ 2$mcII 2$mcID 2$mcDJ 2$mcDI 2$mcDD').map(
    (name) => `${name}$sp`,
  ),
  ...qualified('scala.', 'Symbol reflect.ClassTag runtime.BoxedUnit'),
];

const FIRST_REGISTRAR_ID = 73;

/** What FlinkChillPackageRegistrar registers, with or without Scala. The job's own classes follow. */
const REGISTRAR = qualified(
  'java.',
  `util.Arrays$ArrayList util.BitSet util.PriorityQueue util.regex.Pattern sql.Date sql.Time sql.Timestamp net.URI
  net.InetSocketAddress util.UUID util.Locale text.SimpleDateFormat`,
);

const firstFreeId = (version: KryoVersion): number => (version === 2 ? 10 : 9);

/** The numbers that stand for classes. No savepoint holds them: they follow from the order of registration. */
export class ClassIds {
  private readonly names: string[];
  private readonly ids = new Map<string, number>();

  /** Every running job has the registrar. Only a serializer that is used with flink-core alone lacks it. */
  constructor(
    version: KryoVersion,
    { registrations }: KryoSettings,
    readonly hasRegistrar: boolean,
  ) {
    this.names = BUILT_IN.slice(0, firstFreeId(version));
    if (hasRegistrar) {
      if (version === 2) SCALA.forEach((name, index) => (this.names[FIRST_SCALA_ID + index] = name));
      REGISTRAR.forEach((name, index) => (this.names[FIRST_REGISTRAR_ID + index] = name));
    }
    this.names.forEach((name, id) => this.ids.set(name, id));
    for (const { name, value } of registrations) {
      const className = value?.className ?? name;
      const hasSerializer = (value?.serializerClass ?? value?.serializerInstance) !== undefined;
      if (hasSerializer || !this.ids.has(className)) this.ids.set(className, this.names.push(className) - 1);
    }
  }

  nameOf(id: number): string | undefined {
    return this.names[id];
  }

  idOf(className: string): number | undefined {
    return this.ids.get(className);
  }
}

/**
 * Whether the id of a value's own class shows that it was written without the registrar: it is then in the range of
 * Scala's classes, where `declared` could hold none of them.
 */
export function lacksRegistrar(id: number, version: KryoVersion, declared: string, settings: KryoSettings): boolean {
  const first = firstFreeId(version);
  if (id < first || id >= Math.min(FIRST_REGISTRAR_ID, first + settings.registrations.length)) return false;
  const isGeneral =
    JDK_SUPERTYPES.has(declared) || jdkCollection(declared)?.isUnreadable || isFinalJdkClass(declared) === undefined;
  return id < FIRST_SCALA_ID || !(declared.startsWith('scala.') || (isJdk(declared) && isGeneral));
}
