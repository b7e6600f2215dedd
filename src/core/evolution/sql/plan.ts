import * as v from 'valibot';
import { OperatorName } from '../plan/fields.ts';

export const SqlRule = v.strictObject({ operator: OperatorName });
