import * as v from 'valibot';
import { registryWith } from '../families/families.ts';
import { SnapshotRegistry } from '../families/shared/registry.ts';
import { ExplorerError } from '../io/errors.ts';
import { ByteReader } from '../io/reader.ts';
import { fromBase64 } from '../io/text.ts';
import {
  type CodeLocation,
  type DeclaredKey,
  type DeclaredOperator,
  type DeclaredState,
  type Fact,
  type Gap,
  type JobDeclaration,
  type JobFailure,
  known,
  unknown,
} from '../model/job-declaration.ts';
import { isKeyed, scopeOf } from '../model/state-schema.ts';
import { type Header, readKeyedHeader, readOperatorHeader } from '../savepoint/header.ts';
import { schemaOf } from '../savepoint/state-info.ts';

// What the probe in src/jvm/probe prints, and how it completes the reading of a job's classes.

const Problem = v.object({
  code: v.picklist([
    'no-job',
    'several-jobs',
    'batch',
    'time',
    'refused',
    'linkage',
    'invalid',
    'thrown',
    'restoring',
    'lazy',
    'too-much-code',
  ]),
  exception: v.optional(v.string(), ''),
  message: v.optional(v.string(), ''),
  at: v.optional(v.object({ className: v.string(), file: v.nullable(v.string()), line: v.number() })),
});
type Problem = v.InferOutput<typeof Problem>;

const Operator = v.object({
  id: v.string(),
  uid: v.nullable(v.string()),
  uidHash: v.nullable(v.string()),
  name: v.string(),
  inputs: v.array(v.number()),
  parallelism: v.number(),
  maxParallelism: v.nullable(v.number()),
  keyedInputs: v.number(),
  /** Headers are in base64. This one has no state, and each state's has that state alone. */
  key: v.nullable(v.string()),
  states: v.array(
    v.object({
      name: v.string(),
      isKeyed: v.boolean(),
      isLazy: v.boolean(),
      header: v.string(),
      ttlMillis: v.optional(v.string()),
      hasAsyncTtl: v.optional(v.boolean()),
    }),
  ),
  problems: v.array(Problem),
});
type Operator = v.InferOutput<typeof Operator>;

const Answer = v.object({ mainClass: v.string(), operators: v.array(Operator), problems: v.array(Problem) });

/** The gaps that are about code which the probe did not run. A whole reading of that code closes them. */
const CODE_NOT_RUN = new Set<Problem['code']>(['restoring', 'lazy', 'too-much-code']);

interface ProbedGap extends Gap {
  readonly code: Problem['code'];
}

const isAboutCodeNotRun = (gap: Gap | ProbedGap): boolean => 'code' in gap && CODE_NOT_RUN.has(gap.code);

function locationOf({ at }: Problem): CodeLocation | undefined {
  if (!at) return undefined;
  const folder = at.className.slice(0, at.className.lastIndexOf('.') + 1).replaceAll('.', '/');
  return {
    className: at.className,
    file: at.file === null ? undefined : folder + at.file,
    line: at.line > 0 ? at.line : undefined,
  };
}

/** `step` is what was running. */
function gapOf(problem: Problem, step: 'main()' | 'opening the operator'): ProbedGap {
  const { code, exception, message } = problem;
  const thrown = `${step} threw ${exception}${message && `: ${message}`}`;
  const gaps: Record<Problem['code'], Gap> = {
    'no-job': { reason: 'main() ended without executing a job', needs: 'arguments' },
    'several-jobs': { reason: 'main() submits several jobs, and only the first was looked at' },
    batch: { reason: 'the job runs in batch mode, which restores no savepoint' },
    time: { reason: `${step} did not end within the time limit` },
    refused: { reason: `${step} was refused something. ${message}` },
    linkage: { reason: thrown, needs: 'classes' },
    invalid: { reason: thrown },
    thrown: { reason: thrown, needs: step === 'main()' ? 'arguments' : undefined },
    restoring: { reason: `the operator could not be opened as on a restore, with empty states (${exception})` },
    lazy: { reason: 'the operator may declare a state while it processes records, which the probe does not do' },
    'too-much-code': { reason: 'the operator calls too much code to rule out states that it declares later' },
  };
  return { ...gaps[code], at: locationOf(problem), code };
}

/** Only Flink's own refusal of a graph or a type is sure to happen on a cluster too. */
function failureAmong(problems: readonly Problem[]): JobFailure | undefined {
  const problem = problems.find(({ code }) => code === 'invalid');
  return problem && { exception: problem.exception, message: problem.message, at: locationOf(problem) };
}

function readHeader(base64: string, keyed: boolean, registry: SnapshotRegistry): Fact<Header> {
  const input = new ByteReader(fromBase64(base64), { file: "the probe's answer", offset: 0 });
  try {
    const header = keyed ? readKeyedHeader(input, registry) : readOperatorHeader(input, registry, 1);
    return header.unreadable === undefined ? known(header) : unknown({ reason: header.unreadable.message });
  } catch (error) {
    if (!(error instanceof ExplorerError)) throw error;
    return unknown({ reason: error.message });
  }
}

