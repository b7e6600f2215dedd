import { has } from '../compiled-class.ts';
import type { Member } from '../constant-pool.ts';
import { OBJECT } from '../../primitives.ts';
import { classType, packageOf } from '../../type-text.ts';
import { DEAD_END } from '../control-flow.ts';
import type { Evaluator, Model } from '../evaluator.ts';
import { jdkField } from '../jdk.ts';
import { anyOf, derived, referencesIn } from '../joins.ts';
import { ClassName, classOf, erasedName, Lambda, MESSAGE, ModelledFunction, Thrown } from '../objects.ts';
import { type Call, type CallSite, concatenatedParts } from '../runtime.ts';
import {
  boolean,
  BOXES,
  type Instance,
  ITEMS,
  items,
  nativeOf,
  NULL,
  primitive,
  string,
  textOf,
  type Unknown,
  type Value,
  wholeNumber,
} from '../values.ts';
import { collectionCall, escapesWith, factoryCall } from './collections.ts';
import {
  areEqual,
  combinedHash,
  concatenated,
  constantsOf,
  hashOf,
  isTrue,
  NAME,
  ORDINAL,
  outsideHash,
  outsideString,
  stringOf,
  TEXT,
} from './equality.ts';
import { functionCall } from './functions.ts';
import { genericsCall } from './generics.ts';
import { listCall } from './lists.ts';
import { COUNTER, MILLIS, numberCall } from './numbers.ts';
import { resourceCall, UNREAD } from './resources.ts';
import { releaseHeld, streamCall } from './streams.ts';
import { INPUT, textCall } from './text.ts';

/** Their methods change nothing that they are handed, and their results depend on that alone. */
const PURE =
  /^java\.(lang\.(String|Math|StrictMath|Character|Boolean|Byte|Short|Integer|Long|Float|Double|Number|Class|Enum|CharSequence)$|math\.|time\.|text\.|net\.UR|nio\.charset\.|util\.(Objects|UUID|Locale|Base64.*|regex\..*|concurrent\.TimeUnit)$)/;
/** They take note of what they are handed, and do not throw. */
const LOGGING =
  /^(org\.slf4j|org\.apache\.(logging|log4j|commons\.logging)|java\.util\.logging|ch\.qos\.logback|com\.codahale\.metrics|io\.(micrometer|prometheus|opentelemetry))\.|^java\.io\.PrintStream$/;
/** They only read what they are handed. */
const READERS =
  /^(java\.sql|org\.apache\.(kafka|avro)|com\.google\.(gson|protobuf)|com\.typesafe\.config|io\.confluent\.kafka)\.|\.fasterxml\.jackson\./;
const READING_METHOD = /^(get|getOrDefault|contains\w*|equals|compareTo|indexOf|toString|deepToString)$/;
const NOT_NULL = /^(requireNonNull|checkNotNull|notNull)$/;
const CHECKS = /^(java\.util\.Objects|.*\.Preconditions|org\.apache\.commons\.lang3?\.Validate)$/;

/** Widely used libraries, whose code is long and declares nothing. */
export function isLibrary(className: string): boolean {
  return (
    LOGGING.test(className) ||
    READERS.test(className) ||
    /^(javax|jakarta|jdk|sun|com\.sun|scala|picocli|okhttp3|okio|redis\.clients|io\.(netty|grpc|lettuce)|software\.amazon|com\.(amazonaws|beust|esotericsoftware|twitter\.chill|zaxxer|github\.benmanes|google\.(common|inject|cloud|api))|org\.(yaml|json|joda|springframework|kohsuke|postgresql|apache\.(http|hc|hadoop|commons\.(cli|io|codec|configuration2?))))\./.test(
      className,
    )
  );
}

/** The part of the JDK that programs use to put themselves together. */
export class Platform implements Model {
  constructor(private readonly evaluator: Evaluator) {}

