import { fromHex } from '../../src/core/io/text.ts';
import type { Random } from './random.ts';

// Huge, negative and empty lengths, as the formats write them: big-endian, little-endian and variable.
const NUMBERS = `00 01 7f 80 ff 0000 7fff ffff 00000000 00000001 000fffff 00ffffff 3fffffff 7fffffff 80000000 ffffffff
  fffffffe 7fffffffffffffff 8000000000000000 ffffffffffffffff 001fffffffffffff 7ff8000000000000
  ffffff3f ffffff7f ffffffff03 ffffffff07 ffffffff0f ffffffffffffffffff01`
  .split(/\s+/)
  .map(fromHex);

const REPEATS = [2, 3, 300, 20_000];

/** Half of the places are those that look like a small `i32`, since counts, versions and tags hide among much text. */
function placeIn(bytes: Uint8Array, random: Random) {
  const start = random.below(bytes.length);
  if (random.oneIn(2)) return start;
  const zeros = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).indexOf('\0\0\0', start);
  return zeros < 0 ? start : zeros + random.pick([0, 0, 3, 3, 4]);
}

function changeBytes(original: Uint8Array, random: Random): Uint8Array {
  const bytes = new Uint8Array(original);
  const at = placeIn(bytes, random);
  const overwrite = (data: Uint8Array) => {
    if (at < bytes.length) bytes.set(data.subarray(0, bytes.length - at), at);
    return bytes;
  };
  const splice = (removed: number, ...added: Uint8Array[]) =>
    new Uint8Array(Buffer.concat([bytes.subarray(0, at), ...added, bytes.subarray(at + removed)]));
  const run = (start: number) => original.subarray(start, start + 1 + random.below(random.pick([4, 16, 120])));
  const flip = () => overwrite(Uint8Array.of(bytes[at]! ^ (1 << random.below(8))));
  const number = () => overwrite(random.pick(NUMBERS));
  if (random.oneIn(2)) return random.pick([flip, number])();
  return random.pick([
    () => overwrite(Uint8Array.of(bytes[at]! + random.pick([-1, 1]))),
    () => overwrite(Uint8Array.of(random.below(32))),
    () => overwrite(run(placeIn(bytes, random))),
    () => bytes.slice(0, at),
    () =>
      random.pick([
        () => splice(1 + random.below(16)),
        () => splice(1, random.pick(NUMBERS)),
        () => splice(0, ...Array<Uint8Array>(bytes.length > 1e5 ? 2 : random.pick(REPEATS)).fill(run(at))),
      ])(),
  ])();
}

export const damageBytes = (bytes: Uint8Array, random: Random) =>
  random.repeat(bytes, (current) => changeBytes(current, random));

const WORDS = `\0 \ud800 \\ \\u " ' /* ( < [ { . $ - ? @ [] null __proto__ constructor toString length
  0 -1 0x 2147483648 9223372036854775808 1e999 1e-999 99999999999999999999999999`
  .split(/\s+/)
  .concat('', ' ');

/** Changes whole tokens, so that much of the text still parses and what lies behind the parser is reached. */
export function damageText(text: string, random: Random) {
  const tokens: string[] = text.match(/\w+\s*|[^]\s*/g) ?? [];
  return random
    .repeat(tokens, (current) => {
      const at = random.below(current.length);
      const alike = tokens.filter((token) => /^\w/.test(token) === /^\w/.test(current[at] ?? ''));
      const swap = () => current.toSpliced(at, 1, random.pick(alike));
      const run = current.slice(at, at + 1 + random.below(3)).join('');
      return random.pick([
        swap,
        swap,
        swap,
        () => current.toSpliced(at, 1, random.pick(WORDS)),
        () => current.toSpliced(at, 1 + random.below(3)),
        () => current.toSpliced(at, 0, run.repeat(run.length > 1000 ? 2 : random.pick([2, 3, 300, 3000]))),
        () => current.slice(0, at),
      ])();
    })
    .join('');
}

const ODD_VALUES = [null, true, false, 0, -1, 1.5, 2 ** 31, 2 ** 53, 1e300, [], {}, [[]], [null], ...WORDS];

/** Mostly keeps the text valid JSON, and moves, replaces or nests its members. */
export function damageJson(text: string, random: Random) {
  if (random.oneIn(5)) return damageText(text, random);
  return random.repeat(text, (current) => {
    if (current.length > 20_000) return current;
    const members: [string, unknown][] = [];
    JSON.parse(current, (name, value) => (members.push([name, value]), value));
    const chosen = random.below(members.length - 1);
    const [name, old] = members[chosen]!;
    const nested = () => {
      const [open, close] = random.pick([
        ['[', ']'],
        ['{"a":', '}'],
        ['{"type":"array","items":', '}'],
      ]);
      const depth = random.pick([1, 150, 990, 3000]);
      return open!.repeat(depth) + JSON.stringify(old) + close!.repeat(depth);
    };
    const another = (fits: (member: [string, unknown]) => boolean) =>
      JSON.stringify(random.pick(members.filter(fits))[1]);
    const replacement = random.pick([
      () => JSON.stringify(random.pick(ODD_VALUES)),
      () => JSON.stringify(random.pick(ODD_VALUES)),
      () => another(([other]) => other === name),
      () => another(([, value]) => typeof value === typeof old),
      () => JSON.stringify(typeof old === 'string' ? damageText(old, random) : [old, old]),
      () => undefined,
      nested,
    ])();
    let index = 0;
    const marked = JSON.parse(current, (_, value) => (index++ === chosen ? replacement && '<here>' : value));
    const changed = JSON.stringify(marked ?? null).replace('"<here>"', () => replacement!);
    // Deep nesting ends the changes, since JSON's own functions recurse.
    return (replacement?.length ?? 0) > 2000 ? changed.padEnd(20_001) : changed;
  });
}
