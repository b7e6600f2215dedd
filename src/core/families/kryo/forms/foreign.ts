import { ValueError } from '../../../io/errors.ts';
import { toBase64 } from '../../../io/text.ts';
import { type Content, fieldOf, ofKind, STREAM_HEADER } from '../../../java/serialization/model.ts';
import { JavaValueStream } from '../../basic/java-values.ts';
import { viewProtobuf } from '../../basic/protobuf.ts';
import type { Form, Reading } from '../graph.ts';
import { scalarForm, sizedBytes } from './codec.ts';
import { type Locale, showLocale } from './scalars.ts';

export const PROTOBUF_FORM: Form = {
  ...scalarForm(sizedBytes(0), (bytes) => viewProtobuf(bytes) ?? { bytes: toBase64(bytes) }),
  kind: 'protobuf message',
};

/** The bytes of an object, and its place in the one Java stream that its serializer keeps for a value. */
interface Streamed {
  readonly bytes: Uint8Array;
  readonly stream: JavaValueStream;
  readonly earlier: Streamed | undefined;
}

const LOCALE = 'java.util.Locale';

function localeOf(root: Content): Locale | undefined {
  const object = ofKind(root, 'object');
  if (object?.descriptor.name !== LOCALE) return undefined;
  const text = (field: string): string => ofKind(fieldOf(object, field), 'string')?.text ?? '';
  const more = [text('script'), text('extensions')].filter(Boolean).join('_');
  return { language: text('language'), country: text('country'), variant: text('variant'), more };
}

/** One instance of JavaSerializer. Its objects are written back as they were read, so they must keep their order. */
export function javaForm(): Form {
  const form: Form = {
    kind: 'Java stream',
    read({ input, kept }, node) {
      const earlier = kept.get(form) as Streamed | undefined;
      const stream = earlier?.stream ?? new JavaValueStream();
      const start = input.pos;
      const { root, value } = stream.read(input, node.className);
      const streamed: Streamed = { bytes: input.bytes.subarray(start, input.pos), stream, earlier };
      kept.set(form, streamed);
      const locale = localeOf(root);
      if (!locale && node.className === LOCALE) throw input.error('bad-value', 'this is no Locale', start);
      Object.assign(node, {
        shape: 'scalar',
        value: locale ? showLocale(locale) : value,
        data: { ...locale, streamed },
      });
    },
    write({ out, kept }, node) {
      const { streamed } = node.data as { readonly streamed?: Streamed };
      if (!streamed || streamed.earlier !== kept.get(form))
        throw new ValueError(`a Java-serialized ${node.className} cannot be written in this place`);
      kept.set(form, streamed);
      out.copy(streamed.bytes);
    },
  };
  return form;
}

/** Whether a Java stream starts here with an object of this class, which tells its serializer without the class. */
export function startsJavaObject({ input }: Reading, className: string): boolean {
  const NAME_AT = 8;
  if (input.remaining < 4 || input.view.getUint32(input.pos) !== STREAM_HEADER) return false;
  const start = input.skip(NAME_AT + className.length);
  input.pos = start;
  return className.split('').every((letter, index) => input.bytes[start + NAME_AT + index] === letter.charCodeAt(0));
}