  invoke(call: Call): Value | undefined {
    const { evaluator } = this;
    const { owner, name, target, args } = call;
    const modelled =
      this.ofObject(call) ??
      textCall(evaluator, call) ??
      numberCall(evaluator, call) ??
      resourceCall(evaluator, call) ??
      functionCall(evaluator, call) ??
      streamCall(evaluator, call) ??
      (target ? collectionCall(evaluator, call) : factoryCall(evaluator, call)) ??
      listCall(evaluator, call) ??
      (CHECKS.test(owner) ? this.check(call) : undefined) ??
      genericsCall(evaluator, call) ??
      this.ofClass(call) ??
      this.ofSystem(call);
    if (modelled) return modelled;
    if (LOGGING.test(owner) || name === 'printStackTrace') return evaluator.resultOf(call);
    const isReading = owner.startsWith('java.') && READING_METHOD.test(name) && referencesIn(target).length === 0;
    const isHarmless = PURE.test(owner) || isReading || (READERS.test(owner) && !/pdat/.test(name));
    // Even these call a function that they are handed, and append to a builder.
    const isActedOn = ({ native, slots }: Instance): boolean =>
      native instanceof Lambda || native instanceof ModelledFunction || slots.has(TEXT);
    if (
      !isHarmless ||
      (/^(getChars|getBytes|toChars)$/.test(name) && args.length > 1) ||
      args.flatMap(referencesIn).some(isActedOn)
    )
      return undefined;
    const result = evaluator.resultOf(call, PURE.test(owner));
    evaluator.mayThrow(result);
    if (name === '<init>') return target?.kind === 'object' && target.className !== owner ? NULL : result;
    // Such as `Objects.requireNonNullElse`, or a map's default.
    const mayBeArgument = erasedName(call.returns) === OBJECT && owner.startsWith('java.');
    return mayBeArgument ? { ...anyOf([...args, undefined], result), expression: result.expression } : result;
  }

  private equals(left: Value, right: Value): Value {
    const answer = areEqual(this.evaluator, left, right);
    return answer === undefined ? derived('equals', [left, right]) : boolean(answer);
  }

  /** What every object, enum constant and exception has. */
  private ofObject(call: Call): Value | undefined {
    const { evaluator } = this;
    const { owner, name, descriptor, target, args } = call;
    if (!target) return undefined;
    const [first = NULL] = args;
    const object = target.kind === 'object' ? target : undefined;
    if (name === '<init>' && object) {
      if (owner === 'java.lang.Enum') object.slots.set(NAME, first).set(ORDINAL, args[1]);
      if (/^java\.lang\.(Object|Record|Enum|Number)$/.test(owner)) return NULL;
      if (!/(Exception|Error|Throwable)$/.test(owner)) return undefined;
      const slots: [string, Value][] = [[MESSAGE, first]];
      object.slots.set(MESSAGE, first);
      if (object.className !== owner) return NULL;
      return evaluator.heap.make(owner, { native: new Thrown(evaluator.line) }, slots);
    }
    switch (name + descriptor) {
      case 'getClass()Ljava/lang/Class;':
        return classOf(target) && !object?.isOpaque && !(object?.native instanceof Lambda)
          ? evaluator.classObject(classOf(target)!)
          : evaluator.resultOf(call);
      case 'hashCode()I':
        return object ? outsideHash(evaluator, object, owner) : hashOf(evaluator, target);
      case 'toString()Ljava/lang/String;':
        return object ? outsideString(evaluator, object) : stringOf(evaluator, target);
      case 'equals(Ljava/lang/Object;)Z':
        // From an `equals` that calls its superclass's.
        if (object && evaluator.classes.method(object.className, name, descriptor).found)
          return evaluator.resultOf(call);
        return this.equals(target, first);
      case 'name()Ljava/lang/String;':
        return object?.slots.get(NAME);
      case 'compareTo(Ljava/lang/Enum;)I': {
        const [own, other] = [target, first].map((each) =>
          wholeNumber(each.kind === 'object' ? each.slots.get(ORDINAL) : undefined),
        );
        return own === undefined || other === undefined ? undefined : primitive('int', own - other);
      }
      case 'ordinal()I':
        return object?.slots.get(ORDINAL);
      case 'clone()Ljava/lang/Object;':
        return object && owner.startsWith('[')
          ? evaluator.heap.make(owner, { native: object.native }, [[ITEMS, evaluator.contentsOf(object)]])
          : undefined;
      default:
        return object?.slots.has(MESSAGE) ? evaluator.resultOf(call) : undefined;
    }
  }

