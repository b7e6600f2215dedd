import grammarWasm from 'tree-sitter-java/tree-sitter-java.wasm?url&inline';
import { Language, Parser, type TreeCursor } from 'web-tree-sitter';
import runtimeWasm from 'web-tree-sitter/web-tree-sitter.wasm?url&inline';
import { fromBase64 } from '../../bytes/text.ts';
import { SyntaxNode } from './node.ts';

export interface Diagnostic {
  readonly file: string;
  /** Counted from 1, as is `column`. */
  readonly line: number;
  readonly column: number;
  readonly message: string;
}

export interface ParsedFile {
  readonly name: string;
  readonly root: SyntaxNode;
  readonly diagnostics: readonly Diagnostic[];
}

// A long chain of `+` nests one level for each operand, so this is far above what people write.
const MAX_DEPTH = 500;

let loading: Promise<Parser> | undefined;

async function loadParser(): Promise<Parser> {
  const bytes = (dataUrl: string): Uint8Array => fromBase64(dataUrl.slice(dataUrl.indexOf(',') + 1));
  await Parser.init({ wasmBinary: bytes(runtimeWasm).buffer as ArrayBuffer, locateFile: (name: string) => name });
  return new Parser().setLanguage(await Language.load(bytes(grammarWasm)));
}

/** Never fails on bad syntax: the tree holds what could be made out, and the diagnostics say what could not. */
export async function parseFile(name: string, saved: string): Promise<ParsedFile> {
  const parser = await (loading ??= loadParser());
  const text = saved.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const diagnostics: Diagnostic[] = [];

  // The tree is copied out of WebAssembly's memory, which no garbage collector frees.
  function copy(cursor: TreeCursor, depth: number, inError: boolean): SyntaxNode {
    const { row, column } = cursor.startPosition;
    const type = depth > MAX_DEPTH ? 'too_deep' : cursor.nodeType;
    const span = text.slice(cursor.startIndex, cursor.endIndex);
    const node = new SyntaxNode(type, span, cursor.currentFieldName, cursor.nodeIsNamed, row + 1, column + 1);
    const report = (message: string): unknown =>
      inError || diagnostics.push({ file: name, line: node.line, column: node.column, message });
    if (type === 'ERROR') report(`${JSON.stringify(span.split('\n', 1)[0]!.slice(0, 40))} is not valid Java here`);
    else if (span === '' && cursor.nodeIsMissing) report(`${node.isNamed ? 'a name' : `"${type}"`} is missing`);
    if (depth <= MAX_DEPTH && cursor.gotoFirstChild()) {
      do {
        if (!cursor.nodeType.endsWith('_comment'))
          node.children.push(copy(cursor, depth + 1, inError || type === 'ERROR'));
      } while (cursor.gotoNextSibling());
      cursor.gotoParent();
    }
    return node;
  }

  const tree = parser.parse(text)!;
  const cursor = tree.walk();
  try {
    const root = copy(cursor, 0, false);
    if (tree.rootNode.hasError && diagnostics.length === 0)
      diagnostics.push({ file: name, line: 1, column: 1, message: 'the file is not valid Java' });
    return { name, root, diagnostics };
  } finally {
    cursor.delete();
    tree.delete();
  }
}
