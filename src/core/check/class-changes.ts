import { ruleOf } from '../families/evolution/compare.ts';
import type { Evidence } from '../families/evolution/evidence.ts';
import { type Issue, under } from '../families/evolution/issue.ts';
import { type ClassShape, namesInType, storedFields } from '../java/class-shape.ts';
import { isPrimitiveName, OBJECT } from '../java/primitives.ts';
import { shortName } from '../java/type-text.ts';
import {
  classesWithin,
  type FindShape,
  type Part,
  partsOfSchema,
  shapesIn,
  typesOfPart,
  WRITING_METHODS,
} from '../job/description/held-classes.ts';
import { declaredById, matchingState } from '../job/matching.ts';
import type { TargetJob } from '../job/model.ts';
import type { JobDescription } from '../model/job-description.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../model/snapshot.ts';
import type { SchemaSlot } from '../model/state-schema.ts';
import type { KryoUse } from '../plan/finding.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import type { Subject } from './schema-group.ts';

// What equal snapshots hide: the old job's classes are compared with the new job's, where no entry has to be read.

interface Shapes {
  /** Absent where that job's classes are not known. */
  readonly old: FindShape | undefined;
  readonly next: FindShape | undefined;
}

const shapesOfJobs = new WeakMap<TargetJob, Shapes>();

function shapesOf({ description, decoding }: Savepoint, job: TargetJob): Shapes {
  if (!shapesOfJobs.has(job)) {
    const { oldDeclaration = { operators: [], gaps: [] }, input, complete, isDeclared, classes } = job;
    const inTable = (table: ReadonlyMap<string, ClassShape> | undefined): FindShape | undefined =>
      table && ((name) => table.get(name));
    const old = inTable(description?.classes) ?? (decoding.classes && shapesIn(decoding.classes, oldDeclaration));
    const given = shapesIn(classes, oldDeclaration);
    // With neither classes nor a savepoint of the new job, only what was edited differs.
    const edited: FindShape = (name) => (classes.get(name) ? given(name) : old?.(name));
    const next = complete ? given : isDeclared ? inTable(input.newSavepoint?.description?.classes) : edited;
    shapesOfJobs.set(job, { old, next });
  }
  return shapesOfJobs.get(job)!;
}

const shortType = (text: string): string => text.replace(/[^\s<>,[\]]+/g, shortName);

interface Change {
  readonly code:
    | 'added'
    | 'removed'
    | 'type-changed'
    | 'final-changed'
    | 'constants-changed'
    | 'class-gone'
    | 'misread';
  readonly field?: string;
  readonly message: string;
  /** Stored objects of the class are misread. Otherwise that depends on their values. */
  readonly isHarmful: boolean;
}

const isWidened = (from: string, to: string): boolean =>
  /^(int|java\.lang\.Integer)$/.test(from) && /^(long|java\.lang\.Long)$/.test(to);

function codeChanges(name: string, before: ClassShape, after: ClassShape, methods: readonly string[]): string[] {
  // A source and a class file of one method differ in form, whatever they say.
  const form = (digest: string | undefined): string | undefined => digest?.split(' ')[0];
  return methods
    .filter((method) => {
      const [old, next] = [before.code?.[method], after.code?.[method]];
      if (method === '<init>') return next !== undefined && old !== next;
      return old !== next && (old === undefined || next === undefined || form(old) === form(next));
    })
    .map(
      (method) => `${method === '<init>' ? 'The constructor' : `The method ${method}`} of ${shortName(name)} differs.`,
    );
}