  /** `Objects`, and the checks of arguments that libraries have. */
  private check(call: Call): Value | undefined {
    const { evaluator } = this;
    const { name, args } = call;
    const [first = NULL, second = NULL] = args;
    if (NOT_NULL.test(name)) return (evaluator.refuseNull(first), first);
    switch (name) {
      case 'checkArgument':
      case 'checkState':
      case 'isTrue':
        if (isTrue(first) === false)
          evaluator.raise(
            `java.lang.Illegal${name === 'checkState' ? 'State' : 'Argument'}Exception`,
            textOf(second) ?? `${name}(…) fails`,
          );
        return NULL;
      case 'requireNonNullElse':
        return first.kind === 'unknown' ? undefined : first.kind === 'null' ? second : first;
      case 'requireNonNullElseGet':
        return first.kind === 'unknown'
          ? undefined
          : first.kind === 'null'
            ? evaluator.apply(second, [], 'get')
            : first;
      case 'isNull':
      case 'nonNull':
        return first.kind === 'unknown' ? undefined : boolean((first.kind === 'null') === (name === 'isNull'));
      case 'equals':
        return this.equals(first, second);
      case 'hashCode':
        return hashOf(evaluator, first);
      case 'toString':
        if (args.length === 2 && first.kind === 'unknown') return undefined;
        return args.length === 2 && first.kind === 'null' ? second : stringOf(evaluator, first);
      default:
        return undefined;
    }
  }

