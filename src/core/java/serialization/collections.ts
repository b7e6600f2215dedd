import { type ClassData, type Content, fieldOf, objectsWritten, ofKind, type StreamObject } from './model.ts';

// The serial forms of the JDK's collections, which their documentation fixes.

/** A map's keys and values alternate. */
export interface Elements {
  readonly isMap: boolean;
  readonly items: readonly Content[];
}

type Form = (object: StreamObject, own: ClassData) => Elements | Content | undefined;

const written =
  (isMap: boolean, from = 0, to?: number): Form =>
  (_, own) => ({ isMap, items: objectsWritten(own).slice(from, to) });

const fields =
  (isMap: boolean, ...names: string[]): Form =>
  (object) => {
    const items = names.map((name) => fieldOf(object, name));
    return items.every((item) => typeof item === 'object') ? { isMap, items } : undefined;
  };

const inArray =
  (name: string, countField?: string): Form =>
  (object) => {
    const items = ofKind(fieldOf(object, name), 'array')?.items;
    if (!items || items instanceof Uint8Array) return undefined;
    return { isMap: false, items: countField ? items.slice(0, Number(fieldOf(object, countField))) : items };
  };

const wrapping =
  (name: string): Form =>
  (object) =>
    ofKind(fieldOf(object, name), 'object');

const IMMUTABLE_SET_TAG = 2;
const IMMUTABLE_MAP_TAG = 3;

const FORMS = new Map<string, Form>(
  Object.entries({
    ArrayList: written(false),
    LinkedList: written(false),
    ArrayDeque: written(false),
    PriorityQueue: written(false),
    HashSet: written(false),
    TreeSet: written(false, 1),
    Vector: inArray('elementData', 'elementCount'),
    Arrays$ArrayList: inArray('a'),
    EnumSet$SerializationProxy: inArray('elements'),
    HashMap: written(true),
    TreeMap: written(true),
    Hashtable: written(true),
    IdentityHashMap: written(true),
    EnumMap: written(true),
    CollSer: (object, own) => written((Number(fieldOf(object, 'tag')) & 0xff) === IMMUTABLE_MAP_TAG)(object, own),
    Collections$EmptyList: fields(false),
    Collections$EmptySet: fields(false),
    Collections$EmptyMap: fields(true),
    Collections$SingletonList: fields(false, 'element'),
    Collections$SingletonSet: fields(false, 'element'),
    Collections$SingletonMap: fields(true, 'k', 'v'),
    Collections$UnmodifiableCollection: wrapping('c'),
    Collections$SynchronizedCollection: wrapping('c'),
    Collections$UnmodifiableMap: wrapping('m'),
    Collections$SynchronizedMap: wrapping('m'),
    'concurrent.CopyOnWriteArrayList': written(false),
    'concurrent.CopyOnWriteArraySet': wrapping('al'),
    'concurrent.ConcurrentLinkedQueue': written(false, 0, -1),
    'concurrent.LinkedBlockingQueue': written(false, 0, -1),
    'concurrent.ConcurrentHashMap': written(true, 0, -2),
    'concurrent.ConcurrentSkipListMap': written(true, 0, -1),
  } satisfies Record<string, Form>).map(([name, form]) => [`java.util.${name}`, form]),
);

/** Whether a collection is a set of the JDK, a view as one, or a subclass of either. */
export function isSet(object: StreamObject): boolean {
  if (object.descriptor.name === 'java.util.CollSer')
    return (Number(fieldOf(object, 'tag')) & 0xff) === IMMUTABLE_SET_TAG;
  return object.data.some(({ descriptor }) => /^java\.util\..*Set(\$SerializationProxy)?$/.test(descriptor.name));
}

const MAX_WRAPPERS = 8;

/** The elements of a JDK collection or map, or of a subclass of one. */
export function elementsOf(object: StreamObject, wrappers = 0): Elements | undefined {
  const own = object.data.find(({ descriptor }) => FORMS.has(descriptor.name));
  const found = own && FORMS.get(own.descriptor.name)!(object, own);
  if (!found) return undefined;
  if ('isMap' in found) return found.isMap && found.items.length % 2 !== 0 ? undefined : found;
  return found.kind === 'object' && wrappers < MAX_WRAPPERS ? elementsOf(found, wrappers + 1) : undefined;
}