/** How a class differs for bytes that hold its fields without their names. */
function changesOf(name: string, old: FindShape, next: FindShape): Change[] {
  const [before, after, short] = [old(name)!, next(name), shortName(name)];
  if (name === OBJECT) return [];
  if (!after) return [{ code: 'class-gone', message: `The new job does not have ${name}.`, isHarmful: true }];
  const [oldFields, newFields] = [storedFields(name, old), storedFields(name, next)];
  const changes = [...new Set([...oldFields.keys(), ...newFields.keys()])].flatMap((field): Change[] => {
    const [from, to] = [oldFields.get(field), newFields.get(field)];
    if (from === to) return [];
    if (from === undefined || to === undefined) {
      const [code, verb] = from === undefined ? (['added', 'gained'] as const) : (['removed', 'lost'] as const);
      return [{ code, field, message: `${short} ${verb} the field ${field}.`, isHarmful: true }];
    }
    const message = `The field ${field} of ${short} changed from ${shortType(from)} to ${shortType(to)}.`;
    // Values name their own classes, so another declared class may still hold them.
    const isHarmful = [from, to].some((type) => isPrimitiveName(type) || type === 'java.lang.String');
    return [{ code: 'type-changed', field, message, isHarmful: isHarmful && !isWidened(from, to) }];
  });
  const others: [code: Change['code'], message: string | false][] = [
    ['final-changed', before.isFinal !== after.isFinal && `${short} is ${after.isFinal ? 'now' : 'no longer'} final.`],
    [
      'type-changed',
      (before.kind !== after.kind || (after.isAbstract === true && !before.isAbstract)) &&
        `${short} is another kind of class now.`,
    ],
    ['type-changed', before.superclass !== after.superclass && `${short} has another superclass.`],
    [
      'constants-changed',
      before.constants?.some((constant, at) => constant !== after.constants?.[at]) === true &&
        `The constants of ${short} moved or changed.`,
    ],
    ...codeChanges(
      name,
      before,
      after,
      Object.keys({ ...before.code, ...after.code }).filter((one) => one !== 'equals'),
    ).map((message): [Change['code'], string] => ['type-changed', message]),
  ];
  return [...changes, ...others.flatMap(([code, message]) => (message ? [{ code, message, isHarmful: false }] : []))];
}

/** `'wider'` if the new type may hold all that the old one did, as far as their names tell. */
function argumentChange(from: string, to: string, next: FindShape | undefined): 'none' | 'unclear' | 'other' {
  const [before, after] = [namesInType(from), namesInType(to)];
  if (from === to || !to.includes('<')) return 'none';
  if (before.length !== after.length) return 'unclear';
  const differing = before.flatMap((name, at) => (name === after[at] ? [] : [[name, after[at]!] as const]));
  const narrowed = differing.filter(([old, now]) => now !== OBJECT && !next?.(now)?.subclasses?.includes(old));
  const isExact = (name: string): boolean =>
    /^java\.(lang\.(String|Boolean|Character|Byte|Short|Integer|Long|Float|Double)|math\.\w+)$/.test(name) ||
    (next?.(name) !== undefined && name !== OBJECT && !next(name)!.subclasses);
  return narrowed.some((pair) => pair.every(isExact)) ? 'other' : narrowed.length > 0 ? 'unclear' : 'none';
}

const needsData = (path: string, message: string): Issue => ({ code: 'needs-data', severity: 'doubt', path, message });

/** Type arguments are erased, so Flink restores a `List<Integer>` as it is into a `List<Long>`. */
function argumentIssues(before: Part, after: Part, { next }: Shapes): Issue[] {
  const { path } = before;
  const [from, to] = [typesOfPart(before).join(', '), typesOfPart(after).join(', ')];
  const change = argumentChange(from, to, next);
  if (change === 'none') return [];
  const message = `It was a ${shortType(from)} and is a ${shortType(to)} now. Flink restores the stored values as they are`;
  const found = { code: 'kryo-elements-changed', path } as const;
  if (change === 'unclear')
    return [{ ...found, severity: 'doubt', message: `${message}, and they may not be of the new type.` }];
  const exception = 'ClassCastException';
  const whole = `${message}, and code that uses one throws ${exception}.`;
  // A job may never touch a field, but it declares a state in order to use its values.
  return [
    path === ''
      ? { ...found, severity: 'failure', stage: 'use', exception, message: whole }
      : { ...found, severity: 'doubt', message: whole },
  ];
}

