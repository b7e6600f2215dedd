// The package's public surface. Nothing here may be removed or changed in meaning, so it is kept small.

export { ExplorerError } from './bytes/errors.ts';
export { type FileSink, memorySink, type Sink } from './bytes/sink.ts';
export type { ByteSource } from './bytes/source.ts';
export type { Codec, CompositeOptions, FreeFormOptions, SimpleOptions } from './evolution/custom/define.ts';
export type { Plugin, PluginTools } from './evolution/custom/plugin.ts';
export {
  type CheckResult,
  type DumpedEntry,
  type ExportResult,
  fileFrom,
  type NewJobOptions,
  type OpenedSavepoint,
  type OpenOptions,
  open,
} from './library.ts';
export type { Verdict } from './serializers/type-serializer.ts';
export { toJson, type Value } from './serializers/value.ts';
