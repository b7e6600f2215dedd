import { convert } from '../evaluation/arithmetic.ts';
import { NULL, primitive, string, unknown, type Value } from '../evaluation/values.ts';
import type { SyntaxNode } from './node.ts';

const ESCAPES: Record<string, string> = { b: '\b', t: '\t', n: '\n', f: '\f', r: '\r', s: ' ', '\n': '' };

function unescape(text: string): string {
  return text.replace(
    /\\(?:u+([\da-fA-F]{4})|([0-3][0-7]{2}|[0-7]{1,2})|(.))/gs,
    (_, hex?: string, octal?: string, other = '') => {
      if (hex) return String.fromCharCode(Number.parseInt(hex, 16));
      return octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[other] ?? other);
    },
  );
}

function textBlock(literal: string): string {
  const lines = literal.slice(3, -3).split('\n').slice(1);
  const indents = lines.map((line, at) =>
    at === lines.length - 1 ? line.search(/[^ \t\f]|$/) : line.search(/[^ \t\f]/),
  );
  const indent = indents.reduce((least, each) => (each < 0 ? least : Math.min(least, each)), Infinity);
  return lines.map((line) => line.slice(indent).replace(/(?<![ \t\f])[ \t\f]+$/, '')).join('\n');
}

function floating(digits: string): Value {
  const value = Number(digits.replace(/[fd]$/, ''));
  if (!digits.endsWith('f')) return primitive('double', value);
  // Reading it as a double first rounds twice, which matters only where that lands halfway between two floats.
  const near = Math.fround(value);
  const isHalfway = near !== value && Math.fround(2 * value - near) === 2 * value - near;
  return isHalfway ? unknown(`${digits} lies between two floats`) : primitive('float', near);
}

/** The value of a literal; undefined for any other node. */
export function literalValue({ type, text }: SyntaxNode): Value | undefined {
  if (type === 'null_literal') return NULL;
  if (type === 'true' || type === 'false') return primitive('boolean', Number(type === 'true'));
  if (type === 'string_literal' || type === 'character_literal') {
    // The compiler replaces these before it reads the literal, so they may end it or start an escape.
    if (/\\u+00(5c|22)/i.test(text.replaceAll('\\\\', '')))
      return unknown('the text has a Unicode escape for a quote or a backslash');
    const content = unescape(text.startsWith('"""') ? textBlock(text) : text.slice(1, -1));
    if (type === 'string_literal') return string(content);
    return content.length === 1 ? primitive('char', content.charCodeAt(0)) : unknown(`${text} is not one character`);
  }
  if (!/_(integer|point)_literal$/.test(type)) return undefined;
  const digits = text.replaceAll('_', '').toLowerCase();
  if (type === 'decimal_floating_point_literal') return floating(digits);
  const whole = digits.replace(/l$/, '').replace(/^0(?=\d)/, '0o');
  if (!/^(\d+|0x[\da-f]+|0o[0-7]+|0b[01]+)$/.test(whole)) return unknown(`the number ${text} is not read`);
  const isLong = digits.endsWith('l');
  const limit = 1n << (isLong ? 63n : 31n);
  const value = BigInt(whole);
  if (value > (whole.startsWith('0') ? 2n * limit - 1n : limit)) return unknown(`the number ${text} is too large`);
  return convert({ value }, isLong ? 'long' : 'int');
}
