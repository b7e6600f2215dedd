import * as v from 'valibot';
import { OperatorName } from '../plan/fields.ts';

export const KafkaRule = v.strictObject({ operator: OperatorName });
