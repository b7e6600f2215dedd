import { Evaluator } from '../../java/evaluation/evaluator.ts';
import type { Version } from '../../java/evaluation/heap.ts';
import { ClassName } from '../../java/evaluation/objects.ts';
import { collection, insert, MAP } from '../../java/evaluation/platform/collections.ts';
import { isLibrary } from '../../java/evaluation/platform/platform.ts';
import { type Instance, items, nativeOf, NULL, string, type Value } from '../../java/evaluation/values.ts';
import { definitionsOf } from '../../java/library.ts';
import type { ClassLibrary } from '../../java/model.ts';
import { packageOf, shortName } from '../../java/type-text.ts';
import type { CodeLocation, Gap, JobFailure, JobLaunch } from '../../model/job-declaration.ts';
import { gapOf, isFlinkClass, simpleName } from './flink-objects.ts';
import type { StateCollector } from './state-collector.ts';
import type { Transformation } from './transformation.ts';
import { customSnapshot } from './types/custom-snapshot.ts';
import { Extraction, type FlinkVersion } from './types/extraction.ts';
import { areSame, fixedType, isTooLarge, type TypeInformation, unknownType } from './types/type-information.ts';

/** What a `TypeInformation`, a `TypeSerializer`, a `TypeHint` or an `OutputTag` stands for. */
export class TypeObject {
  constructor(readonly type: TypeInformation) {}
}

/** The slot of an object that holds a type, where its own class may be the job's. */
export const TYPE = 'type';

const TYPE_INFORMATION = 'org.apache.flink.api.common.typeinfo.TypeInformation';

/** The first parts of a class's package, which mostly tell whose it is. */
const rootOf = (className: string, parts: number): string => packageOf(className).split('.').slice(0, parts).join('.');

export function evaluatorFor(library: ClassLibrary, ownClass: string): Evaluator {
  const [vendor, project] = [rootOf(ownClass, 2), rootOf(ownClass, 3)];
  const isFollowed = (name: string): boolean =>
    !isFlinkClass(name) && (!isLibrary(name) || rootOf(name, 3) === project);
  return new Evaluator(definitionsOf(library), { isFollowed, isOwn: (name) => rootOf(name, 2) === vendor });
}

/** What the parts of the model of Flink share while one job is read. */
export class Reading {
  readonly evaluator: Evaluator;
  readonly extraction: Extraction;
  /** The `TypeInfoFactory` that the settings name for a class. As in Flink, this holds for the whole JVM. */
  readonly factories = new Map<string, string>();
  /** Why the factories that are registered are not known. */
  factoryDoubt: Gap | undefined;
  /** Set if `main()` registers a factory itself, which holds only in its own JVM. */
  staticFactory: Gap | undefined;
  /** Those of all paths, in the order in which they were made. */
  readonly transformations: Transformation[] = [];
  /** The unions that stand for any one of their inputs, and why it is not known which. */
  readonly choices = new Map<Transformation, Gap>();
  /** The uids that one path may give twice. */
  readonly repeatedUids = new Set<string>();
  /** Each call of `execute`. */
  readonly executions: { readonly environment: Value; readonly version: Version }[] = [];
  /** Why the job may have more operators. */
  readonly gaps: Gap[] = [];
  /** What Flink throws on any path, by the exception's object. */
  readonly failures = new Map<Value, JobFailure>();
  /** Set once any path has ended by making a local environment. */
  localEnvironment: Gap | undefined;
  /** Why operators may be added in another order. */
  orderDoubt: Gap | undefined;
  /** Why the job may be without some of its operators. */
  presenceDoubt: Gap | undefined;
  /** The operator that is being opened. Without one, `main()` is being followed. */
  operator: StateCollector | undefined;
  /** Where the sink was added that is being expanded. */
  expanding: CodeLocation | undefined;
  private openFactories = 0;

