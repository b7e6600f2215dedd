import murmur from 'murmurhash3js-revisited';
import { LIMITS } from '../../io/limits.ts';
import { fromHex, toHex } from '../../io/text.ts';
import { sameValue } from '../../java/evaluation/joins.ts';
import {
  type Instance,
  int,
  nativeOf,
  string,
  textOf,
  TRUE,
  Unknowable,
  type Value,
  wholeNumber,
} from '../../java/evaluation/values.ts';
import { type Fact, type Gap, known, unknown } from '../../model/job-declaration.ts';
import { operatorIdOf } from '../../model/operator-id.ts';
import { flagOf, KEYS, numberOf } from './api/settings.ts';
import { gapOf, illegalArgument, illegalState, textFact, unsupported } from './flink-objects.ts';
import {
  Environment,
  type Key,
  type Operation,
  parallelismOf,
  type Property,
  propertyOf,
  type Transformation,
} from './transformation.ts';

// Mirrors StreamGraphGenerator, the chaining of StreamingJobGraphGenerator, and StreamGraphHasherV2.

export interface Edge {
  readonly from: Node;
  readonly to: Node;
  /** Whether the job asked for forward partitioning, for another one, or for none. */
  readonly isForward: boolean | undefined;
  /** Why the job may have another edge in its place. */
  readonly doubt?: Gap | undefined;
}

export interface Node {
  readonly transformation: Transformation;
  readonly operation: Operation;
  readonly keys: readonly Key[];
  readonly name: string | undefined;
  readonly uid: Value | undefined;
  readonly hasUid: Fact<boolean>;
  readonly uidHash: Value | undefined;
  readonly parallelism: Value;
  /** -1 where it is not set. */
  readonly maxParallelism: Value;
  readonly chaining: Value;
  readonly group: Value;
  readonly inputs: Edge[];
  readonly outputs: Edge[];
}

type Outlet = Omit<Edge, 'to'>;

const DEFAULT_GROUP = string('default');

function areSame(what: string, left: Value, right: Value): Fact<boolean> {
  const doubt = [left, right].find((value) => value.kind === 'unknown');
  return sameValue(left, right) ? known(true) : doubt ? unknown(gapOf(what, doubt)) : known(false);
}

/** One that is false decides, whatever is not known. */
function all(facts: readonly Fact<boolean>[]): Fact<boolean> {
  return facts.find((fact) => fact.known && !fact.value) ?? facts.find((fact) => !fact.known) ?? known(true);
}

export class StreamGraph {
  /** Inputs first. */
  readonly nodes: Node[] = [];
  /** Why there may be more of them. */
  readonly gaps: Gap[] = [];
  private edges = 0;
  private readonly outlets = new Map<Transformation, readonly Outlet[]>();
  private readonly chained = new Map<Edge, Fact<boolean>>();

  /** `transformations` have their inputs before them, and each sink's operators in its place. */
  constructor(
    private readonly environment: Instance,
    transformations: readonly Transformation[],
    private readonly doubts: ReadonlyMap<Transformation, Gap>,
    private readonly choices: ReadonlyMap<Transformation, Gap>,
  ) {
    const used = new Set(transformations.filter(({ isListed }) => isListed));
    for (const { inputs } of used) for (const input of inputs) used.add(input);
    for (const each of transformations) if (used.has(each)) this.outlets.set(each, this.add(each));
  }

  private get defaultParallelism(): Value {
    const set = parallelismOf(this.environment);
    return wholeNumber(set) === -1 ? nativeOf(this.environment, Environment)!.defaultParallelism : set;
  }

  private add(transformation: Transformation): readonly Outlet[] {
    const { shape } = transformation;
    const inputs = transformation.inputs.flatMap((input) => this.outlets.get(input) ?? []);
    if ((this.edges += inputs.length) > 20 * LIMITS.operators)
      throw new Unknowable('its operators have too many inputs');
    const name = textOf(propertyOf(transformation, 'name'));
    const doubt = this.choices.get(transformation);
    if (doubt) return inputs.map((input) => ({ ...input, doubt }));
    switch (shape.kind) {
      case 'unknown':
        return (this.gaps.push(shape.gap), []);
      case 'sink':
      case 'union':
      case 'side-output':
        return inputs;
      case 'partition':
        return inputs.map((input) => ({ ...input, isForward: shape.isForward }));
      default: {
        const prefix = { source: 'Source: ', 'legacy-sink': 'Sink: ', operator: '' }[shape.kind];
        return [
          { from: this.addNode(transformation, inputs, shape.operation, name && prefix + name), isForward: undefined },
        ];
      }
    }
  }

