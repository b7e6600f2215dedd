// Classes that source may name through `java.lang` or an import with `*`, though they are not among the files given.

const tuples = Array.from({ length: 26 }, (_, arity) => `Tuple${arity}`).join(' ');

const PACKAGES: Record<string, string> = {
  'java.lang': `Object String Boolean Byte Character Short Integer Long Float Double Void Number Math StrictMath System
    CharSequence StringBuilder StringBuffer Comparable Iterable Cloneable Runnable AutoCloseable Appendable Readable
    Class ClassLoader Enum Record Thread ThreadLocal StackTraceElement Throwable Error Exception RuntimeException
    IllegalArgumentException IllegalStateException UnsupportedOperationException NullPointerException
    Override Deprecated SuppressWarnings SafeVarargs FunctionalInterface`,
  'java.util': `Collection List Set Map Queue Deque SortedSet SortedMap NavigableSet NavigableMap ArrayList LinkedList
    Vector Stack ArrayDeque PriorityQueue HashSet LinkedHashSet TreeSet EnumSet HashMap LinkedHashMap TreeMap EnumMap
    IdentityHashMap WeakHashMap Hashtable Properties BitSet AbstractCollection AbstractList AbstractSet AbstractMap
    Iterator Comparator Collections Arrays Objects Optional OptionalInt OptionalLong OptionalDouble Date Calendar
    GregorianCalendar TimeZone Locale Currency UUID Random StringJoiner IntSummaryStatistics LongSummaryStatistics
    DoubleSummaryStatistics`,
  'java.util.concurrent': `ConcurrentMap ConcurrentHashMap ConcurrentSkipListMap ConcurrentSkipListSet TimeUnit
    ConcurrentLinkedQueue ConcurrentLinkedDeque CopyOnWriteArrayList CopyOnWriteArraySet BlockingQueue
    ArrayBlockingQueue LinkedBlockingQueue`,
  'java.util.concurrent.atomic': 'AtomicBoolean AtomicInteger AtomicLong AtomicReference LongAdder DoubleAdder',
  'java.util.function': 'Function BiFunction Supplier Consumer BiConsumer Predicate UnaryOperator BinaryOperator',
  'java.util.regex': 'Pattern',
  'java.math': 'BigDecimal BigInteger MathContext RoundingMode',
  'java.time': `Instant Duration Period LocalDate LocalTime LocalDateTime OffsetTime OffsetDateTime ZonedDateTime ZoneId
    ZoneOffset Year YearMonth MonthDay Month DayOfWeek Clock`,
  'java.time.temporal': 'ChronoUnit',
  'java.sql': 'Date Time Timestamp',
  'java.io': 'Serializable Externalizable Closeable File IOException ObjectInputStream ObjectOutputStream Serial',
  'java.net': 'URI URL InetAddress InetSocketAddress',
  'java.nio': 'ByteBuffer',
  'org.apache.flink.api.java.tuple': `Tuple ${tuples}`,
  'org.apache.flink.api.common.typeinfo': 'TypeInfo TypeInfoFactory TypeInformation Types',
  'org.apache.flink.types': `Row RowKind Either Value CopyableValue BooleanValue ByteValue CharValue ShortValue IntValue
    LongValue FloatValue DoubleValue StringValue NullValue`,
  lombok: `Data Value Getter Setter With NoArgsConstructor AllArgsConstructor RequiredArgsConstructor Builder NonNull
    AccessLevel ToString EqualsAndHashCode Singular`,
  'lombok.experimental': 'Accessors FieldDefaults NonFinal PackagePrivate SuperBuilder Tolerate',
};

export const WELL_KNOWN: ReadonlySet<string> = new Set([
  ...Object.entries(PACKAGES).flatMap(([name, classes]) => classes.split(/\s+/).map((each) => `${name}.${each}`)),
  'java.util.Map$Entry',
  'lombok.Builder$Default',
]);
