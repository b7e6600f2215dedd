import grammarWasm from 'tree-sitter-java/tree-sitter-java.wasm?url&inline';
import { Language, Parser, type ParseState, type Tree } from 'web-tree-sitter';
import runtimeWasm from 'web-tree-sitter/web-tree-sitter.wasm?url&inline';
import { fromBase64 } from '../../io/text.ts';

// tree-sitter recurses as deep as broken source nests, on a C stack of 64 KiB whose overflow overwrites its own data
// unnoticed. With a stack this large, the engine's runs out first, and that is an error which can be caught.
const STACK_BYTES = 16 * 1024 * 1024;

// Its recovery from a long run of errors takes quadratic time. It reports after every hundred steps; valid
// source advances 15 characters or more in those.
const EFFORT = { charactersPerReport: 5, spareReports: 1000 };

/** Why the parser stopped, and at which character. */
export interface GivenUp {
  readonly reason: string;
  readonly index: number;
}

const bytesAt = (dataUrl: string): Uint8Array => fromBase64(dataUrl.slice(dataUrl.indexOf(',') + 1));

function parseWithinEffort(parser: Parser, text: string): Tree | GivenUp {
  let [index, reports] = [0, 0];
  function isSpent({ currentOffset }: ParseState): boolean {
    // The offset is in bytes of UTF-16.
    index = Math.max(index, currentOffset / 2);
    return ++reports > EFFORT.spareReports + index / EFFORT.charactersPerReport;
  }
  const tree = parser.parse(text, null, { progressCallback: isSpent });
  if (tree) return tree;
  // The next call would otherwise resume this parse.
  parser.reset();
  return { reason: 'there are too many syntax errors to read on', index };
}

/** Gives a function that parses Java. */
export async function loadParser(): Promise<(text: string) => Tree | GivenUp> {
  const compiled = await WebAssembly.compile(bytesAt(runtimeWasm).buffer as ArrayBuffer);
  let stackPointer!: WebAssembly.Global;
  const options = {
    locateFile: (name: string) => name,
    instantiateWasm(imports: WebAssembly.Imports, done: (...made: unknown[]) => void) {
      stackPointer = imports.env!.__stack_pointer as WebAssembly.Global;
      void WebAssembly.instantiate(compiled, imports).then((instance) => done(instance, compiled));
    },
  };
  await Parser.init(options);
  // Emscripten adds the module's exports to its options.
  const { _malloc: allocate } = options as unknown as { _malloc: (bytes: number) => number };
  const stackTop = (allocate(STACK_BYTES) + STACK_BYTES) & ~15;
  const java = await Language.load(bytesAt(grammarWasm));
  let parser: Parser | undefined;
  return (text) => {
    stackPointer.value = stackTop;
    try {
      return parseWithinEffort((parser ??= new Parser().setLanguage(java)), text);
    } catch (error) {
      // Firefox has its own name for a stack overflow.
      if (!(error instanceof RangeError) && (error as Error).name !== 'InternalError') throw error;
      parser = undefined;
      return { reason: 'the file is nested too deeply', index: 0 };
    }
  };
}
