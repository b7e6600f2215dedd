import { Command } from 'commander';
import { afterEach, expect, test, vi } from 'vitest';
import { unwatched } from '../core/api/io.ts';
import { givenJob, launchOf, withJobFlags } from './job-flags.ts';

afterEach(() => vi.unstubAllGlobals());

function parsed(line: string) {
  const argv = ['node', 'check', ...line.split(' ')];
  vi.stubGlobal('process', { ...process, argv });
  const command = withJobFlags(new Command().argument('<path>'))
    .exitOverride()
    .configureOutput({ writeErr: () => {} })
    .parse(argv);
  return [command.opts(), command.args.slice(1)];
}

test("the main class, the settings and the job's arguments make the launch", () => {
  expect(launchOf(...parsed('sp --main a.Job -D a=1 -D b=x=y -Da=2 --classes j.jar -- --main other -D'))).toEqual({
    mainClass: 'a.Job',
    settings: { a: '2', b: 'x=y' },
    args: ['--main', 'other', '-D'],
  });
});

test.each(['parallelism', '=2'])('-D %s is refused', (setting) => {
  expect(() => parsed(`sp -D ${setting}`)).toThrow(/KEY=VALUE/);
});

test.each(['sp second', 'sp second -- x'])('a second path is no argument of the job: %s', (line) => {
  expect(() => launchOf(...parsed(line))).toThrow(/second is one argument too many/);
});

test.each(['--main a.Job', '-D a=1', '--flink-lib lib', '-- x'])('%s needs the jar', async (flags) => {
  await expect(givenJob({}, ...parsed(`sp ${flags}`), unwatched)).rejects.toThrow(/need the job's jar/);
});