function schemalessIssues(part: Part, { old, next }: Shapes, job: TargetJob): Issue[] {
  const { path, snapshot } = part;
  const format = snapshot.schemalessFormat!;
  if (job.loader.changesMajor) {
    const message = `Flink 1 and Flink 2 have different versions of ${format}, whose bytes differ for most types. Only a savepoint shows whether these still read.`;
    return [{ code: 'kryo-version', severity: 'doubt', path, message }];
  }
  if (!old || !next) {
    const remedy = old
      ? "Give the new job's classes as well."
      : 'Describe the old jar, or the savepoint with --old-classes.';
    const message = `A savepoint does not show the fields of a class under ${format}. ${remedy}`;
    return old || job.complete || job.isDeclared ? [{ code: 'classes-needed', severity: 'doubt', path, message }] : [];
  }
  const certain = new Set(classesWithin(typesOfPart(part), old, { subclasses: false }));
  // A serializer of the job's own choice may well cope with a changed field.
  const isByFields = !ruleOf(job.evolutions, snapshot)?.generic?.(snapshot)?.isCustomised;
  return classesWithin(typesOfPart(part), old).flatMap((name) =>
    changesOf(name, old, next).map(({ code, field, message, isHarmful }): Issue => {
      const inner = under(path, field && (name === snapshot.userClass ? field : `${name}.${field}`));
      const { kind, isAbstract, code: methods = {} } = old(name)!;
      const writesItself = Object.keys(methods).some((method) => WRITING_METHODS.includes(method));
      const isSure =
        isHarmful && isByFields && certain.has(name) && !writesItself && !isAbstract && kind !== 'interface';
      if (!isSure)
        return needsData(
          inner,
          `${message} It may be stored by ${format}, and only a savepoint shows whether those bytes still read.`,
        );
      return {
        code: `kryo-${code}`,
        severity: 'failure',
        stage: 'read',
        path: inner,
        message: `${message} ${format} stores its fields without their names, and cannot read them into the new class.`,
      };
    }),
  );
}

/** Where the old class is not known, what its objects in the described savepoint showed takes its place. */
function unknownClassIssues({ path, snapshot }: Part, next: FindShape, seen: JobDescription['seen']): Issue[] {
  const name = snapshot.userClass!;
  const { subclasses, code, isAbstract } = next(name)!;
  const primitives = [...storedFields(name, next)].flatMap(([field, type]) => (isPrimitiveName(type) ? field : []));
  const own = seen && (seen.get(name) ?? { nulls: [], subclasses: [] });
  const risks = [
    ...primitives
      .filter((field) => snapshot.children.some(({ label }) => label === field) && (own?.nulls.includes(field) ?? true))
      .map((field) => `a null in its primitive field ${field}`),
    ...(own?.subclasses ?? subclasses ?? []).map((subclass) => `a ${shortName(subclass)} with other fields`),
    ...(code?.['<init>'] === undefined ? [] : ['values that its constructor refuses']),
    ...(isAbstract ? ['values of that very class, which is abstract'] : []),
  ];
  const message = `The old class ${shortName(name)} is not known, and the state may hold ${risks.join(', or ')}. Check the savepoint itself, or describe it with --old-classes.`;
  return risks.length > 0 ? [{ code: 'classes-needed', severity: 'doubt', path, message }] : [];
}

/** What a class with a schema of its own can still fail on, given certain values. */
function fieldByFieldIssues(part: Part, { old, next }: Shapes, { savepoint, job }: Subject): Issue[] {
  const { path, snapshot } = part;
  const name = snapshot.userClass!;
  const [before, after] = [old?.(name), next?.(name)];
  if (!next && job.isDeclared && old && before) {
    const boxed = [...storedFields(name, old).values()].some((type) => /^java\.lang\.(?!String$)/.test(type));
    const message = `A savepoint does not show whether ${shortName(name)} still takes the nulls and subclasses that it took. Give the new job's classes as well.`;
    return boxed || before.subclasses ? [{ code: 'classes-needed', severity: 'doubt', path, message }] : [];
  }
  if (!next || !after) return [];
  if (!old || !before) return unknownClassIssues(part, next, savepoint.description?.seen);
  const [oldFields, newFields] = [storedFields(name, old), storedFields(name, next)];
  const issues = snapshot.children.flatMap(({ label }) => {
    const [from, to] = [oldFields.get(label), newFields.get(label)];
    if (to === undefined || !isPrimitiveName(to) || from === undefined || isPrimitiveName(from)) return [];
    const message = `${label} is a primitive ${to} now, which fails on a stored null. Only a savepoint shows whether there is one.`;
    return [needsData(under(path, label), message)];
  });
  if (after.isAbstract && !before.isAbstract)
    issues.push(
      needsData(
        path,
        `${shortName(name)} is abstract now. Only a savepoint shows whether values of that very class are stored.`,
      ),
    );
  for (const message of codeChanges(name, before, after, ['<init>']))
    issues.push(needsData(path, `${message} Only a savepoint shows whether it refuses or changes stored values.`));
  const registered = snapshot.subclasses?.filter(
    (one) => !snapshot.unregistered?.some((other) => other.name === one.name),
  );
  const unlisted = (before.subclasses ?? []).filter((subclass) => !registered?.some((one) => one.name === subclass));
  for (const subclass of unlisted) {
    const changes = classesWithin([subclass], old).flatMap((held) => changesOf(held, old, next));
    const left =
      !after.subclasses?.includes(subclass) &&
      next(subclass) &&
      job.complete &&
      `It no longer extends ${shortName(name)}.`;
    const message = changes[0]?.message ?? left;
    if (message)
      issues.push(
        needsData(
          under(path, `(${shortName(subclass)})`),
          `${message} Flink does not migrate a subclass that is not registered, and only a savepoint shows whether a ${shortName(subclass)} is stored.`,
        ),
      );
  }
  return issues;
}

