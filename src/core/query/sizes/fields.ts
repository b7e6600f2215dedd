import { TTL } from '../../families/basic/ttl.ts';
import { type Span, Tracer } from '../../families/shared/trace.ts';
import type { DecodeContext } from '../../model/snapshot.ts';
import type { StateKind, StateSchema } from '../../model/state-schema.ts';
import { EntryCodec } from '../../savepoint/entry-codec.ts';
import type { EntryBatch } from '../../savepoint/part.ts';
import { listHead, valueSize } from '../large-value.ts';

const LIST_ELEMENTS = 200;
const TRACED_BYTES = 256 * 1024;

/** Tells how a value's bytes are shared among its top-level fields. This decodes, so it is for a sample. */
export class FieldTracer {
  private readonly tracer: Tracer;
  private readonly codec: EntryCodec;
  private readonly plain: EntryCodec;
  private readonly labels: ReadonlySet<string>;

  constructor(
    kind: StateKind,
    private readonly schema: StateSchema,
    private readonly decoding: DecodeContext,
  ) {
    this.tracer = new Tracer(decoding);
    this.codec = new EntryCodec(kind, schema, this.tracer.context);
    this.plain = new EntryCodec(kind, schema, decoding);
    this.labels = new Set(schema.value?.describe().columns?.map(({ label }) => label));
  }

  /** Bytes by field, and whether they are exact. */
  trace(whole: EntryBatch, at: number): { readonly fields: Map<string, number>; readonly isExact: boolean } {
    const fields = new Map<string, number>();
    if (this.labels.size === 0) return { fields, isExact: true };
    const entry = { codec: this.plain, batch: whole, index: at };
    const { batch, index } = listHead(entry, this.decoding, LIST_ELEMENTS)?.head ?? entry;
    const size = valueSize({ batch, index });
    if (size > TRACED_BYTES) return { fields, isExact: false };
    const scale = valueSize(entry) / size;
    this.tracer.take();
    this.codec.value(batch, index);
    const hasTtl = TTL.is(this.schema.value!);
    const visit = ({ label, start, end, children }: Span, mayWrap: boolean): void => {
      const wraps = mayWrap && label === 'value' && children.some((child) => this.labels.has(child.label));
      if (this.labels.has(label) && !wraps) fields.set(label, (fields.get(label) ?? 0) + (end - start) * scale);
      else for (const child of children) visit(child, false);
    };
    const spans = this.tracer.take();
    for (const span of this.codec.kind === 'list' ? spans.flatMap(({ children }) => children) : spans)
      visit(span, hasTtl);
    return { fields, isExact: !(scale > 1) };
  }
}
