import { setImmediate } from 'node:timers/promises';
import { expose } from 'comlink';
import { onTestFinished } from 'vitest';
import { checkAcceptedNames } from '../../src/core/check/accepted-names.ts';
import { readClassFiles } from '../../src/cli/classes.ts';
import { savepointFiles } from '../../src/cli/node-files.ts';
import { ExplorerError } from '../../src/core/io/errors.ts';
import { unwatched } from '../../src/core/io/progress.ts';
import { memorySink } from '../../src/core/io/sink.ts';
import { toBase64 } from '../../src/core/io/text.ts';
import { exportSavepoint } from '../../src/core/migrate/export.ts';
import { makeTargetJob } from '../../src/core/job/target-job.ts';
import type { TargetJobInput } from '../../src/core/job/model.ts';
import { openAsGiven } from '../../src/core/api/open.ts';
import { Helper } from '../../src/core/api/pool/helper.ts';
import { type Thread, withPool } from '../../src/core/api/pool/pool.ts';
import type { Savepoint } from '../../src/core/savepoint/savepoint.ts';

const ALWAYS = { nsPerByte: 0, trialMs: 0, mostMetadataBytes: Infinity, batchBytes: { least: 0, most: Infinity } };

/**
 * A savepoint without and with a pool. Its helpers share this thread, but only messages reach them. Every third batch
 * is done here, and the others wait for a helper, however small the savepoint is. They die after `dieAfter` batches.
 */
export async function openPooled(path: string, { oldClasses = '', dieAfter = Infinity } = {}) {
  const files = await savepointFiles(path);
  const opening = { oldClasses: oldClasses ? readClassFiles([oldClasses]) : undefined };
  const seen = { offered: 0, helped: 0, failed: 0 };
  let die = () => {};
  const died = new Promise<void>((resolve) => (die = resolve));
  function start(): Thread {
    const { port1, port2 } = new MessageChannel();
    expose(new Helper(), port2);
    return { endpoint: port1, died, stop: () => port1.close() };
  }
  const alone = await openAsGiven(files, opening);
  const pooled = withPool(await openAsGiven(files, opening), files, opening, { threads: 2, start, worthwhile: ALWAYS });
  const pool = pooled.pool!;
  const offer = pool.offer.bind(pool);
  async function insist(...given: Parameters<typeof offer>) {
    for (; seen.helped < dieAfter; await setImmediate()) {
      const replied = offer(...given);
      if (!replied) continue;
      const reply = await replied;
      seen[reply === undefined ? 'failed' : 'helped']++;
      if (seen.helped >= dieAfter) die();
      return reply;
    }
    return undefined;
  }
  pool.offer = (...given) => (seen.offered++ % 3 === 2 ? undefined : insist(...given));
  onTestFinished(() => pool.rest());
  return { alone, pooled, seen };
}

/** All that an export gives: its files and what it counted, or its refusal. */
export async function exportOutcome(savepoint: Savepoint, input: TargetJobInput) {
  const sink = memorySink();
  try {
    const { effects, entries } = await exportSavepoint(
      savepoint,
      await makeTargetJob(savepoint, input),
      sink,
      unwatched,
      checkAcceptedNames,
    );
    const files = (await sink.written()).map(async (file) => [file.name, toBase64(await file.read(0, file.size))]);
    return { entries, effects: effects.map((one) => JSON.stringify(one)).sort(), files: await Promise.all(files) };
  } catch (error) {
    if (!(error instanceof ExplorerError)) throw error;
    return { refusal: `${error.name}: ${error.message}` };
  }
}
