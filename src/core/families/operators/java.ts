import { ValueError } from '../../io/errors.ts';
import { readJavaStream } from '../../java/serialization/read.ts';
import { VARIABLE_LENGTH } from '../../model/snapshot.ts';
import { readJavaValue } from '../basic/java-values.ts';
import { defineSimple } from '../shared/simple.ts';

/** Each value is a whole Java serialization stream. The snapshot names no class, so Flink never compares any. */
export const JAVA = defineSimple({
  className: 'org.apache.flink.runtime.state.JavaSerializer$JavaSerializerSnapshot',
  type: 'Serializable',
  family: 'java',
  serializer: {
    length: VARIABLE_LENGTH,
    read: (input) => readJavaValue(input),
    skip: (input) => void readJavaStream(input),
    write() {
      throw new ValueError(
        'a value under Java serialization cannot be written, because JSON does not tell its classes',
      );
    },
  },
});
