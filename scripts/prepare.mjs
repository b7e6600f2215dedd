// Builds the package for `npm pack` and for an install from git, for which npm runs only `prepare`.
import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';

// npm also runs this after installing a checkout's own dependencies, which needs no build.
const { npm_command: command, INIT_CWD: startedIn = '.' } = process.env;
const installsOwnDependencies = ['ci', 'install'].includes(command) && realpathSync(startedIn) === realpathSync('.');

if (!installsOwnDependencies)
  process.exitCode = spawnSync('npm run build && npm run build:types', { stdio: 'inherit', shell: true }).status ?? 1;
