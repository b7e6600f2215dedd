import { expect, test } from 'vitest';
import { type DeclaredOperator, known, unknown } from '../model/job-declaration.ts';
import { joinDeclarations, parseProbed } from './probed.ts';

const ID = 'a'.repeat(32);
const AT = { className: 'com.acme.Job$Count', file: 'Job.java', line: 12 };
const UNREAD = { reason: 'not followed', needs: 'flink-lib' } as const;

const state = (name: string, more = {}) => ({ name, kind: 'value', schema: known({}), ...more }) as const;

/** A job of one operator, which opened with the state `count`. */
function probed(...codes: string[]) {
  const operator = {
    id: ID,
    uid: null,
    uidHash: null,
    name: 'Count',
    inputs: [],
    parallelism: 2,
    maxParallelism: null,
  };
  const problems = codes.map((code) => ({ code, at: AT }));
  const operators = [{ ...operator, keyedInputs: 1, key: null, states: [], problems }];
  const job = parseProbed(JSON.stringify({ mainClass: 'com.acme.Job', operators, problems: [] }));
  return { ...job, operators: [{ ...job.operators[0], states: [state('count')] }] };
}

function read(more: Partial<DeclaredOperator> = {}) {
  const operator = {
    id: known(ID),
    parallelism: known(1),
    maxParallelism: unknown(UNREAD),
    key: { type: unknown(UNREAD), selectors: [known('user')] },
    states: [state('count', { schema: unknown(UNREAD), javaType: 'java.lang.Long', at: AT }), state('late')],
    gaps: [],
  };
  return { operators: [{ ...operator, ...more }], gaps: [UNREAD] };
}

const joined = (...jobs: Parameters<typeof joinDeclarations>) => joinDeclarations(...jobs).operators[0];

test("the probe's facts win, and the reading adds selectors, types and lines", () => {
  expect(joinDeclarations(probed(), read())).toMatchObject({
    gaps: [],
    operators: [
      {
        parallelism: known(2),
        maxParallelism: known(null),
        key: { selectors: [known('user')] },
        states: [state('count', { javaType: 'java.lang.Long', at: AT })],
      },
    ],
  });
});

test('a whole reading supplies the states that are declared later', () => {
  expect(joined(probed('lazy'), read())).toMatchObject({ gaps: [], states: [{}, { name: 'late', isLazy: true }] });
});

test('code that was neither run nor read stays a gap, at its line', () => {
  const gap = { at: { file: 'com/acme/Job.java', line: 12 } };
  expect(joined(probed('lazy'), read({ id: unknown(UNREAD) })).gaps).toMatchObject([gap]);
  expect(joined(probed('lazy'), read({ gaps: [UNREAD] })).gaps).toMatchObject([gap, { needs: undefined }]);
  expect(joined(probed(), read({ gaps: [UNREAD] })).gaps).toEqual([]);
});

test('an operator that did not open stays unknown, whatever was read', () => {
  expect(joined(probed('thrown'), read()).gaps).toHaveLength(1);
});

test('the reading stands unconfirmed where main() did not get to execute', () => {
  const stopped = parseProbed(JSON.stringify({ mainClass: 'Job', operators: [], problems: [{ code: 'refused' }] }));
  const whole = { ...read(), gaps: [] };
  expect(joinDeclarations(stopped, whole)).toEqual({ ...whole, gaps: stopped.gaps });
});