function equalsIssues({ path, snapshot: { userClass: name } }: Part, { old, next }: Shapes): Issue[] {
  const [before, after] = name === undefined ? [] : [old?.(name), next?.(name)];
  return (before?.code?.equals && after ? codeChanges(name!, before, after, ['equals']) : []).map((change) => ({
    code: 'key-code-changed',
    severity: 'doubt',
    path,
    message: `${change} If keys that differed become equal, the heap backend keeps the state of only one of them.`,
  }));
}

export interface ClassChanges {
  readonly issues: readonly Issue[];
  readonly kryo: readonly KryoUse[];
}

/** For one slot of a state, as it is stored and as the new job has it. */
export function classChanges(
  subject: Subject,
  slot: SchemaSlot,
  stored: Snapshot,
  declared: Snapshot,
  evidence: Evidence,
): ClassChanges {
  const { savepoint, job, operator, state } = subject;
  const { oldDeclaration, declaration, plan } = job;
  if (!oldDeclaration) return { issues: [], kryo: [] };
  const shapes = shapesOf(savepoint, job);
  const oldState = declaredById(oldDeclaration)
    .get(operator.id)
    ?.states.find(({ name, kind }) => name === state.name && kind === state.kind);
  const newState = declaration && matchingState(declaration, plan, operator, state);
  const none: FindShape = () => undefined;
  const newParts = partsOfSchema({ [slot]: declared }, newState?.javaType, shapes.next ?? none);
  const [issues, kryo]: [Issue[], KryoUse[]] = [[], []];
  for (const part of partsOfSchema({ [slot]: stored }, oldState?.javaType, shapes.old ?? none)) {
    const { path, snapshot } = part;
    const { className, userClass, schemalessFormat, declaringClasses } = snapshot;
    const next = newParts.find(
      (one) => one.path === path && one.snapshot.className === className && one.snapshot.userClass === userClass,
    );
    if (declaringClasses && !evidence.hasEntries) issues.push(...fieldByFieldIssues(part, shapes, subject));
    if (slot === 'key' && !evidence.hasEntries) issues.push(...equalsIssues(part, shapes));
    if (!schemalessFormat) continue;
    const ofArguments =
      next && shapes.old && (part.declared ?? !evidence.hasEntries) ? argumentIssues(part, next, shapes) : [];
    if (evidence.hasEntries) {
      if (ofArguments.length > 0 && !evidence.isUnused(snapshot)) issues.push(...ofArguments);
      continue;
    }
    const own = [...ofArguments, ...schemalessIssues(part, shapes, job)];
    const decisive = own.find(({ severity }) => severity === 'failure') ?? own[0];
    const outcome = !decisive ? 'reads' : decisive.severity === 'failure' ? 'fails' : 'unknown';
    issues.push(...own);
    if (next)
      kryo.push({
        path,
        className: userClass!,
        outcome,
        reason: decisive?.message ?? 'None of the classes that it may hold has changed.',
      });
  }
  return { issues, kryo };
}
