import type { ByteWriter } from '../../io/writer.ts';
import {
  type ClassData,
  type ClassDescriptor,
  type Content,
  FIRST_HANDLE,
  type FieldValue,
  FLAG,
  isContent,
  PRIMITIVE_SIZES,
  STREAM_HEADER,
  TAG,
  type Written,
} from './model.ts';

const LONGEST_SHORT_BLOCK = 0xff;

/** Writes a graph as `ObjectOutputStream` would. Strings past 65,535 bytes are refused. */
export function writeJavaStream(out: ByteWriter, root: Content): void {
  const handles = new Map<Content, number>();
  const remember = (item: Content): unknown => handles.set(item, FIRST_HANDLE + handles.size);

  function writeItem(item: Written): void {
    if (isContent(item)) return writeContent(item);
    const short = item.length <= LONGEST_SHORT_BLOCK;
    out.u8(short ? TAG.block : TAG.longBlock);
    if (short) out.u8(item.length);
    else out.i32(item.length);
    out.copy(item);
  }

  function writeField(code: string, value: FieldValue): void {
    if (isContent(value)) writeContent(value);
    else if (code === 'F') out.f32(Number(value));
    else if (code === 'D') out.f64(Number(value));
    else if (code === 'J') out.i64(BigInt(value));
    else if (code === 'I') out.i32(Number(value));
    else if (PRIMITIVE_SIZES[code] === 2) out.i16(Number(value));
    else out.u8(Number(value));
  }

  function writeData({ descriptor, before, fields, written }: ClassData): void {
    before.forEach(writeItem);
    fields.forEach((value, index) => writeField(descriptor.fields[index]!.code, value));
    written.forEach(writeItem);
    if (descriptor.flags & (FLAG.writeMethod | FLAG.externalizable)) out.u8(TAG.end);
  }

  function writeDescriptor(descriptor: ClassDescriptor): void {
    remember(descriptor);
    out.u8(descriptor.interfaces ? TAG.proxyDescriptor : TAG.descriptor);
    if (descriptor.interfaces) {
      out.list(descriptor.interfaces, (name) => out.utf(name));
    } else {
      out.utf(descriptor.name);
      out.i64(descriptor.uid);
      out.u8(descriptor.flags);
      out.i16(descriptor.fields.length);
      for (const { code, name, signature } of descriptor.fields) {
        out.u8(code.charCodeAt(0));
        out.utf(name);
        if (signature) writeContent(signature);
      }
    }
    descriptor.annotations.forEach(writeItem);
    out.u8(TAG.end);
    writeContent(descriptor.superclass);
  }

  function writeContent(item: Content): void {
    if (item === null) return out.u8(TAG.null);
    if (handles.has(item)) {
      out.u8(TAG.reference);
      return out.i32(handles.get(item)!);
    }
    if (item.kind === 'descriptor') return writeDescriptor(item);
    out.u8(TAG[item.kind]);
    if (item.kind !== 'string') writeContent(item.descriptor);
    remember(item);
    if (item.kind === 'string') out.utf(item.text);
    else if (item.kind === 'enum') writeContent(item.constant);
    else if (item.kind === 'object') item.data.forEach(writeData);
    else if (item.kind === 'array') writeItems(item.items, item.descriptor.name.charAt(1));
  }

  function writeItems(items: readonly Content[] | Uint8Array, code: string): void {
    if (!(items instanceof Uint8Array)) return out.list(items, writeContent);
    out.i32(items.length / PRIMITIVE_SIZES[code]!);
    out.copy(items);
  }

  out.i32(STREAM_HEADER);
  writeContent(root);
}
