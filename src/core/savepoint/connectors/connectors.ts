import { ExplorerError } from '../../io/errors.ts';
import { type Progress, unwatched } from '../../io/progress.ts';
import type { Problem } from '../part.ts';
import type { Operator, Savepoint } from '../savepoint.ts';
import { byteElements, holdsBytes, listNamed } from './elements.ts';
import { READER_STATE } from './kafka-formats.ts';
import { COMMITTER_STATE, type KafkaSink, readKafkaSink, WRITER_STATE } from './kafka-sink.ts';
import { coordinatorBytes, type KafkaSource, kafkaTable, readKafkaSource } from './kafka-source.ts';
import { exactly, readVersion, readVersioned, type Versioned } from './versioned.ts';

/** The states in which Flink keeps what a connector serialized itself. */
const CONNECTOR_STATES = [READER_STATE, WRITER_STATE, COMMITTER_STATE, 'bucket-states'];

/** The state of a coordinator or a connector that is not recognised. */
export interface OpaqueState {
  /** Null for the coordinator. */
  readonly state: string | null;
  readonly subtask: number | null;
  /** Of the connector's own serializer. Null where the bytes are not in Flink's frame, and are given whole. */
  readonly version: number | null;
  readonly size: number;
  readonly bytes: Uint8Array;
}

/** What one operator holds for its connector, as plain data. */
export interface ConnectorState {
  /** The operator's id. */
  readonly operator: string;
  readonly uid: string | null;
  readonly name: string | null;
  readonly source: KafkaSource | null;
  readonly sink: KafkaSink | null;
  readonly others: readonly OpaqueState[];
}

export interface Connectors {
  readonly operators: readonly ConnectorState[];
  readonly problems: readonly Problem[];
}

function opaque(
  state: string | null,
  subtask: number | null,
  whole: Uint8Array,
  frame: Versioned | undefined,
): OpaqueState {
  const bytes = Uint8Array.from(frame?.bytes ?? whole);
  return { state, subtask, version: frame?.version ?? null, size: bytes.length, bytes };
}

async function readOperator(savepoint: Savepoint, operator: Operator): Promise<ConnectorState> {
  const source = await readKafkaSource(savepoint, operator);
  const sink = await readKafkaSink(savepoint, operator);
  const others: OpaqueState[] = [];
  const coordinator = source?.enumerator ? undefined : await coordinatorBytes(savepoint, operator);
  if (coordinator) {
    const frame = exactly(coordinator, (input) => {
      readVersion(input, 0, 1);
      return readVersioned(input);
    });
    others.push(opaque(null, null, coordinator, frame));
  }
  for (const name of CONNECTOR_STATES) {
    const state = listNamed(operator, name);
    if (!state || !holdsBytes(state) || name === source?.state || sink?.states.includes(name)) continue;
    for (const { subtask, value } of await byteElements(state))
      others.push(opaque(name, subtask, value, exactly(value, readVersioned)));
  }
  const { id, uid, name } = operator;
  return { operator: id, uid, name, source: source ? kafkaTable(source) : null, sink: sink ?? null, others };
}

/** The operators that hold the state of a connector or a coordinator. Damage in one does not hide the others. */
export async function readConnectors(
  savepoint: Savepoint,
  operators = savepoint.operators,
  progress: Progress = unwatched,
): Promise<Connectors> {
  const found: ConnectorState[] = [];
  const problems: Problem[] = [];
  progress.begin('Reading the state of connectors', operators.length);
  for (const operator of operators) {
    try {
      const state = await readOperator(savepoint, operator);
      if (state.source || state.sink || state.others.length > 0) found.push(state);
    } catch (error) {
      if (!(error instanceof ExplorerError)) throw error;
      problems.push({ message: error.message, operator: operator.id });
    }
    await progress.advance(1);
  }
  return { operators: found, problems };
}
