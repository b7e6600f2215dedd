import { ValueError } from '../../io/errors.ts';
import type { ByteReader } from '../../io/reader.ts';
import type { ByteWriter } from '../../io/writer.ts';
import { shortName } from '../../java/type-text.ts';
import { Undecodable } from '../../model/undecodable.ts';
import type { Fix } from '../../plan/finding.ts';
import { classRule, renamedClass } from '../../plan/rules.ts';
import { noteRewrite } from '../evolution/rule-notes.ts';
import type { MigrationRule, Transcode, TranscodeContext } from '../evolution/transcode.ts';
import { isCollectionInterface } from '../extraction/extractor.ts';
import { isProvided } from '../extraction/platform.ts';
import { ClassMap, Undecided } from './class-map.ts';
import { convertNode, scalarElements } from './convert-node.ts';
import { declaredClasses } from './differences.ts';
import { elementOf, type Part } from './graph.ts';
import { mapGraph } from './map-graph.ts';
import { canWriteNatively, NativeWriter } from './native-writer.ts';
import { graphReader, type StoredGraph } from './serializer.ts';
import { isFlink1Instance } from './settings.ts';
import { ClassNeeded, KryoSetup } from './setup.ts';
import { AVRO_PLACEHOLDER, KryoFallback, KryoSnapshot } from './snapshot.ts';
import { kryoOf } from './wire.ts';
import { writeGraph } from './writer.ts';

const OLD_CLASSES =
  'The new class is not taken in its place, since nothing shows that it is the same: give the classes that wrote the savepoint (--old-classes).';

function reasonOf(stop: Undecodable): string {
  return stop instanceof ClassNeeded && !isProvided(stop.className) ? `${stop.message} ${OLD_CLASSES}` : stop.message;
}

type Write = (out: ByteWriter, root: Part, storedSize: number) => void;

/** The values of one Kryo snapshot on their way to the new job. */
class Source {
  readonly classes: ClassMap;
  readonly read: (input: ByteReader) => StoredGraph;

  constructor(
    private readonly old: KryoSnapshot,
    next: KryoSnapshot | undefined,
    private readonly context: TranscodeContext,
  ) {
    const { oldDecoding, newDecoding, job } = context;
    const version = kryoOf(oldDecoding.flinkMajor ?? job.flink.major);
    const { settings } = next ?? old.withClassNames((name) => renamedClass(job.plan, name));
    this.read = graphReader(old, version, oldDecoding.classes);
    this.classes = new ClassMap(
      new KryoSetup(version, old.settings, oldDecoding.classes),
      new KryoSetup(kryoOf(job.flink.major), settings, newDecoding.classes),
      context,
    );
  }

  /** Blocks the export for what the declared classes already show. Interfaces and their like are in no value. */
  private checkDeclared(): boolean {
    const { classes, context } = this;
    const own = elementOf(this.old.userClass);
    for (const name of declaredClasses(classes.old, own)) {
      const model = classes.old.model(name);
      if (
        model
          ? model.kind === 'interface' || (model.isAbstract && model.kind !== 'enum')
          : name !== own || isProvided(name)
      )
        continue;
      try {
        if (name === own || !classes.isGone(name)) classes.of(name);
      } catch (error) {
        if (error instanceof Undecodable && name !== own) continue;
        if (!(error instanceof ValueError || error instanceof Undecodable)) throw error;
        const message =
          error instanceof Undecodable ? reasonOf(error) : `${error.message.replace(/^(it|the)\b/, capitalised)}.`;
        context.block(message, ...(error instanceof Undecided ? [error.fix] : []));
        return false;
      }
    }
    return true;
  }

  transcode({ root, stop, start }: StoredGraph, input: ByteReader, out: ByteWriter, write: Write): void {
    try {
      if (stop) throw stop;
      write(out, mapGraph(this.classes, root), input.pos - start);
    } catch (error) {
      // What must change cannot be copied, as undecodable bytes otherwise are.
      throw error instanceof Undecodable
        ? new ValueError((stop ? reasonOf(stop) : error.message).replace(/\.$/, ''))
        : error;
    }
  }

  /** Rewrites every value. */
  rewriting(message: string, write: Write): Transcode | undefined {
    if (!this.checkDeclared()) return undefined;
    const counted = this.context.note('value-rewritten', message);
    return (input, out) => {
      this.transcode(this.read(input), input, out, write);
      counted.count++;
    };
  }
}

const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** Whether a class has the same id and serializer under both snapshots. */
function keepsRegistrations(old: KryoSnapshot, next: KryoSnapshot): boolean {
  // No value has the id of Avro's placeholder, so one that ends the list may move.
  const listed = ({ settings: { registrations } }: KryoSnapshot): string[] =>
    registrations
      .filter(({ name }, index) => name !== AVRO_PLACEHOLDER.name || index < registrations.length - 1)
      .map(({ name, value }) => `${name} ${value?.serializerClass}`);
  const after = listed(next);
  return listed(old).every((entry, index) => entry === after[index]);
}