function keyOf({ key, keyedInputs }: Operator, registry: SnapshotRegistry): DeclaredKey | null {
  if (keyedInputs === 0) return null;
  const header =
    key === null ? unknown({ reason: "the key's serializer could not be made" }) : readHeader(key, true, registry);
  const selector = unknown({ reason: 'the probe does not see what a key selector computes' });
  return {
    type: header.known ? known(header.value.key!) : header,
    selectors: Array.from({ length: keyedInputs }, () => selector),
  };
}

const ASYNC_TTL = unknown({
  reason: 'a state of the asynchronous API has its TTL on ForSt, and not on other backends',
});

function operatorOf(operator: Operator, registry: SnapshotRegistry): DeclaredOperator {
  const states: DeclaredState[] = [];
  const gaps: Gap[] = operator.problems.map((problem) => gapOf(problem, 'opening the operator'));
  for (const { name, isKeyed: keyed, isLazy, header: bytes, ttlMillis, hasAsyncTtl } of operator.states) {
    const header = readHeader(bytes, keyed, registry);
    if (!header.known) {
      gaps.push({ reason: `the declaration of the state ${name} cannot be read: ${header.reason}` });
      continue;
    }
    const info = header.value.states[0]!;
    states.push({
      name,
      kind: info.kind,
      schema: hasAsyncTtl ? ASYNC_TTL : known(schemaOf(info, header.value.key)),
      ttlMillis: ttlMillis === undefined ? undefined : known(BigInt(ttlMillis)),
      isLazy: isLazy || undefined,
    });
  }
  return {
    id: known(operator.id),
    uid: operator.uid ?? undefined,
    uidHash: operator.uidHash?.toLowerCase(),
    name: operator.name,
    inputs: operator.inputs,
    parallelism: known(operator.parallelism),
    maxParallelism: known(operator.maxParallelism),
    key: keyOf(operator, registry),
    states,
    gaps,
    failure: failureAmong(operator.problems),
  };
}

/** Parses the line that the probe prints for a job. */
export function parseProbed(line: string, registry: SnapshotRegistry = registryWith([], [])): JobDeclaration {
  const { mainClass, operators, problems } = v.parse(Answer, JSON.parse(line));
  return {
    mainClass,
    operators: operators.map((operator) => operatorOf(operator, registry)),
    gaps: problems.map((problem) => gapOf(problem, 'main()')),
    failure: failureAmong(problems),
  };
}

const isSameState = (left: DeclaredState, right: DeclaredState): boolean =>
  left.name === right.name && scopeOf(left.kind) === scopeOf(right.kind);

/** Advice to give `--flink-lib` is spent. */
const spent = <T extends Gap>(gap: T): T => (gap.needs === 'flink-lib' ? { ...gap, needs: undefined } : gap);

function withKey(state: DeclaredState, key: DeclaredKey | null): DeclaredState {
  const { schema } = state;
  if (!schema.known) return { ...state, schema: spent(schema) };
  return isKeyed(state.kind) && key?.type.known
    ? { ...state, schema: known({ ...schema.value, key: key.type.value }) }
    : state;
}

function joinOperator(probed: DeclaredOperator, read: DeclaredOperator): DeclaredOperator {
  const seen = probed.states.map((state) => {
    const other = read.states.find((one) => isSameState(one, state) && one.kind === state.kind);
    return { ...state, javaType: other?.javaType, at: other?.at };
  });
  // Where the probe left no gap, a state that it did not see is on a path that this launch does not take.
  const unseen = read.states
    .filter((state) => probed.gaps.length > 0 && !seen.some((one) => isSameState(one, state)))
    .map((state) => withKey({ ...state, isLazy: true }, probed.key));
  const isReadWhole = read.gaps.length === 0 && !read.failure;
  const notRun = probed.gaps.some(isAboutCodeNotRun);
  return {
    ...probed,
    key: probed.key && {
      type: probed.key.type.known ? probed.key.type : (read.key?.type ?? probed.key.type),
      selectors: (read.key ?? probed.key).selectors.map((selector) => (selector.known ? selector : spent(selector))),
    },
    states: [...seen, ...unseen],
    gaps: [
      ...probed.gaps.filter((gap) => !(isReadWhole && isAboutCodeNotRun(gap))),
      ...(notRun ? read.gaps.map(spent) : []),
    ],
    failure: probed.failure ?? (probed.gaps.length > 0 ? read.failure : undefined),
    className: read.className,
    windows: read.windows,
    at: read.at,
  };
}

/**
 * The probe's facts, with what only reading the classes finds: states that are declared while records are processed,
 * source lines, key selectors and Java types. An operator that was not read keeps the probe's gaps.
 */
export function joinDeclarations(probed: JobDeclaration, read: JobDeclaration | undefined): JobDeclaration {
  if (!read) return probed;
  // Real Flink did not get as far as the reading did, so the reading stands, but unconfirmed.
  if (probed.operators.length === 0 && !probed.failure)
    return { ...read, gaps: [...probed.gaps, ...read.gaps.map(spent)] };
  const byId = new Map(read.operators.flatMap((one) => (one.id.known ? [[one.id.value, one] as const] : [])));
  return {
    ...probed,
    operators: probed.operators.map((operator) => {
      const other = operator.id.known ? byId.get(operator.id.value) : undefined;
      return other ? joinOperator(operator, other) : operator;
    }),
  };
}
