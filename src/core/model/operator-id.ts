import { fromHex, toHex } from '../io/text.ts';
import murmur from 'murmurhash3js-revisited';

/** What tells one operator from another. */
export interface OperatorIdentity {
  /** 32 hex digits. */
  readonly id: string;
  readonly uid: string | null;
}

/** Mirrors StreamGraphHasherV2: the two halves of the uid's hash, each little-endian. */
export function operatorIdOf(uid: string): string {
  const hash = fromHex(murmur.x64.hash128(new TextEncoder().encode(uid)));
  return toHex(hash.subarray(0, 8).reverse()) + toHex(hash.subarray(8).reverse());
}

/** The operator that a plan's `to` stands for. 32 hexadecimal digits are an id, and any other text is a uid. */
export function operatorCalled(uidOrId: string): OperatorIdentity {
  return /^[0-9a-f]{32}$/i.test(uidOrId)
    ? { id: uidOrId.toLowerCase(), uid: null }
    : { id: operatorIdOf(uidOrId), uid: uidOrId };
}

// A plan's few names are compared with every subtask of every state.
const idOfName = new Map<string, string>();

/** Whether a person's word for an operator, its uid or its id, means this one. */
export function namesOperator(uidOrId: string, operator: OperatorIdentity): boolean {
  if (operator.uid === uidOrId || operator.id === uidOrId.toLowerCase()) return true;
  if (!idOfName.has(uidOrId)) idOfName.set(uidOrId, operatorIdOf(uidOrId));
  return operator.id === idOfName.get(uidOrId);
}

export function operatorLabel(operator: OperatorIdentity): string {
  return operator.uid ?? operator.id;
}
