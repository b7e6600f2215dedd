import type { Form } from '../graph.ts';
import { jdkCollection, KNOWN_MODELS } from '../known-classes.ts';
import type { KryoVersion } from '../wire.ts';
import { chillForm, collectionForm, ENUM_SET_FORM, fixedForm, mapForm, OBJECT_ARRAY_FORM } from './collections.ts';
import { javaForm } from './foreign.ts';
import { fieldsForm, storedFields } from './objects.ts';
import { KRYO_5_SCALAR_FORMS, REGISTRAR_SCALAR_FORMS, SCALAR_FORMS, TEXT_FORM } from './scalars.ts';
import { DATE_FORM, TIME_FORMS, timestampForm } from './times.ts';

export const ENUM_SET = /^java\.util\.(Regular|Jumbo)?EnumSet$/;

/** The form that Flink's registrar sets for a class. It goes before the job's default serializers. */
export function registrarForm(className: string, version: KryoVersion): Form | undefined {
  switch (className) {
    case 'java.util.Arrays$ArrayList':
      return version === 2 ? chillForm({ namesComponent: true }) : collectionForm();
    case 'java.util.PriorityQueue':
      return version === 2 ? chillForm({ isSorted: true }) : collectionForm({ isSorted: true });
    case 'java.sql.Date':
    case 'java.sql.Time':
      return DATE_FORM;
    case 'java.sql.Timestamp':
      return timestampForm(version === 2);
    case 'java.util.Locale':
      return version === 2 ? javaForm() : SCALAR_FORMS.get(className);
    case 'java.text.SimpleDateFormat':
      return javaForm();
    default:
      return REGISTRAR_SCALAR_FORMS.get(className);
  }
}

/** The form of a JDK collection or map, and of the classes that extend it. */
export function jdkCollectionForm(className: string, version: KryoVersion, isExtended = false): Form | undefined {
  const found = jdkCollection(className);
  if (!found) return undefined;
  const sorted = version === 2 ? /\.Tree(Set|Map)$/ : /\.(TreeSet|TreeMap|PriorityQueue|ConcurrentSkipListMap)$/;
  const isImmutable = version === 5 && className.startsWith('java.util.ImmutableCollections$');
  const isHandled = isImmutable || isExtended || (version === 5 && className === 'java.util.Arrays$ArrayList');
  const traits = {
    isSorted: sorted.test(className),
    isNeverNull: isImmutable,
    isUnreadable: found.isUnreadable && !isHandled,
  };
  return found.isMap ? mapForm(traits) : collectionForm(traits);
}

function scalaForm(className: string): Form | undefined {
  const arity = /^scala\.Tuple(\d\d?)$/.exec(className)?.[1];
  if (arity !== undefined) return fixedForm('items', Number(arity));
  if (/^scala\.(Some|util\.Left|util\.Right)$/.test(className)) return fixedForm('items', 1);
  if (/^scala\.(None\$|runtime\.BoxedUnit)$/.test(className)) return fixedForm('items', 0);
  if (className === 'scala.Symbol') return TEXT_FORM;
  const traversable =
    /^scala\.collection\.(immutable\.(Vector|Nil\$|\$colon\$colon|Set\$Set\d|Map\$Map\d|Hash(Set|Map)\$HashTrie\w+|(Set|Map)\$Empty\w+\$)|mutable\.(BitSet|HashMap|HashSet|ListBuffer|ArrayBuffer))$/;
  return traversable.test(className) ? chillForm() : undefined;
}

/** The form that Kryo chooses for an array or a class of the JDK or Scala, unless it goes field by field. */
export function builtInForm(className: string, version: KryoVersion): Form | undefined {
  const scalar =
    SCALAR_FORMS.get(className) ??
    TIME_FORMS.get(className) ??
    (version === 5 ? KRYO_5_SCALAR_FORMS.get(className) : undefined);
  if (scalar) return scalar;
  if (className.startsWith('[')) return OBJECT_ARRAY_FORM;
  if (ENUM_SET.test(className)) return ENUM_SET_FORM;
  const [, size, kind] = /^java\.util\.Collections\$(Empty|Singleton)(List|Set|Map)$/.exec(className) ?? [];
  if (size)
    return kind === 'Map'
      ? fixedForm('entries', size === 'Empty' ? 0 : 2)
      : fixedForm('items', size === 'Empty' ? 0 : 1);
  if (version === 2) return scalaForm(className) ?? jdkCollectionForm(className, version);
  if (className !== 'java.util.Optional') return jdkCollectionForm(className, version);
  const hierarchy = [KNOWN_MODELS.get(className)!];
  return fieldsForm({ hierarchy, fields: storedFields(hierarchy) }, [{}]);
}
