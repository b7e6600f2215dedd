import * as v from 'valibot';

export const SerializerLayout = v.strictObject({});
