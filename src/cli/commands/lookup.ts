import type { Command } from 'commander';
import { dumpLines } from '../../core/query/dump.ts';
import { narrowToKey } from '../../core/query/lookup.ts';
import { type Selection, selectStates } from '../../core/savepoint/select.ts';
import { type OpenFlags, open, savepointCommand } from '../open.ts';
import { printEach } from '../output.ts';
import { terminalProgress } from '../progress.ts';
import { placeText, reportProblem, tell } from '../terminal.ts';

const NOT_FOUND = 1;

export function addLookup(program: Command): void {
  savepointCommand(program, 'lookup', 'print all states, windows and timers of one key as JSON Lines', [
    'savepoint-3c7c0a customer-17',
    `savepoint-3c7c0a '["eu", 42]' --operator sessions`,
  ])
    .argument('<key>', 'plain text for a String or a number, otherwise JSON as dump prints it')
    .option('--operator <uid-or-id>', 'only this operator')
    .option('--state <name>', 'only this state')
    .action(async (path: string, key: string, flags: Selection & OpenFlags) => {
      const progress = terminalProgress();
      const savepoint = await open(path, flags, progress);
      savepoint.problems.forEach(reportProblem);
      const { states, searches } = await narrowToKey(savepoint, selectStates(savepoint, flags), key, reportProblem);
      if (await printEach(dumpLines(savepoint, states, progress, reportProblem))) return;
      for (const { operator, misfit } of searches) if (misfit) tell(`${placeText({ operator })}${misfit}`);
      tell('No entry was found for this key.');
      process.exitCode ??= NOT_FOUND;
    });
}
