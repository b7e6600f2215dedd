import { timeSlicer } from '../io/progress.ts';
import { settle } from '../io/pending.ts';
import { hasRecordsInFlight } from '../savepoint/metadata/model.ts';
import { rewriteStates, type Stage } from '../savepoint/rewrite.ts';
import type { Operator, Savepoint, StatePiece } from '../savepoint/savepoint.ts';
import { type StateInfo, withSchema } from '../savepoint/state-info.ts';
import { sameSnapshot } from '../families/shared/envelope.ts';
import { type TypeSerializerSnapshot, walkSnapshots } from '../model/snapshot.ts';
import type { Ledger } from './log.ts';
import type { NewJob, NoSuccessor } from '../job/model.ts';
import { stateRule } from '../plan/rules.ts';
import type { StateRule } from '../plan/schema.ts';
import type { Mend } from '../model/report.ts';
import type { Step } from './step.ts';
import { transcodingStage } from './entries.ts';
import { changesBytes, type Site } from '../families/shared/transcode.ts';
import { siteAt } from './transcode-context.ts';
import { compileAcrossTtl } from './ttl.ts';
import { noteKept, noteNames, noteStateRule } from '../families/shared/rule-notes.ts';
import { TTL, withoutTtl } from '../families/basic/ttl.ts';

const IN_FLIGHT =
  'Its types change, but this is an unaligned checkpoint. The records in flight were written by the old serializers ' +
  'and have no snapshots, so they cannot be rewritten. Restore the old job from it, and take a savepoint.';

const WHY_KEYS_STAY = {
  key: "A key's class cannot change: its hash, which only the job's own code computes, decides which subtask holds it.",
  namespace: "A namespace's class cannot change: it is a part of every key and timer.",
} as const;

/** Keys and namespaces keep their bytes and their snapshots, so the new job must read them as they are. */
function checkUnchanged(
  slot: keyof typeof WHY_KEYS_STAY,
  old: TypeSerializerSnapshot | undefined,
  next: TypeSerializerSnapshot | undefined,
  site: Site,
): void {
  if (!old || !next) return;
  const verdict = next.resolveSchemaCompatibility(old);
  const usesKryo = [...walkSnapshots(old)].some((snapshot) => snapshot.describe().family === 'kryo');
  const at = site.within({ field: slot });
  noteKept(site, slot, old);
  if (usesKryo && site.oldKnowledge.flinkMajor !== site.newKnowledge.flinkMajor) {
    at.block(`The ${slot} is stored with a Kryo that this Flink misreads, and keys keep their bytes.`);
  } else if (!sameSnapshot(old, next) && verdict !== 'as-is' && verdict !== 'reconfigured') {
    at.block(WHY_KEYS_STAY[slot]);
  } else if (usesKryo) {
    // Under Kryo equal snapshots hide a changed class, which only its rule can tell.
    if (changesBytes(at.compile(old, next))) at.block(WHY_KEYS_STAY[slot]);
  }
}

function blockMissing({ cause, className, message }: NoSuccessor, { operator, state }: StateRule, site: Site): void {
  const renamed: Mend = { label: 'It has another name', patch: { classes: [{ from: className }] }, asks: 'to' };
  const dropped: Mend = { label: 'Drop the state', patch: { states: [{ operator, state, drop: true }] } };
  site.block(message, ...(cause === 'gone' ? [renamed, dropped] : []));
}

interface Migrated {
  readonly info: StateInfo;
  readonly stage: ((piece: StatePiece) => Stage) | undefined;
  readonly isShareable: boolean;
}

function migrateState(
  savepoint: Savepoint,
  isUnaligned: boolean,
  operator: Operator,
  piece: StatePiece,
  job: NewJob,
  ledger: Ledger,
): Migrated | undefined {
  const { info, schema: old } = piece;
  const rule = stateRule(job.plan, operator, info.name);
  const convertMend = {
    label: 'Convert it',
    patch: { states: [{ operator: rule.operator, state: info.name, convert: true }] },
  };
  const settings = {
    job,
    oldKnowledge: savepoint.knowledge,
    convert: rule.convert === true,
    convertMend,
    isLast: info.kind !== 'list',
  };
  const site = siteAt({ operator: operator.id, state: info.name }, settings, ledger);

  const { schema: next, missing, assumed, overrulesType } = job.successor(operator, piece);
  for (const one of missing) blockMissing(one, rule, site);
  if (missing.length > 0) return undefined;
  for (const { path, message } of assumed) (path ? site.within({ field: path }) : site).note('doubt', message, false);
  checkUnchanged('key', old.key, next.key, site);
  checkUnchanged('namespace', old.namespace, next.namespace, site);
  const keySite = site.within({ field: 'mapKey', isLast: true });
  const ofMapKey = site.observe(() => old.mapKey && keySite.compile(old.mapKey, next.mapKey!));
  const ofValue = site.observe(() => old.value && compileAcrossTtl(old.value, next.value!, operator, rule, site));
  const [mapKey, value] = [ofMapKey.transcode, ofValue.transcode];

  // TTL comes and goes without a conversion.
  const keepsTtl = old.value !== undefined && TTL.is(old.value) === TTL.is(next.value!);
  let changes = ofMapKey.changes || (ofValue.changes && (keepsTtl || job.loader.changesMajor));
  for (const slot of (['mapKey', 'value'] as const).filter((one) => old[one])) {
    noteNames(site, old[slot]!, next[slot]!);
    changes ||= !sameSnapshot(withoutTtl(old[slot]!), withoutTtl(next[slot]!));
  }
  noteStateRule(site, operator, info, { old: old.value, next: next.value, changes, overrulesType }, rule);

  const keepsTypes = (['mapKey', 'value'] as const).every((slot) => !old[slot] || sameSnapshot(old[slot], next[slot]!));
  if (keepsTypes && !mapKey && !value) return undefined;
  if (([mapKey, value].some(changesBytes) || !keepsTypes) && isUnaligned) site.block(IN_FLIGHT);
  const addsTtl = old.value !== undefined && !keepsTtl && !TTL.is(old.value);
  return {
    info: withSchema(info, { ...next, key: old.key, namespace: old.namespace }),
    stage: (mapKey ?? value) && transcodingStage(operator, piece, { mapKey, value, addsTtl }, site, ledger),
    // Map keys that change are compared with those of earlier batches.
    isShareable: !changesBytes(mapKey),
  };
}

/** Gives every state the snapshots that the new job would make, and values to match. */
export const migrateSchemas: Step = async (savepoint, job, ledger) => {
  const isUnaligned = savepoint.operators.some(hasRecordsInFlight);
  const letOthersIn = timeSlicer();
  const ofOperator = new Map<Operator, Map<StateInfo, Migrated | undefined>>();
  for (const operator of savepoint.operators) {
    // Subtasks with equal headers share the objects in them, and then share the work.
    const known = new Map<StateInfo, Migrated | undefined>();
    ofOperator.set(operator, known);
    for (const piece of operator.states.flatMap(({ pieces }) => pieces)) {
      if (known.has(piece.info)) continue;
      known.set(piece.info, await settle(() => migrateState(savepoint, isUnaligned, operator, piece, job, ledger)));
      await letOthersIn();
    }
  }
  return rewriteStates(savepoint, (operator, piece) => {
    const { info, stage, isShareable } = ofOperator.get(operator)!.get(piece.info) ?? {};
    return info && { info, stage: stage && (() => stage(piece)), isShareable };
  });
};
