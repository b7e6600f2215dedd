import type { Command } from 'commander';
import { dumpLines } from '../../core/query/dump.ts';
import { type Selection, selectStates } from '../../core/savepoint/select.ts';
import { type OpenFlags, open } from '../open.ts';
import { terminalJob } from '../progress.ts';
import { print, reportProblem } from '../terminal.ts';

interface DumpFlags extends Selection, OpenFlags {
  readonly classes?: string[];
}

export function addDump(program: Command): void {
  program
    .command('dump')
    .description('print every entry as JSON Lines')
    .argument('<path>', 'a savepoint or checkpoint folder, its _metadata, or an archive of it')
    .option('--operator <uid-or-id>', 'only this operator')
    .option('--state <name>', 'only this state')
    .option('--classes <path...>', 'the classes that wrote the savepoint, for values stored without a schema')
    .action(async (path: string, flags: DumpFlags) => {
      const job = terminalJob();
      const savepoint = await open(path, { ...flags, oldClasses: flags.classes }, job);
      savepoint.problems.forEach(reportProblem);
      for await (const lines of dumpLines(savepoint, selectStates(savepoint, flags), job, reportProblem))
        await print(lines);
    });
}
