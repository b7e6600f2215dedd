import type { Command } from 'commander';
import { dumpLines } from '../../core/query/dump.ts';
import { type Selection, selectStates } from '../../core/savepoint/select.ts';
import { type OpenFlags, open, savepointCommand } from '../open.ts';
import { terminalJob } from '../progress.ts';
import { print, reportProblem } from '../terminal.ts';

interface DumpFlags extends Selection, OpenFlags {
  readonly classes?: string[];
}

export function addDump(program: Command): void {
  savepointCommand(program, 'dump', 'print every entry as JSON Lines', [
    'savepoint-3c7c0a --operator customers --state profile | head',
  ])
    .option('--operator <uid-or-id>', 'only this operator')
    .option('--state <name>', 'only this state')
    .option('--classes <path...>', 'the same as --old-classes')
    .action(async (path: string, flags: DumpFlags) => {
      const job = terminalJob();
      const savepoint = await open(path, { ...flags, oldClasses: flags.classes ?? flags.oldClasses }, job);
      savepoint.problems.forEach(reportProblem);
      for await (const lines of dumpLines(savepoint, selectStates(savepoint, flags), job, reportProblem))
        await print(lines);
    });
}