  private addNode(
    transformation: Transformation,
    inputs: readonly Outlet[],
    operation: Operation,
    name: string | undefined,
  ): Node {
    const property = (key: Property): Value | undefined => {
      const value = propertyOf(transformation, key);
      return value?.kind === 'null' || (value?.kind === 'primitive' && value.value === -1) ? undefined : value;
    };
    const hasUid = property('hasUid');
    const node: Node = {
      transformation,
      keys: transformation.keys,
      uid: property('uid'),
      hasUid: hasUid?.kind === 'unknown' ? unknown(gapOf('the uid', hasUid)) : known(hasUid === TRUE),
      uidHash: property('uidHash'),
      parallelism: property('parallelism') ?? this.defaultParallelism,
      maxParallelism: property('maxParallelism') ?? numberOf(this.environment, KEYS.MAX_PARALLELISM) ?? int(-1),
      chaining: property('chaining')!,
      group: property('group') ?? this.inheritedGroup(inputs),
      inputs: [],
      outputs: [],
      operation,
      name,
    };
    for (const { from, isForward, doubt } of inputs) {
      const isSame = areSame('', from.parallelism, node.parallelism);
      if (isForward && isSame.known && !isSame.value && doubt) this.gaps.push(doubt);
      else if (isForward && isSame.known && !isSame.value)
        throw unsupported(
          `Forward partitioning from ${from.name} to ${node.name} does not allow a change of parallelism.`,
        );
      const edge = { from, to: node, isForward, doubt };
      node.inputs.push(edge);
      from.outputs.push(edge);
    }
    const generates = flagOf(this.environment, KEYS.AUTO_GENERATE_UIDS, true);
    if (generates.known && !generates.value && node.hasUid.known && !node.hasUid.value && !node.uidHash)
      throw illegalState(`Generated uids are disabled, but the operator ${node.name} has neither a uid nor a hash.`);
    this.nodes.push(node);
    return node;
  }

  private inheritedGroup(inputs: readonly Outlet[]): Value {
    const groups = inputs.map(({ from }) => from.group);
    if (groups.every((group) => sameValue(group, groups[0]))) return groups[0] ?? DEFAULT_GROUP;
    const doubt = groups.find((group) => group.kind === 'unknown');
    const choice = inputs.find((input) => input.doubt)?.doubt;
    return doubt ? { ...doubt } : choice ? { kind: 'unknown', reason: choice.reason } : DEFAULT_GROUP;
  }

  isChained(edge: Edge): Fact<boolean> {
    if (!this.chained.has(edge)) this.chained.set(edge, this.canChain(edge));
    return this.chained.get(edge)!;
  }

  private canChain({ from, to, isForward, doubt }: Edge): Fact<boolean> {
    const { environment } = this;
    if (to.transformation.inputs.length > 1 || isForward === false) return known(false);
    if (doubt) return unknown(doubt);
    if (to.inputs.length > 1) return known(false);
    const allows = ({ chaining }: Node, wanted: RegExp): Fact<boolean> => {
      const strategy = textFact('the chaining strategy', chaining);
      return strategy.known ? known(wanted.test(strategy.value)) : strategy;
    };
    const ignoresMax = flagOf(environment, KEYS.OPERATOR_CHAINING_CHAIN_OPERATORS_WITH_DIFFERENT_MAX_PARALLELISM, true);
    const sameMax = areSame('the max parallelism', from.maxParallelism, to.maxParallelism);
    const behindLegacySource = to.operation.yields
      ? this.ofChainHead(from, ({ operation }) => known(!operation.isLegacySource))
      : known(true);
    return all([
      flagOf(environment, KEYS.OPERATOR_CHAINING, true),
      areSame('the slot sharing group', from.group, to.group),
      areSame('the parallelism', from.parallelism, to.parallelism),
      allows(from, /^(?!NEVER)/),
      allows(
        to,
        from.inputs.length === 0 && !from.operation.isLegacySource ? /^(ALWAYS|HEAD_WITH_SOURCES)$/ : /^ALWAYS$/,
      ),
      sameMax.known && sameMax.value ? sameMax : !ignoresMax.known || ignoresMax.value ? ignoresMax : sameMax,
      behindLegacySource,
    ]);
  }

