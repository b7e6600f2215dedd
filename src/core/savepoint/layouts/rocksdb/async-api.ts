import { LIST, MAP } from '../../../families/basic/collections.ts';
import type { StateReader } from '../../part.ts';
import { BACKEND_TYPE, ROLE, type StateInfo } from '../../state-info.ts';

/**
 * A state of the asynchronous API has the usual entries, but is declared in a way that only ForSt restores. This gives
 * the declaration that heap and RocksDB write for the same state. Mirrors RegisteredStateMetaInfoUtils.
 */
export function canonicalDeclaration(info: StateInfo): StateInfo {
  if (info.backendType !== BACKEND_TYPE.asyncKeyValue) return info;
  const serializers = new Map(info.serializers);
  const [value, mapKey] = [serializers.get(ROLE.value)!, serializers.get(ROLE.userKey)];
  if (info.kind === 'map' && !mapKey) return info;
  if (info.kind === 'list') serializers.set(ROLE.value, LIST.create([value]));
  if (info.kind === 'map') serializers.set(ROLE.value, MAP.create([mapKey!, value]));
  serializers.delete(ROLE.userKey);
  return Object.assign({ asynchronous: true }, info, { backendType: BACKEND_TYPE.keyValue, serializers });
}

/** Whether ForSt seems to have written the states through its synchronous API, which only Flink 2 has. */
export function isSynchronousForSt(
  views: readonly { reader: StateReader; info: StateInfo }[],
  flinkMajor: number | undefined,
): boolean {
  return (
    flinkMajor === 2 &&
    views.some(({ reader }) => reader.isLikeForSt) &&
    !views.some(({ info }) => isAsynchronous(info))
  );
}

/** Whether a state was stored through the asynchronous API, which its canonical declaration no longer tells. */
export function isAsynchronous(info: StateInfo): boolean {
  return 'asynchronous' in info || info.backendType === BACKEND_TYPE.asyncKeyValue;
}
