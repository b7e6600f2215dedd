import grammarWasm from 'tree-sitter-java/tree-sitter-java.wasm?url&inline';
import { Language, Parser, type Tree } from 'web-tree-sitter';
import runtimeWasm from 'web-tree-sitter/web-tree-sitter.wasm?url&inline';
import { fromBase64 } from '../../bytes/text.ts';

// tree-sitter recurses as deep as broken source nests, on a C stack of 64 KiB whose overflow overwrites its own data
// unnoticed. With a stack this large, the engine's runs out first, and that is an error which can be caught.
const STACK_BYTES = 16 * 1024 * 1024;

const bytesAt = (dataUrl: string): Uint8Array => fromBase64(dataUrl.slice(dataUrl.indexOf(',') + 1));

/** Gives a function that parses Java, and returns nothing for source that nests too deeply. */
export async function loadParser(): Promise<(text: string) => Tree | undefined> {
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
      return (parser ??= new Parser().setLanguage(java)).parse(text)!;
    } catch (error) {
      // Firefox has its own name for a stack overflow.
      if (!(error instanceof RangeError) && (error as Error).name !== 'InternalError') throw error;
      parser = undefined;
      return undefined;
    }
  };
}