  /** A fact about the head of the node's chain. It is known also where all the nodes that could be the head agree. */
  ofChainHead<T>(node: Node, factOf: (head: Node) => Fact<T>): Fact<T> {
    const candidates: Fact<T>[] = [];
    let doubt: Gap | undefined;
    const reached = new Set([node]);
    for (const at of reached) {
      const chains = at.inputs.map((edge) => ({ from: edge.from, isChained: this.isChained(edge) }));
      if (!chains.some(({ isChained }) => isChained.known && isChained.value)) candidates.push(factOf(at));
      for (const { from, isChained } of chains) {
        if (!isChained.known) doubt ??= isChained;
        if (!isChained.known || isChained.value) reached.add(from);
      }
    }
    const [first] = candidates as [Fact<T>];
    return !doubt || candidates.every((each) => each.known && first.known && each.value === first.value)
      ? first
      : unknown(doubt);
  }

  maxParallelismOf(node: Node): Fact<number | null> {
    return this.ofChainHead(node, ({ maxParallelism }) => {
      const number = wholeNumber(maxParallelism);
      return number === undefined
        ? unknown(gapOf('the max parallelism', maxParallelism))
        : known(number > 0 ? number : null);
    });
  }

  /** With a `doubt` about the topology, only ids that come from a uid are known. */
  ids(doubt: Gap | undefined): Map<Node, Fact<string>> {
    const ids = new Map<Node, Fact<string>>();
    // Up to the first operator that the job may be without, all paths number the operators alike.
    let vague: Gap | undefined = doubt ?? this.nodes.map(({ hasUid }) => hasUid).find((hasUid) => !hasUid.known);
    const queue = this.nodes.filter(({ inputs }) => inputs.length === 0);
    const visited = new Set(queue);
    const uids = new Set<string>();
    for (const node of queue) {
      const { hasUid, uid, inputs, outputs } = node;
      const absence = this.doubts.get(node.transformation);
      vague ??= absence;
      if (absence) ids.set(node, unknown(absence));
      else if (hasUid.known && hasUid.value) {
        const text = textFact('the uid', uid);
        if (text.known && uids.has(text.value)) throw illegalArgument(`Two operators have the uid "${text.value}".`);
        if (text.known) uids.add(text.value);
        ids.set(node, text.known ? known(operatorIdOf(text.value)) : text);
      } else if (inputs.every(({ from }) => ids.has(from))) {
        ids.set(node, !hasUid.known ? hasUid : vague ? unknown(vague) : this.generatedId(node, ids));
      } else {
        visited.delete(node);
        continue;
      }
      for (const { to } of outputs) if (!visited.has(to)) queue.push((visited.add(to), to));
    }
    return ids;
  }

  private generatedId({ inputs, outputs }: Node, ids: ReadonlyMap<Node, Fact<string>>): Fact<string> {
    const chains = outputs.map((edge) => {
      const [isChained, absence] = [this.isChained(edge), this.doubts.get(edge.to.transformation)];
      return absence && isChained.known && isChained.value ? unknown(absence) : isChained;
    });
    const before = inputs.map(({ from }) => ids.get(from)!);
    const lacking = [...chains, ...before].find((fact) => !fact.known);
    if (lacking) return lacking;
    // The number of nodes so far, once for the node and once for each operator that is chained to it.
    const counts = new DataView(new ArrayBuffer(4 * (1 + chains.filter((each) => each.known && each.value).length)));
    for (let at = 0; at < counts.byteLength; at += 4) counts.setInt32(at, ids.size, true);
    const hash = fromHex(murmur.x64.hash128(new Uint8Array(counts.buffer)));
    for (const half of [hash.subarray(0, 8), hash.subarray(8)]) half.reverse();
    for (const input of before)
      if (input.known) fromHex(input.value).forEach((byte, at) => (hash[at] = (hash[at]! * 37) ^ byte));
    return known(toHex(hash));
  }
}