/** A snapshot of Kryo has no type arguments, and neither has the source that is generated from it. */
function mayLeaveKryo(next: KryoSnapshot, { job, declared }: TranscodeContext): boolean {
  if (job.flink.major === 1 || job.isDeclared || !isCollectionInterface(next.userClass)) return false;
  const isWrittenOut = job.complete || (declared?.kind === 'class' && declared.args.length > 0);
  return !(next instanceof KryoFallback && isWrittenOut);
}

function compileWithinKryo(old: KryoSnapshot, next: KryoSnapshot, context: TranscodeContext): Transcode | undefined {
  const source = new Source(old, next, context);
  const { classes } = source;
  const { job } = context;
  const converts = context.convert && scalarElements(context.declared, job.loader.find) !== undefined;
  const write: Write = (out, root) =>
    writeGraph(classes.next, out, converts ? convertNode(classes.next, root, context.declared) : root);
  if (classes.old.version !== classes.next.version) {
    const { registrations, defaultInstances } = next.settings;
    const stale =
      registrations.find(({ value }) => isFlink1Instance(value?.serializerInstance)) ??
      defaultInstances.find(({ value }) => isFlink1Instance(value));
    if (stale && job.flink.major === 2)
      return context.block(
        `The old job gave Kryo a serializer instance for ${stale.name}, which Flink 2 cannot load. A savepoint of the new job would show what takes its place.`,
      );
    if (mayLeaveKryo(next, context)) {
      const question = `Flink 2 gives a ${shortName(old.userClass)} of plain classes its own serializer, and leaves any other to Kryo.`;
      if (context.declared && !job.complete)
        return context.block(
          `${question} Give the new job's classes, even if they are the same, or write this field's type in full.`,
        );
      context.note(
        'type-assumed',
        `${question} This one is taken to stay under Kryo; if it does not, give its "type" in the plan.`,
        false,
      );
    }
    return source.rewriting(
      `${shortName(old.userClass)} is rewritten from Kryo ${classes.old.version} to Kryo ${classes.next.version}`,
      write,
    );
  }
  if (
    converts ||
    !keepsRegistrations(old.withClassNames(classes.rename), next) ||
    declaredClasses(classes.old, old.userClass).some((name) => classes.isAffected(name))
  )
    return source.rewriting(`${shortName(old.userClass)} is rewritten under Kryo`, write);
  if (!job.complete && job.classes.names().length === 0 && !job.plan.classes?.length && !job.plan.packages?.length)
    return undefined;

  // Values name classes that no snapshot does, such as those of a list's elements.
  const watch: Transcode = (input, out) => {
    const graph = source.read(input);
    if ([...graph.met].some((name) => classes.isAffected(name))) return source.transcode(graph, input, out, write);
    if (graph.stop) throw graph.stop;
    out.copy(input.bytes, graph.start, input.pos);
  };
  return Object.assign(watch, { watchesOnly: true });
}

/** What the plan must say before these classes, which values hold, can be rewritten. Nothing if no plan would do. */
export function undecidedMends(
  old: KryoSnapshot,
  held: Iterable<string>,
  context: TranscodeContext,
): Fix[] | undefined {
  const { classes } = new Source(old, undefined, context);
  const mends: Fix[] = [];
  for (const name of held) {
    try {
      classes.of(name);
    } catch (error) {
      if (error instanceof Undecided) mends.push(error.fix);
      else if (error instanceof ValueError || error instanceof Undecodable) return undefined;
      else throw error;
    }
  }
  return mends;
}

const WITHIN_KRYO: MigrationRule = {
  followsClassRules: true,
  applies: (old, next, { job }) =>
    old instanceof KryoSnapshot &&
    next instanceof KryoSnapshot &&
    renamedClass(job.plan, old.userClass) === next.userClass,
  compile: (old, next, context) => compileWithinKryo(old as KryoSnapshot, next as KryoSnapshot, context),
};

const OUT_OF_KRYO: MigrationRule = {
  followsClassRules: true,
  applies: (old, next, { job, convert }) =>
    old instanceof KryoSnapshot &&
    canWriteNatively(next) &&
    (convert || classRule(job.plan, old.userClass) !== undefined),
  compile(old, next, context) {
    const source = new Source(old as KryoSnapshot, undefined, context);
    noteRewrite(context, old.userClass!, true);
    const writer = new NativeWriter(next, source.classes.next, context);
    const message = `${old.describe().type} leaves Kryo, and becomes Flink's own ${next.describe().type}`;
    return source.rewriting(message, (out, root, size) => writer.write(out, root, size));
  },
};

export const KRYO_RULES: readonly MigrationRule[] = [WITHIN_KRYO, OUT_OF_KRYO];
