import type { ByteReader } from '../../io/reader.ts';
import type { Bootstrap } from '../evaluation/compiled-class.ts';
import type { ConstantPool } from '../evaluation/constant-pool.ts';

const OP = { ldc: 18, ldcWide: 19, ldc2: 20, iinc: 132, table: 170, lookup: 171, dynamic: 186, wide: 196 } as const;
const WITH_CLASS = [187, 189, 192, 193, 197];

/** The bytes of an instruction's operands, apart from an index into the constant pool. */
function plainBytes(op: number): number {
  const within = (first: number, last: number): boolean => op >= first && op <= last;
  if (within(21, 25) || within(54, 58) || [16, 169, 188, 197].includes(op)) return 1;
  if (within(153, 168) || within(185, 186) || within(198, 199) || op === 17 || op === OP.iinc) return 2;
  return within(200, 201) ? 4 : 0;
}

/** A method's instructions with what they name in the constant pool, whose order any change to the class may shift. */
export function listBytecode(code: ByteReader, pool: ConstantPool, bootstraps: readonly Bootstrap[]): string[] {
  const constant = (index: number): string => {
    const value = pool.value(index);
    return value.kind === 'string' ? `"${value.text}"` : value.kind === 'primitive' ? String(value.value) : '';
  };
  const words: string[] = [];
  for (const start = code.pos; code.remaining > 0; ) {
    const op = code.u8();
    words.push(String(op === OP.ldcWide ? OP.ldc : op));
    if (op >= OP.ldc && op <= OP.ldc2) {
      words.push(constant(op === OP.ldc ? code.u8() : code.u16()));
    } else if (op >= 178 && op < OP.dynamic) {
      const { owner, name, descriptor } = pool.member(code.u16());
      words.push(owner, name === '<init>' ? 'new' : name, descriptor);
    } else if (op === OP.dynamic) {
      // A record's own hashCode is such a call, with the names of its components in their order.
      const { bootstrap, descriptor } = pool.callSite(code.u16());
      words.push(descriptor, ...(bootstraps[bootstrap]?.args.map(constant) ?? []));
    } else if (WITH_CLASS.includes(op)) words.push(pool.className(code.u16()));
    let length = plainBytes(op);
    if (op === OP.wide) length = code.u8() === OP.iinc ? 4 : 2;
    else if (op === OP.table || op === OP.lookup) {
      code.skip(((start - code.pos) & 3) + 4);
      const first = code.i32();
      length = op === OP.lookup ? 8 * first : 4 * (code.i32() - first + 1);
    }
    if (length !== 0) words.push(code.take(code.checkCount(length)).join());
  }
  return words;
}
