import { fromCharCodes } from '../../../io/text.ts';
import { packageOf } from '../../type-text.ts';
import type { Evaluator } from '../evaluator.ts';
import { causeOf, firstUnknown } from '../joins.ts';
import { ClassName } from '../objects.ts';
import type { Call } from '../runtime.ts';
import { type Instance, items, ITEMS, nativeOf, NULL, string, textOf, TRUE, type Value } from '../values.ts';
import { insert } from './collections.ts';
import { NAME } from './equality.ts';
import { linesOf } from './streams.ts';

// Files inside the jar, and the properties in them.

/** A stream, a reader or all their bytes. It is `UNREAD` until code that is not followed is handed it. */
class Resource {
  constructor(
    readonly bytes: Uint8Array,
    readonly isReader = false,
  ) {}
}

export const UNREAD = 'unread';

const isUnread = (value: Value | undefined): boolean => value?.kind === 'object' && value.slots.get(UNREAD) === TRUE;

const ESCAPES: Readonly<Record<string, string>> = { t: '\t', n: '\n', r: '\r', f: '\f' };

function unescaped(text: string): string {
  return text.replace(/\\(u[\da-fA-F]{4}|.)/gs, (_, code: string) =>
    code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
  );
}

/** Mirrors `Properties.load`. */
export function parseProperties(text: string): [key: string, value: string][] {
  const lines: string[] = [];
  let continues = false;
  for (const written of text.split(/\r\n|\r|\n/)) {
    const line = written.replace(/^[ \t\f]+/, '');
    if (!continues && /^([#!]|$)/.test(line)) continue;
    const start = continues ? lines.pop()! : '';
    continues = line.replaceAll('\\\\', '').endsWith('\\');
    lines.push(start + (continues ? line.slice(0, -1) : line));
  }
  return lines.map((line) => {
    let end = 0;
    while (end < line.length && !'=: \t\f'.includes(line[end]!)) end += line[end] === '\\' ? 2 : 1;
    return [unescaped(line.slice(0, end)), unescaped(line.slice(end).replace(/^[ \t\f]*[=:]?[ \t\f]*/, ''))];
  });
}

function textIn(evaluator: Evaluator, { bytes, isReader }: Resource): string {
  evaluator.spendText(bytes.length);
  return isReader ? new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes) : fromCharCodes(bytes);
}

/** Text in ASCII reads the same in whichever character set is meant. */
const isReadable = ({ bytes }: Resource, charset: Value | undefined): boolean =>
  (charset?.kind === 'object' && textOf(charset.slots.get(NAME)) === 'UTF_8') || bytes.every((byte) => byte < 128);

export function loadProperties(evaluator: Evaluator, into: Instance, source: Value, call: Call): void {
  const resource = nativeOf(source, Resource);
  if (!resource || !isUnread(source)) {
    const cause = causeOf(firstUnknown([source]) ?? evaluator.resultOf(call));
    evaluator.mayThrow(cause);
    return evaluator.heap.set(into, ITEMS, cause);
  }
  for (const pair of parseProperties(textIn(evaluator, resource))) insert(evaluator, into, items(pair.map(string)));
}

export function resourceCall(evaluator: Evaluator, call: Call): Value | undefined {
  const { owner, name, target, args } = call;
  const [first] = args;
  const open = (resource: Resource): Value =>
    evaluator.heap.make('java.io.InputStream', { native: resource }, [[UNREAD, TRUE]]);
  if (/^get(System)?ResourceAsStream$/.test(name) && /^java\.lang\.Class(Loader)?$/.test(owner)) {
    const [written, className] = [textOf(first), nativeOf(target, ClassName)?.name];
    const isRelative = owner === 'java.lang.Class' && !written?.startsWith('/');
    if (written === undefined || (isRelative && className === undefined)) return evaluator.resultOf(call, true);
    const folder = isRelative ? packageOf(className!).replaceAll('.', '/') : '';
    const path = owner === 'java.lang.Class' ? `${folder}/${written}`.replace(/^\/+/, '') : written;
    const bytes = evaluator.classes.definitions.resource?.(path);
    return bytes ? open(new Resource(bytes)) : evaluator.ambient(`the resource ${path} is not in the jar`, 'classes');
  }
  if (name === '<init>' && owner === 'java.lang.String' && nativeOf(first, Resource) && isUnread(first))
    return isReadable(nativeOf(first, Resource)!, args[1])
      ? string(textIn(evaluator, new Resource(nativeOf(first, Resource)!.bytes, true)))
      : undefined;
  const unread = nativeOf(target, Resource) && isUnread(target) ? nativeOf(target, Resource) : undefined;
  // The bytes stand for themselves until a string is made of them.
  if (unread && name === 'readAllBytes') return open(unread);
  if (unread && name === 'lines') return linesOf(evaluator, textIn(evaluator, unread));
  if (name === 'close' && nativeOf(target, Resource)) return NULL;
  if (name === 'load' && owner === 'java.util.Properties' && target?.kind === 'object')
    return (loadProperties(evaluator, target, first!, call), NULL);
  const wrapped = name === '<init>' && nativeOf(first, Resource);
  if (!wrapped || !/^java\.io\.(InputStreamReader|BufferedReader|BufferedInputStream)$/.test(owner)) return undefined;
  const isKnown = owner !== 'java.io.InputStreamReader' || isReadable(wrapped, args[1]);
  return isKnown && isUnread(first) ? open(new Resource(wrapped.bytes, owner.endsWith('Reader'))) : undefined;
}
