import { isProvided } from '../../families/extraction/platform.ts';
import { type ClassShape, namesInType, shapeOf, storedFields } from '../../java/class-shape.ts';
import { codeOf } from '../../java/compare-code.ts';
import { RecordConstructor } from '../../java/evaluation/record-constructor.ts';
import { definitionsOf } from '../../java/library.ts';
import type { ClassLibrary } from '../../java/model.ts';
import { OBJECT } from '../../java/primitives.ts';
import { subclassesOf } from '../../java/subclasses.ts';
import { packageOf } from '../../java/type-text.ts';
import type { DeclaredState, JobDeclaration } from '../../model/job-declaration.ts';
import { operatorIdOf } from '../../model/operator-id.ts';
import { type TypeSerializerSnapshot as Snapshot, walkSnapshots } from '../../model/snapshot.ts';
import { SCHEMA_SLOTS, type StateSchema } from '../../model/state-schema.ts';

// Which of a job's classes its states may hold, where no snapshot lists them: subclasses, and all under Kryo.

export type FindShape = (name: string) => ClassShape | undefined;

/** Tells a change from no change. It is no defence against forgery. */
export const digestOf = (text: string): string => operatorIdOf(text).slice(0, 16);

/** The classes that write their own bytes do so in these. */
export const WRITING_METHODS = ['write', 'read', 'writeObject', 'readObject', 'writeExternal', 'readExternal'];

/** A class that implements one of these is a part of the job, and no data. */
const FUNCTION_PACKAGES = /^org\.apache\.flink\.(?!types\.|api\.java\.tuple\.)/;

/** Past this many classes a jar is a fat one, of which only the packages near the main class are the job's own. */
const THIN_JAR = 2000;

/** The job's classes that have fields, any of which may stand where a type says only `Object`. */
function dataClasses(library: ClassLibrary, mainClass: string | undefined): string[] {
  const root = (name: string): string => packageOf(name).split('.').slice(0, 2).join('.');
  const names = library.names();
  const isOwn = (name: string): boolean =>
    mainClass === undefined || names.length <= THIN_JAR || root(name) === root(mainClass);
  return names.filter((name) => {
    const model = isOwn(name) && !/\$\d/.test(name) ? library.get(name) : undefined;
    if (!model || !(shapeOf(model).fields ?? model.constants)) return false;
    return ![model.superclass, ...(model.interfaces ?? [])].some((type) => type && FUNCTION_PACKAGES.test(type.name));
  });
}

/** The shapes of a job's classes. That of `Object` lists the job's data classes as its subclasses. */
export function shapesIn(library: ClassLibrary, { mainClass, operators }: JobDeclaration): FindShape {
  const definitions = definitionsOf(library);
  const keys = operators.flatMap(({ key }) => (key?.type.known ? [...walkSnapshots(key.type.value)] : []));
  const keyClasses = new Set(keys.map(({ userClass }) => userClass));
  const make = (name: string): ClassShape | undefined => {
    if (name === OBJECT) return { kind: 'class', subclasses: dataClasses(library, mainClass).sort() };
    const model = library.get(name);
    // A fat jar may bring Flink's own classes along. Flink's examples are in its packages too.
    if (!model || (isProvided(name) && !(mainClass !== undefined && isProvided(mainClass)))) return undefined;
    const methods = [
      ...(model.kind === 'record' && RecordConstructor.of(definitions, name) ? ['<init>'] : []),
      ...(keyClasses.has(name) ? ['equals'] : []),
      ...WRITING_METHODS.filter((method) => model.methods.some((one) => one.name === method)),
    ];
    const code = methods.flatMap((method) => {
      const found = codeOf(definitions, name, method);
      return found ? [[method, `${found.form} ${digestOf(found.words)}`] as const] : [];
    });
    const subclasses = subclassesOf(name, library).toSorted();
    return {
      ...shapeOf(model),
      subclasses: subclasses.length > 0 ? subclasses : undefined,
      code: code.length > 0 ? Object.fromEntries(code) : undefined,
    };
  };
  const made = new Map<string, ClassShape | undefined>();
  return (name) => (made.has(name) ? made : made.set(name, make(name))).get(name);
}

/** `Object`, one of its like, or a collection without type arguments. */
const ANY_CLASS =
  /\?(?! extends)|java\.(lang\.(Object|Comparable)|io\.Serializable)\b|java\.util\.[\w.]*(List|Set|Map|Collection|Queue|Deque)(?![\w<$])/;