  private ofClass(call: Call): Value | undefined {
    const { evaluator } = this;
    const { owner, name, target, args } = call;
    const [first, second] = args;
    if (owner === 'java.lang.Enum' && name === 'valueOf') {
      const className = nativeOf(first, ClassName)?.name;
      const [constants, wanted] = [constantsOf(evaluator, first), textOf(second)];
      if (!constants || wanted === undefined) return undefined;
      const at = evaluator.classes.find(className!)!.model.constants!.indexOf(wanted);
      return (
        constants[at] ?? evaluator.raise('java.lang.IllegalArgumentException', `${className} has no constant ${wanted}`)
      );
    }
    if (owner === 'java.lang.Class' && name === 'forName' && evaluator.classes.find(textOf(first) ?? 'java.'))
      return evaluator.classObject(textOf(first)!);
    if (owner === 'java.lang.reflect.Method' && name === 'invoke') evaluator.skippedCall ??= evaluator.resultOf(call);
    const className = nativeOf(target, ClassName)?.name;
    if (className === undefined) return undefined;
    const hasNoArguments = !first || evaluator.itemsOf(first)?.length === 0;
    switch (name) {
      case 'getName':
        return string(className);
      case 'getSimpleName':
        return /^\[|\$(\d|$)/.test(className) ? undefined : string(className.replace(/.*[.$]/, ''));
      case 'getCanonicalName':
        return /^\[|\$(\d|$)/.test(className) ? undefined : string(className.replaceAll('$', '.'));
      case 'getPackageName':
        return string(packageOf(className));
      case 'desiredAssertionStatus':
        return boolean(false);
      case 'getEnumConstants': {
        const constants = constantsOf(evaluator, target);
        return constants && evaluator.arrayOf(classType(className), items(constants));
      }
      case 'cast':
        return first;
      case 'isInstance':
        return evaluator.instanceOf(first!, className);
      case 'getConstructor':
      case 'getDeclaredConstructor':
        return hasNoArguments
          ? evaluator.heap.make('java.lang.reflect.Constructor', { native: new ClassName(className) })
          : undefined;
      case 'newInstance':
        return hasNoArguments ? evaluator.instantiate(className) : undefined;
      default:
        return undefined;
    }
  }

  private ofSystem(call: Call): Value | undefined {
    const { evaluator } = this;
    const { owner, name, args } = call;
    const [first] = args;
    switch (`${owner}.${name}`) {
      case 'java.lang.System.exit':
        throw DEAD_END;
      case 'java.lang.System.getenv':
      case 'java.lang.System.getProperty': {
        const [one, all] =
          name === 'getenv'
            ? ['environment variable', 'the environment']
            : ['system property', 'the system properties'];
        return evaluator.ambient(`it reads ${textOf(first) === undefined ? all : `the ${one} ${textOf(first)}`}`);
      }
      case 'java.lang.System.currentTimeMillis':
      case 'java.lang.System.nanoTime':
        return evaluator.unknown('it reads the clock');
      case 'java.util.Objects.hash':
      case 'java.util.Arrays.hashCode':
      case 'java.util.Arrays.deepHashCode': {
        if (first!.kind === 'null') return primitive('int', 0);
        const values = evaluator.itemsOf(first);
        return values ? combinedHash(evaluator, values, 1) : evaluator.resultOf(call, true);
      }
      default:
        return undefined;
    }
  }

  staticField({ owner, name, descriptor }: Member): Value | undefined {
    const { evaluator } = this;
    const boxed = BOXES.get(owner);
    if (boxed && name === 'TYPE') return evaluator.classObject(boxed);
    if (owner === 'java.time.Duration' && name === 'ZERO')
      return evaluator.heap.make(owner, { isOpaque: true }, [[MILLIS, primitive('long', 0n)]]);
    const known = jdkField(owner, name);
    if (known?.kind === 'primitive') return { ...known, boxed: descriptor.startsWith('L') };
    const isNamed =
      (known?.kind === 'named' && !owner.includes('.Big')) || owner === 'java.nio.charset.StandardCharsets';
    return isNamed ? evaluator.constant(`${owner}.${name}`, owner, undefined, [[NAME, string(name)]]) : undefined;
  }

  callSite(site: CallSite): Value | undefined {
    const { evaluator } = this;
    const { bootstrap, name, pool, constants, args } = site;
    const parts = concatenatedParts(site);
    if (parts) return concatenated(evaluator, parts);
    if (bootstrap !== 'bootstrap') return undefined;
    // The methods that the JDK's ObjectMethods gives a record.
    const componentsOf = (record: Value): Value[] =>
      constants.slice(2).map((getter) => evaluator.getField(pool.handle(getter), record));
    const [own, other] = args as [Value, Value];
    if (name === 'hashCode') return combinedHash(evaluator, componentsOf(own), 0);
    if (name !== 'equals' || own.kind !== 'object' || other.kind !== 'object')
      return evaluator.unknown(`${name}() of a record is not followed`);
    if (own.className !== other.className) return boolean(false);
    const theirs = componentsOf(other);
    const answers = componentsOf(own).map((value, at) => this.equals(value, theirs[at]!));
    return answers.find((answer) => isTrue(answer) !== true) ?? boolean(true);
  }

  escaped(object: Instance, cause: Unknown): boolean {
    const { evaluator } = this;
    const release = (value: Value | undefined): void => evaluator.escape([value], cause);
    release(escapesWith(object));
    releaseHeld(evaluator, object, release);
    for (const key of [TEXT, UNREAD, COUNTER, INPUT])
      if (object.slots.has(key)) evaluator.heap.set(object, key, anyOf([object.slots.get(key), undefined], cause));
    release(object.slots.get(COUNTER));
    // A constant is shared by all code, and is not changed by any that is sound.
    return (
      object.slots.has(ORDINAL) &&
      evaluator.classes.allFields(object.className).every(({ raw }) => has(raw.flags, 'final'))
    );
  }
}
