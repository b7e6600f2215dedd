import { classType } from '../../type-text.ts';
import { convert } from '../arithmetic.ts';
import type { Evaluator } from '../evaluator.ts';
import type { Call } from '../runtime.ts';
import { boolean, type Instance, int, NULL, primitive, string, textOf, type Value, wholeNumber } from '../values.ts';
import { elementsOf } from './collections.ts';
import { concatenated, stringOf, TEXT } from './equality.ts';

export const STRING_TYPE = classType('java.lang.String');

/** The slots of a `StringJoiner`: its separator, what comes before the next part, and what ends it. */
const [SEPARATOR, NEXT, SUFFIX] = ['separator', 'next', 'suffix'];
/** The slots of a `Pattern` and a `Matcher`. */
const SOURCE = 'source';
export const INPUT = 'input';

const ASCII = /^[ -~\s]*$/;
// Without repeated groups and with few quantifiers, a pattern means the same here as in Java, and cannot take long.
const PLAIN_PATTERN =
  /^(?:[\w\s,;:=/|.^$*+?@#-]|\((?!\?)|\)(?![*+?])|\\[\\.|,;:$*+?sSdDwW/-]|\[\^?(?:[\w\s,;:=/|.$*+?@#-]|\\[\\.sdw-])+\])*$/;

function patternOf(source: string | undefined, text: string): string | undefined {
  const isQuick = source && source.length < 100 && text.length < 1000 && source.split(/[*+?]/).length <= 3;
  // Alternatives in one group after another would multiply.
  if (source?.includes('(') && source.includes('|')) return undefined;
  const isValid = isQuick && PLAIN_PATTERN.test(source) && !/(^|[|^$*+?])[*+?]/.test(source) && ASCII.test(text);
  try {
    return isValid ? new RegExp(source).source : undefined;
  } catch {
    return undefined;
  }
}

function split(text: string, source: string | undefined, limit: number): string[] | undefined {
  const pattern = patternOf(source, text);
  if (pattern === undefined || new RegExp(pattern).test('')) return undefined;
  const parts: string[] = [];
  let from = 0;
  for (const match of text.matchAll(new RegExp(pattern, 'g'))) {
    if (parts.length === limit - 1) break;
    parts.push(text.slice(from, match.index));
    from = match.index + match[0].length;
  }
  parts.push(text.slice(from));
  while (limit === 0 && text !== '' && parts.at(-1) === '') parts.pop();
  return parts;
}

export function format(evaluator: Evaluator, template: Value | undefined, given: Value | undefined): Value | undefined {
  const [text, values] = [textOf(template), evaluator.itemsOf(given)];
  if (text === undefined || !values) return undefined;
  let next = 0;
  const parts = (text.match(/%[^a-zA-Z%]*.?|[^%]+/gs) ?? []).map((part): Value | undefined => {
    if (!part.startsWith('%') || part === '%%') return string(part === '%%' ? '%' : part);
    if (part === '%n') return string('\n');
    const [, place, width, kind] = /^%(?:(\d+)\$)?(?:0(\d\d?))?([sd])$/.exec(part) ?? [];
    const value = kind ? values[place ? Number(place) - 1 : next++] : undefined;
    if (!width || !value) return value;
    const isPadded = value.kind === 'primitive' && value.value >= 0 && !evaluator.orderDoubt;
    return isPadded ? string(String(value.value).padStart(Number(width), '0')) : undefined;
  });
  return parts.includes(undefined) ? undefined : concatenated(evaluator, parts as Value[]);
}

export function joined(evaluator: Evaluator, separator: Value, parts: readonly Value[] | undefined): Value | undefined {
  return parts && concatenated(evaluator, parts.flatMap((part) => [separator, part]).slice(1));
}

function staticString(evaluator: Evaluator, { name, args, parameters }: Call): Value | undefined {
  const [first, second] = args;
  if (name === 'valueOf' && args.length === 1 && parameters[0]!.kind !== 'array') return stringOf(evaluator, first!);
  if (name === 'format') return format(evaluator, args.at(-2), args.at(-1));
  return name === 'join' ? joined(evaluator, first!, elementsOf(evaluator, second)) : undefined;
}

function ofString(evaluator: Evaluator, text: string, { name, args, target }: Call): Value | undefined {
  const [first, second] = args;
  const [at, end] = args.map(wholeNumber);
  const [other, replacement] = args.map((arg) =>
    arg.kind === 'primitive' ? String.fromCharCode(Number(arg.value)) : textOf(arg),
  );
  const only = args.length === 1 ? other : undefined;
  const built = (result: string): Value => (evaluator.spendText(result.length), string(result));
  evaluator.spend(text.length >> 6);
  switch (name) {
    case 'toString':
    case 'intern':
      return target;
    case 'length':
      return int(text.length);
    case 'isEmpty':
      return boolean(text === '');
    case 'isBlank':
      return ASCII.test(text) ? boolean(text.trim() === '') : undefined;
    case 'trim':
    case 'strip':
      return ASCII.test(text) && !/[^ -~\t\r\n]/.test(text) ? built(text.trim()) : undefined;
    case 'stripLeading':
    case 'stripTrailing':
      return /[^ -~\t\r\n]/.test(text) ? undefined : built(name === 'stripLeading' ? text.trimStart() : text.trimEnd());
    case 'toLowerCase':
    case 'toUpperCase':
      return ASCII.test(text) ? built(text[name]()) : undefined;
    case 'equalsIgnoreCase':
      if (first?.kind === 'null') return boolean(false);
      return only !== undefined && ASCII.test(text + only)
        ? boolean(text.toLowerCase() === only.toLowerCase())
        : undefined;
    case 'repeat':
      if (at === undefined || at < 0) return undefined;
      evaluator.spendText(text.length * at);
      return string(text.repeat(at));
    case 'toCharArray': {
      const chars = Array.from({ length: text.length }, (_, place) => primitive('char', text.charCodeAt(place)));
      return evaluator.arrayOf({ kind: 'primitive', name: 'char' }, evaluator.held(chars));
    }
    case 'concat':
      return concatenated(evaluator, [target!, first!]);
    case 'formatted':
      return format(evaluator, target, first);
    case 'contains':
      return only === undefined ? undefined : boolean(text.includes(only));
    case 'startsWith':
    case 'endsWith':
      return only === undefined ? undefined : boolean(text[name](only));
    case 'indexOf':
    case 'lastIndexOf':
      return other === undefined || (second && end === undefined) ? undefined : int(text[name](other, end));
    case 'charAt':
      return at !== undefined && at >= 0 && at < text.length ? primitive('char', text.charCodeAt(at)) : undefined;
    case 'substring': {
      const to = second ? end : text.length;
      return at !== undefined && to !== undefined && at >= 0 && at <= to && to <= text.length
        ? built(text.slice(at, to))
        : undefined;
    }
    case 'replace':
      if (!other || replacement === undefined) return undefined;
      evaluator.spendText(text.length * replacement.length);
      return built(text.split(other).join(replacement));
    case 'replaceAll':
    case 'replaceFirst': {
      const pattern = patternOf(other, text);
      if (pattern === undefined || replacement === undefined || replacement.length > 1000) return undefined;
      const groups = new RegExp(`${pattern}|`).exec('')!.length - 1;
      const literal = replacement.replace(/\$([1-9])(?!\d)/g, (all, group) => (Number(group) <= groups ? '' : all));
      if (/[$\\]/.test(literal)) return undefined;
      return built(text.replace(new RegExp(pattern, name === 'replaceAll' ? 'g' : ''), replacement));
    }
    case 'matches': {
      const pattern = patternOf(other, text);
      return pattern === undefined ? undefined : boolean(new RegExp(`^(?:${pattern})$`).test(text));
    }
    case 'split': {
      const parts = second && end === undefined ? undefined : split(text, other, end ?? 0);
      return parts && evaluator.arrayOf(STRING_TYPE, evaluator.held(parts.map(built)));
    }
    default:
      return undefined;
  }
}

function ofBuilder(evaluator: Evaluator, call: Call): Value | undefined {
  const { name, target, args, parameters } = call;
  if (target?.kind !== 'object') return undefined;
  const [first] = args;
  const held = target.slots.get(TEXT) ?? string('');
  const set = (text: Value): void => evaluator.heap.set(target, TEXT, evaluator.orderDoubt ?? text);
  if (name === '<init>') {
    target.slots.set(TEXT, first && parameters[0]!.kind === 'class' ? stringOf(evaluator, first) : held);
    return NULL;
  }
  if (name === 'length') return held.kind === 'string' ? int(held.text.length) : evaluator.resultOf(call);
  const isPlain = name === 'append' && args.length === 1 && parameters[0]!.kind !== 'array';
  set(isPlain ? concatenated(evaluator, [held, first!]) : evaluator.resultOf(call));
  return call.returns.kind === 'class' && call.returns.name === call.owner ? target : evaluator.resultOf(call);
}

function ofJoiner(evaluator: Evaluator, { name, target, args }: Call): Value | undefined {
  const [first, prefix = string(''), suffix = string('')] = args;
  if (target?.kind !== 'object' || !first) return undefined;
  if (name === '<init>') {
    target.slots.set(SEPARATOR, first).set(NEXT, string('')).set(SUFFIX, suffix);
    return (target.slots.set(TEXT, concatenated(evaluator, [prefix, suffix])), NULL);
  }
  if (name !== 'add') return undefined;
  const [text, next, separator, end] = [TEXT, NEXT, SEPARATOR, SUFFIX].map((key) => target.slots.get(key) ?? NULL);
  const open =
    text!.kind === 'string' && end!.kind === 'string'
      ? string(text!.text.slice(0, text!.text.length - end!.text.length))
      : text!;
  evaluator.heap.set(target, TEXT, evaluator.orderDoubt ?? concatenated(evaluator, [open, next!, first, end!]));
  evaluator.heap.set(target, NEXT, separator);
  return target;
}

/** A `Pattern` without flags, as far as the methods of `String` do the same. */
function ofPattern(evaluator: Evaluator, call: Call): Value | undefined {
  const { owner, name, target, args } = call;
  const [first, second] = args;
  const as = (method: string, text: Value | undefined, given: Value[]): Value | undefined =>
    text?.kind === 'string' ? ofString(evaluator, text.text, { ...call, name: method, args: given }) : undefined;
  if (name === 'compile') return second ? undefined : evaluator.heap.make(owner, {}, [[SOURCE, first!]]);
  if (name === 'matches' && !target) return as(name, second, [first!]);
  const [source, input] = [SOURCE, INPUT].map((key) => (target?.kind === 'object' ? target.slots.get(key) : undefined));
  if (!source) return undefined;
  if (name === 'split') return as(name, first, [source, ...args.slice(1)]);
  if (name === 'matcher')
    return evaluator.heap.make('java.util.regex.Matcher', {}, [
      [SOURCE, source],
      [INPUT, first!],
    ]);
  if (/^(matches|replaceAll|replaceFirst)$/.test(name)) return as(name, input, [source, ...args]);
  // Any other call may give it another input or region.
  if (input) evaluator.heap.set(target as Instance, INPUT, evaluator.resultOf(call));
  return undefined;
}

/** Only strings are filled in, since numbers are written as the locale has them. */
function messageOf(evaluator: Evaluator, [template, given]: readonly Value[]): Value | undefined {
  const values = evaluator.itemsOf(given) ?? [];
  const parts = textOf(template)
    ?.split(/\{(\d)\}/)
    .map((part, at) => (at % 2 ? textOf(values[Number(part)]) : /['{}]/.test(part) ? undefined : part));
  return parts?.every((part) => part !== undefined) ? concatenated(evaluator, parts.map(string)) : undefined;
}

/** The tests that libraries have for a missing text. */
function emptiness(name: string, value: Value): Value | undefined {
  const [, not, test] = /^is(Not)?(?:NullOr)?(Empty|Blank|WhitespaceOnly)$/.exec(name) ?? [];
  const text = value.kind === 'null' ? '' : textOf(value);
  if (!test || text === undefined || !ASCII.test(text)) return undefined;
  return boolean(((test === 'Empty' ? text : text.trim()) === '') === !not);
}

/** `String`, its builders and its helpers. */
export function textCall(evaluator: Evaluator, call: Call): Value | undefined {
  const { owner, name, target, args } = call;
  if (owner === 'java.lang.StringBuilder' || owner === 'java.lang.StringBuffer') return ofBuilder(evaluator, call);
  if (/\.(StringUtils|Strings)$/.test(owner) && args.length === 1) return emptiness(name, args[0]!);
  if (owner === 'java.util.StringJoiner') return ofJoiner(evaluator, call);
  if (/^java\.util\.regex\.(Pattern|Matcher)$/.test(owner)) return ofPattern(evaluator, call);
  if (owner === 'java.text.MessageFormat' && name === 'format' && !target) return messageOf(evaluator, args);
  if (owner !== 'java.lang.String') return undefined;
  if (name === '<init>') return args.length === 1 && args[0]!.kind === 'string' ? args[0] : undefined;
  if (!target) return staticString(evaluator, call);
  return target.kind === 'string' ? ofString(evaluator, target.text, call) : undefined;
}

/** Mirrors `Integer.parseInt` and its kin, for plain digits. */
export function parsed(value: Value, type: Parameters<typeof convert>[1]): Value | undefined {
  if (type === 'boolean' && value.kind === 'null') return boolean(false);
  const text = textOf(value);
  if (text === undefined) return undefined;
  if (type === 'boolean') return boolean(text.toLowerCase() === 'true');
  if (type === 'double') return /^[+-]?\d{1,30}(\.\d{1,30})?$/.test(text) ? primitive(type, Number(text)) : undefined;
  if (type === 'float' || type === 'char' || !/^[+-]?\d{1,30}$/.test(text)) return undefined;
  const result = convert({ value: BigInt(text) }, type);
  return BigInt(result.value) === BigInt(text) ? result : undefined;
}
