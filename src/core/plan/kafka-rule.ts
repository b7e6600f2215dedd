import * as v from 'valibot';
import { Count, described, Long, Name, OperatorName, optional } from './fields.ts';

export const KafkaRule = v.strictObject({
  operator: OperatorName,
  topic: described(Name, 'A topic that the source has stored.'),
  partition: optional(Count, 'Without it, every partition of the topic.'),
  offset: optional(
    Long,
    'The next offset to read: a number, "earliest" or "committed". Only FlinkKafkaConsumer takes "latest".',
  ),
  remove: optional(v.boolean(), 'Removes the whole topic from the readers and the enumerator.'),
});

export type KafkaRule = v.InferOutput<typeof KafkaRule>;