/** The job's classes that a value of these types may hold, at any depth. Without `subclasses`, only the declared ones. */
export function classesWithin(types: readonly string[], find: FindShape, { subclasses = true } = {}): string[] {
  const namesOf = (type: string): string[] => [...namesInType(type), ...(ANY_CLASS.test(type) ? [OBJECT] : [])];
  const found = new Set(types.flatMap(namesOf));
  for (const name of found) {
    const shape = find(name);
    if (!shape) continue;
    const inherited = shape.superclass === undefined ? [] : namesInType(shape.superclass).slice(1);
    const inner = [...storedFields(name, find).values()].flatMap(namesOf);
    for (const each of [...inherited, ...inner, ...((subclasses && shape.subclasses) || [])]) found.add(each);
  }
  return [...found].filter((name) => find(name));
}

/** A snapshot within a state's schema. */
export interface Part {
  readonly snapshot: Snapshot;
  /** As a finding names it. */
  readonly path: string;
  /** The Java type of the nearest field or state around it, with the type arguments that no snapshot holds. */
  readonly declared: string | undefined;
}

/** A field's type, with each of its class's variables as the type around it fills it in, or else as a wildcard. */
function withArguments(
  field: string | undefined,
  owner: string,
  around: string | undefined,
  find: FindShape,
): string | undefined {
  const [use, rival] = new Set(usesOf(owner, around ?? ''));
  const given = use === undefined || rival !== undefined ? [] : argumentsOf(use);
  const variables = find(owner)?.typeParameters ?? [];
  const isVariable = (name: string): boolean => /^\p{Lu}[^.]*$/u.test(name) && !find(name);
  return field?.replace(/[^\s<>,[\]]+/g, (name) => (isVariable(name) ? (given[variables.indexOf(name)] ?? '?') : name));
}

function argumentsOf(type: string): string[] {
  const found = [''];
  let depth = 0;
  for (const sign of type.slice(type.indexOf('<') + 1, -1)) {
    depth += Number(sign === '<') - Number(sign === '>');
    found.push(sign === ',' && depth === 0 ? '' : found.pop()! + sign);
  }
  return found.map((text) => text.trim());
}

export function partsOfSchema(schema: StateSchema, javaType: DeclaredState['javaType'], find: FindShape): Part[] {
  function* walk(part: Part): Generator<Part> {
    yield part;
    const { userClass, declaringClasses, children, subclasses = [] } = part.snapshot;
    const fields = declaringClasses && userClass !== undefined ? storedFields(userClass, find) : undefined;
    for (const { label, snapshot } of children) {
      const subclass = subclasses.find((one) => one.snapshot === snapshot);
      const step = subclass ? `(${snapshot.describe().type})` : fields && label;
      yield* walk({
        snapshot,
        path: [part.path, step].filter(Boolean).join('.'),
        declared: fields ? withArguments(fields.get(label), userClass!, part.declared, find) : part.declared,
      });
    }
  }
  return SCHEMA_SLOTS.flatMap((slot) => {
    const snapshot = schema[slot];
    const isValue = slot === 'value';
    return snapshot ? [...walk({ snapshot, path: isValue ? '' : slot, declared: isValue ? javaType : undefined })] : [];
  });
}

/** The types within a text that are `className` with type arguments. */
function usesOf(className: string, text: string): string[] {
  const starts = [...text.matchAll(/[^\s<>,]+(?=<)/g)].filter(([name]) => name === className);
  return starts.map(({ index: start }) => {
    let depth = 0;
    const brackets = [...text.slice(start).matchAll(/[<>]/g)];
    const last = brackets.find(([sign]) => (depth += sign === '<' ? 1 : -1) === 0);
    return text.slice(start, last && start + last.index + 1);
  });
}

/** The types that the values of a part without a schema are declared to have. */
export function typesOfPart({ snapshot: { userClass = OBJECT }, declared = '' }: Part): string[] {
  const uses = usesOf(userClass, declared);
  return uses.length > 0 ? [...new Set(uses)] : [userClass];
}

/** The shapes of all classes that the job's states may hold, and of their superclasses, by name. */
export function heldClasses(declaration: JobDeclaration, find: FindShape): Map<string, ClassShape> {
  const parts = declaration.operators
    .flatMap(({ states }) => states)
    .flatMap(({ schema, javaType }) => (schema.known ? partsOfSchema(schema.value, javaType, find) : []));
  const types = parts.flatMap((part) =>
    part.snapshot.schemalessFormat ? typesOfPart(part) : part.snapshot.declaringClasses ? part.snapshot.userClass! : [],
  );
  const names = new Set(classesWithin([...new Set(types)], find));
  for (const name of names) {
    const [parent] = namesInType(find(name)!.superclass ?? '');
    if (parent !== undefined && find(parent)) names.add(parent);
  }
  return new Map([...names].sort().map((name) => [name, find(name)!]));
}