  constructor(
    library: ClassLibrary,
    ownClass: string,
    readonly launch: JobLaunch,
    readonly flink: FlinkVersion,
  ) {
    this.evaluator = evaluatorFor(library, ownClass);
    const run = (
      factory: string,
      className: string,
      parameters: ReadonlyMap<string, TypeInformation>,
    ): TypeInformation => this.runFactory(factory, className, parameters);
    this.extraction = new Extraction(library, flink, { registered: this.factories, run });
  }

  get at(): CodeLocation | undefined {
    return this.evaluator.line ?? this.expanding;
  }

  /** A gap here, which a run of the job would close. */
  gap(reason: string): Gap {
    return { reason, at: this.at, needs: 'flink-lib' };
  }

  addGap(gap: Gap): void {
    const gaps = this.operator?.gaps ?? this.gaps;
    if (!gaps.some(({ reason }) => reason === gap.reason)) gaps.push(gap);
  }

  /** The simple names of the object's supertypes that are Flink's, as far as they are known. */
  flinkSupertypes(value: Value | undefined): Set<string> {
    const names = value?.kind === 'object' ? [...this.evaluator.classes.ancestry(value.className).names] : [];
    return new Set(names.filter(isFlinkClass).map(simpleName));
  }

  /** The simple name of the nearest class of the object that is not followed. */
  baseOf(value: Value | undefined): string {
    return value?.kind === 'object' ? simpleName(this.evaluator.classes.outside(value.className)) : '';
  }

  typeValue(type: TypeInformation): Instance {
    const bounded = isTooLarge(type) ? unknownType(this.gap('a type has too many parts')) : type;
    return this.evaluator.heap.make(TYPE_INFORMATION, { native: new TypeObject(bounded), isOpaque: true });
  }

  /** Adds where it was needed to a type that could not be worked out. */
  located(type: TypeInformation): TypeInformation {
    if (this.factoryDoubt && type.kind !== 'fixed' && type.kind !== 'missing') return unknownType(this.factoryDoubt);
    return type.kind === 'unknown' && !type.gap.at ? unknownType({ ...type.gap, at: this.at }) : type;
  }

  /** The type that a class, type information, a serializer or a hint gives. */
  typeOf(value: Value | undefined): TypeInformation {
    const className = nativeOf(value, ClassName)?.name;
    if (className !== undefined) return this.located(this.extraction.ofClass(className));
    const type = nativeOf(value?.kind === 'object' ? (value.slots.get(TYPE) ?? value) : value, TypeObject)?.type;
    if (type) return type;
    // Each path may have made its own object for the same type.
    const [first, ...others] =
      value?.kind === 'unknown' && value.isClosed ? (value.options ?? []).map((each) => this.typeOf(each)) : [];
    if (first && others.every((other) => areSame(first, other))) return first;
    if (value?.kind !== 'object') return this.located(unknownType(gapOf('the type', value)));
    const snapshot = customSnapshot(this.evaluator, value);
    return snapshot
      ? fixedType('', snapshot)
      : unknownType(this.gap(`what the ${shortName(value.className)} writes is not followed`));
  }

  private runFactory(
    factory: string,
    className: string,
    parameters: ReadonlyMap<string, TypeInformation>,
  ): TypeInformation {
    const { evaluator } = this;
    if (this.openFactories > 16)
      return unknownType(this.gap(`the factory ${shortName(factory)} asks for its own type`));
    const given = collection(evaluator, MAP, items([]), 'hash');
    for (const [name, type] of parameters)
      insert(evaluator, given, items([string(name), type.kind === 'missing' ? NULL : this.typeValue(type)]));
    this.openFactories++;
    try {
      const instance = evaluator.instantiate(factory);
      const made =
        instance && evaluator.callMethod(instance, 'createTypeInfo', [evaluator.classObject(className), given]);
      return made
        ? this.typeOf(made)
        : unknownType({ ...this.gap(`the factory ${factory} is not followed`), needs: 'classes' });
    } finally {
      this.openFactories--;
    }
  }
}
