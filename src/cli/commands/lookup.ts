import type { Command } from 'commander';
import { linesOfKey } from '../../core/api/lookup.ts';
import { placeText } from '../../core/api/io.ts';
import type { Selection } from '../../core/api/types.ts';
import { open, type OpenFlags, savepointCommand } from '../open.ts';
import { printEach, reportProblem, tell, terminalProgress } from '../terminal.ts';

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
      const { lines, searches } = await linesOfKey(savepoint, flags, key, progress, reportProblem);
      if (await printEach(lines)) return;
      for (const { operator, misfit } of searches) if (misfit) tell(`${placeText({ operator })}${misfit}`);
      tell('No entry was found for this key.');
      process.exitCode ??= NOT_FOUND;
    });
}
