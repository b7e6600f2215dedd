import { BITMAP } from '../basic/bitmap.ts';
import type { SnapshotFamily } from '../../model/snapshot.ts';
import { CEP_FAMILIES } from './cep.ts';
import { JAVA } from './java.ts';
import { CO_GROUP_UNION, INTERVAL_JOIN_ENTRY } from './joins.ts';
import { KAFKA_PRODUCER_FAMILIES } from './kafka-producer.ts';
import { SCALA_FAMILIES } from '../scala/snapshots.ts';
import { SELF_WRITING_FAMILIES } from './self-writing.ts';
import { STREAM_ELEMENT } from './stream-element.ts';
import { TWO_PHASE_COMMIT_FAMILIES } from './two-phase-commit.ts';
import { VALUE_TYPES } from './value-types.ts';
import { VARIANT } from './variant.ts';
import { THREAD_CHECK } from './wrappers.ts';

export const OPERATOR_FAMILIES: readonly SnapshotFamily[] = [
  JAVA,
  STREAM_ELEMENT,
  CO_GROUP_UNION,
  INTERVAL_JOIN_ENTRY,
  VARIANT,
  BITMAP,
  THREAD_CHECK,
  ...CEP_FAMILIES,
  ...VALUE_TYPES,
  ...SELF_WRITING_FAMILIES,
  ...SCALA_FAMILIES,
  ...TWO_PHASE_COMMIT_FAMILIES,
  ...KAFKA_PRODUCER_FAMILIES,
];
