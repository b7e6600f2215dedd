import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export interface Finished {
  status: number | null;
  stdout: string;
  stderr: string;
}

export async function run(command: string, args: readonly string[]): Promise<Finished> {
  const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'] });
  const ended = new Promise<number | null>((resolve, reject) => child.on('close', resolve).on('error', reject));
  const [status, stdout, stderr] = await Promise.all([ended, text(child.stdout), text(child.stderr)]);
  return { status, stdout, stderr };
}

/** The standard output of a command that has no reason to fail. */
export async function output(command: string, args: readonly string[]): Promise<string> {
  const { status, stdout, stderr } = await run(command, args);
  if (status !== 0) throw new Error(`${command} ended with status ${status}\n${stdout.slice(-4000)}${stderr}`);
  return stdout;
}

let root: string | undefined;

/** A new empty folder. It goes with `removeScratch`, unless KEEP_SCRATCH is set. */
export function scratch(name = 'work'): string {
  root ??= mkdtempSync(join(tmpdir(), 'real-flink-'));
  return mkdtempSync(join(root, `${name}-`));
}

export function removeScratch(): void {
  if (root && !process.env.KEEP_SCRATCH) rmSync(root, { recursive: true, force: true });
  root = undefined;
}
