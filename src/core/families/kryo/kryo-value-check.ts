import { FormatError } from '../../io/errors.ts';
import { ByteReader } from '../../io/reader.ts';
import type { ClassLibrary } from '../../java/model.ts';
import type { DecodeContext, RestoreContext, TypeSerializer, TypeSerializerSnapshot } from '../../model/snapshot.ts';
import { excerpt, toJson } from '../../model/value.ts';
import type { Watcher } from '../evolution/evidence.ts';
import { BOXES, type KryoNode, type Part } from './graph.ts';
import { readGraph } from './reader.ts';
import type { StoredGraph, WatchedDecodeContext } from './serializer.ts';
import type { KryoType } from './settings.ts';
import { KryoSetup } from './setup.ts';
import { KryoSnapshot } from './snapshot.ts';
import { kryoOf } from './wire.ts';

/** What the values of one class under Kryo showed. */
export interface Findings {
  /** The classes that the values hold, as far as they were read. */
  readonly met: Set<string>;
  /** For a collection: the classes of its elements. For a map: those of its keys, and those of its values. */
  readonly elements: Set<string>[];
  /** Why some value could not be followed to its end. */
  unread?: string;
  /** What went wrong with the first value that the new job misreads. */
  misread?: string;
}

const WHOLE_NUMBERS = [BOXES.get('int'), BOXES.get('long')];

function describe(part: Part): string {
  return part === null
    ? 'null'
    : part.shape === 'scalar'
      ? excerpt(part.value)
      : `a ${part.className} of ${part.size} parts`;
}

/** The first place at which what was read is not what was stored. */
function mismatch(stored: Part, read: Part, reader: KryoSetup, paired: Map<KryoNode, KryoNode>): string | undefined {
  if (stored === read || (stored && paired.get(stored) === read)) return undefined;
  const isSameClass = (a: string, b: string): boolean =>
    a === b || (WHOLE_NUMBERS.includes(a) && WHOLE_NUMBERS.includes(b));
  if (
    !stored ||
    !read ||
    paired.has(stored) ||
    !isSameClass(stored.className, read.className) ||
    stored.size !== read.size ||
    toJson(stored.value) !== toJson(read.value)
  )
    return `${describe(stored)} comes back as ${describe(read)}`;
  if (read.shape !== 'scalar' && reader.formOf(read.className).isUnreadable)
    return `Kryo cannot make a ${read.className} again`;
  paired.set(stored, read);
  for (const list of ['header', 'parts'] as const) {
    for (const [index, part] of stored[list].entries()) {
      const found = mismatch(part, read[list][index] ?? null, reader, paired);
      if (found) return found;
    }
  }
  return undefined;
}

/** Reads each stored Kryo value a second time, as the new job would, and compares. Use one for each state. */
export class KryoValueCheck implements Watcher {
  private readonly findings = new Map<string, Findings>();
  private readonly readers = new WeakMap<KryoSetup, KryoSetup>();

  constructor(
    private readonly newClasses: ClassLibrary | undefined,
    private readonly toMajor: 1 | 2,
  ) {}

  /** Serializers that are restored with the result report to this check when they `read`. */
  watch<Given extends DecodeContext>(decoding: Given): Given & WatchedDecodeContext {
    return { ...decoding, onKryoValue: (type, graph, input) => this.note(type, graph, input) };
  }

  /** Kryo reports a value when it reads it, and not when it skips it. */
  restore(snapshot: TypeSerializerSnapshot, context: RestoreContext): TypeSerializer {
    const serializer = snapshot.restoreSerializer(this.watch(context));
    return snapshot instanceof KryoSnapshot
      ? { ...serializer, skip: (input) => void serializer.read(input) }
      : serializer;
  }

  of(userClass: string): Findings {
    if (!this.findings.has(userClass)) this.findings.set(userClass, { met: new Set(), elements: [] });
    return this.findings.get(userClass)!;
  }

  private note({ userClass, settings }: KryoType, stored: StoredGraph, input: ByteReader): void {
    const findings = this.of(userClass);
    for (const name of stored.met) findings.met.add(name);
    const { shape, parts = [] } = stored.root ?? {};
    if (shape === 'items' || shape === 'entries') {
      const places = shape === 'items' ? 1 : 2;
      while (findings.elements.length < places) findings.elements.push(new Set());
      for (const [index, part] of parts.entries()) if (part) findings.elements[index % places]!.add(part.className);
    }
    if (stored.stop) findings.unread ??= stored.stop.message;
    if (findings.misread !== undefined) return;

    // Flink keeps the stored registrations first, so classes keep their ids.
    if (!this.readers.has(stored.setup))
      this.readers.set(
        stored.setup,
        new KryoSetup(
          kryoOf(this.toMajor),
          settings,
          this.newClasses ?? stored.setup.classes,
          stored.setup.ids.hasRegistrar,
        ),
      );
    const reader = this.readers.get(stored.setup)!;
    const again = new ByteReader(input.bytes, input.origin, stored.start, stored.stop ? input.end : input.pos);
    try {
      const { root, stop, flaw } = readGraph(reader, again);
      if (stop) findings.unread ??= stop.message;
      if (flaw) findings.unread ??= `${flaw}.`;
      if (stop || stored.stop) return;
      const found = mismatch(stored.root, root, reader, new Map());
      if (found !== undefined || again.remaining > 0)
        findings.misread = found ?? `${again.remaining} bytes are left unread`;
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      findings.misread = error.detail;
    }
  }
}
