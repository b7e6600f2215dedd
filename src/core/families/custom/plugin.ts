import { InputError } from '../../io/errors.ts';
import { compositeSnapshot, type CustomFamily, freeFormSnapshot, simpleSnapshot } from './define.ts';

const TOOLS = { simpleSnapshot, compositeSnapshot, freeFormSnapshot } as const;

export type PluginTools = typeof TOOLS;

/** The default export of a plugin's module: it is given the three ways to define a snapshot, and returns its definitions. */
export type Plugin = (tools: PluginTools) => readonly CustomFamily[];

function isFamily(value: unknown): value is CustomFamily {
  const { className, readSnapshot } = (value ?? {}) as Record<string, unknown>;
  return typeof className === 'string' && typeof readSnapshot === 'function';
}

export function familiesOf(plugin: unknown): readonly CustomFamily[] {
  const families: unknown = typeof plugin === 'function' ? plugin(TOOLS) : undefined;
  if (!Array.isArray(families) || !families.every(isFamily)) {
    throw new InputError(
      'A plugin is a function that returns an array of snapshots: export default ({ simpleSnapshot }) => [simpleSnapshot({ className, read, write })]',
    );
  }
  return families;
}
