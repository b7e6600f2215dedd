#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { CancelledError, ExplorerError } from '../core/bytes/errors.ts';
import { addCheck } from './commands/check.ts';
import { addDiff } from './commands/diff.ts';
import { addDump } from './commands/dump.ts';
import { addInspect } from './commands/inspect.ts';
import { addKafka } from './commands/kafka.ts';
import { addLookup } from './commands/lookup.ts';
import { addMigrate } from './commands/migrate.ts';
import { addServe } from './commands/serve.ts';
import { addSizes } from './commands/sizes.ts';
import { EXIT, examplesText, tell } from './terminal.ts';

const INTERRUPTED = 130;

const program = new Command('savepoint-explorer')
  .description('Look inside Apache Flink savepoints, check changed classes against them, and migrate them.')
  .addHelpText('after', examplesText(['--port 8080', 'inspect savepoint-3c7c0a', 'check --help']))
  .configureOutput({ outputError: (text) => tell(text.trimEnd()) })
  .enablePositionalOptions()
  .exitOverride();

for (const add of [addServe, addInspect, addDump, addCheck, addMigrate, addLookup, addSizes, addDiff, addKafka])
  add(program);

// A reader such as `head` closes the pipe once it has enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') tell(error.message);
  process.exit(error.code === 'EPIPE' ? EXIT.done : EXIT.badInput);
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  } else {
    const expected = error instanceof ExplorerError || error instanceof CancelledError || 'syscall' in (error as Error);
    tell(expected ? (error as Error).message : `Internal error: ${(error as Error).stack}`);
    process.exitCode = error instanceof CancelledError ? INTERRUPTED : EXIT.badInput;
  }
}
