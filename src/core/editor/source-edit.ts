import { InputError } from '../io/errors.ts';
import type { SourceText } from '../java/library.ts';
import type { JavaType } from '../java/model.ts';
import { type Declaration, declarationsOf } from '../java/source/declarations.ts';
import type { SyntaxNode } from '../java/source/node.ts';
import { parseFile } from '../java/source/syntax.ts';
import { packageOf, shortName, typeText } from '../java/type-text.ts';
import { topLevelClass } from '../families/evolution/source-files.ts';

/** A change to a field, or to an enum's constant, which has no type. */
export type MemberEdit<Type = JavaType> =
  | { readonly action: 'add'; readonly member: string; readonly type?: Type | undefined }
  | { readonly action: 'remove'; readonly member: string }
  | { readonly action: 'rename'; readonly member: string; readonly to: string }
  | { readonly action: 'retype'; readonly member: string; readonly type: Type };

type Splice = readonly [start: number, end: number, text: string];

const INDENT = '    ';

function* descendants(node: SyntaxNode): Generator<SyntaxNode> {
  yield node;
  for (const child of node.children) yield* descendants(child);
}

/** Changes the text in place, so that the comments and the code around a member stay as they were written. */
class ClassEditor {
  private readonly imports = new Set<string>();
  private readonly lineStarts: readonly number[];

  constructor(
    private readonly source: SourceText,
    private readonly root: SyntaxNode,
    private readonly declaration: Declaration,
  ) {
    this.lineStarts = [0, ...Array.from(source.text.matchAll(/\n/g), ({ index }) => index + 1)];
  }

  apply(edit: MemberEdit): string {
    const [start, end, text] = this.spliceOf(edit);
    const changed = this.source.text.slice(0, start) + text + this.source.text.slice(end);
    if (this.imports.size === 0) return changed;
    const last = this.root.ofType('package_declaration', 'import_declaration').at(-1);
    const lines = [...this.imports].map((name) => `import ${name};`).join('\n');
    if (!last) return `${lines}\n\n${changed}`;
    const at = this.range(last)[1];
    return `${changed.slice(0, at)}${last.type === 'package_declaration' ? '\n\n' : '\n'}${lines}${changed.slice(at)}`;
  }

  private refuse(why: string): InputError {
    return new InputError(`${why}, so change it in the source of ${shortName(this.declaration.name)}.`);
  }

  private range({ line, column, text }: SyntaxNode): readonly [number, number] {
    const start = this.lineStarts[line - 1]! + column - 1;
    if (!this.source.text.startsWith(text, start)) throw this.refuse('Its file is written with escapes');
    return [start, start + text.length];
  }

  private get list(): SyntaxNode {
    return this.declaration.node.child(this.declaration.kind === 'record' ? 'parameters' : 'body')!;
  }

  private get members(): SyntaxNode[] {
    const { kind } = this.declaration;
    return this.list.ofType(
      kind === 'enum' ? 'enum_constant' : kind === 'record' ? 'formal_parameter' : 'field_declaration',
    );
  }

  private spliceOf(edit: MemberEdit): Splice {
    if (edit.action === 'add') return this.addition(edit.member, edit.type);
    const namesIn = (member: SyntaxNode): SyntaxNode[] =>
      [member, ...member.ofType('variable_declarator')].flatMap((part) => part.child('name') ?? []);
    const member = this.members.find((one) => namesIn(one).some(({ text }) => text === edit.member));
    if (!member) throw new InputError(`${shortName(this.declaration.name)} has no ${edit.member}.`);
    const [name, sibling] = namesIn(member);
    if (sibling) throw this.refuse(`${edit.member} is declared together with another field`);
    const code = this.declaration.members.filter(
      ({ type }) => !/^(class|record|enum|interface)_declaration$/.test(type),
    );
    const uses = code.flatMap((one) => [...descendants(one)]);
    if (uses.some((node) => node !== name && node.type === 'identifier' && node.text === edit.member))
      throw this.refuse(`Code in the class uses ${edit.member}`);
    if (edit.action === 'rename') return [...this.range(name!), edit.to];
    if (edit.action === 'remove') return this.removal(member);
    if ([...descendants(member)].some(({ role }) => role === 'value'))
      throw this.refuse(`${edit.member} has an initialiser`);
    const end = [member, ...member.ofType('variable_declarator')].at(-1)!;
    return [this.range(member.child('type')!)[0], this.range(end)[1], `${this.type(edit.type)} ${edit.member}`];
  }

  private removal(member: SyntaxNode): Splice {
    const { children } = this.list;
    const at = children.indexOf(member);
    const [before, after] = [children[at - 1]!, children[at + 1]!];
    const isLastComponent = after.type === ')' && before.type === ',';
    const start = this.range(isLastComponent ? before : member)[0];
    const end = this.range(after.type === ',' ? after : member)[1];
    const indent = /(?<=\n)[ \t]*$/.exec(this.source.text.slice(0, start))?.[0];
    const rest = /^[ \t]*\r?\n/.exec(this.source.text.slice(end))?.[0];
    return indent !== undefined && rest ? [start - indent.length, end + rest.length, ''] : [start, end, ''];
  }

  private addition(name: string, type: JavaType | undefined): Splice {
    const { kind, node } = this.declaration;
    const last = this.members.at(-1);
    const at = this.range(last ?? this.list.children[0]!)[1];
    const line = `\n${/^[ \t]*/.exec(this.source.text.slice(this.lineStarts[node.line - 1]))![0]}${INDENT}`;
    if (kind === 'enum') return [at, at, `${last ? ',' : ''}${line}${name}`];
    if (!type) throw new InputError(`The field ${name} needs a type.`);
    const declared = `${this.type(type)} ${name}`;
    if (kind === 'record') return [at, at, last ? `,${line}${INDENT}${declared}` : declared];
    return [at, at, `${line}public ${declared};`];
  }

  private type(type: JavaType): string {
    const imported = this.root.ofType('import_declaration').map(({ path }) => path.join('.'));
    return typeText(type, (name) => {
      const top = topLevelClass(name);
      const rival = [...imported, ...this.imports, topLevelClass(this.declaration.name)].find(
        (other) => shortName(other) === shortName(top),
      );
      if ((rival ?? top) !== top) return [packageOf(name), shortName(name)].filter(Boolean).join('.');
      if (!rival && !['', 'java.lang', packageOf(this.declaration.name)].includes(packageOf(name)))
        this.imports.add(top);
      return shortName(name);
    });
  }
}

/** The source with one member of one of its classes changed. It must parse. */
export async function editSource(source: SourceText, className: string, edit: MemberEdit): Promise<string> {
  // The parser counts places in this form of the text.
  const text = source.text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const parsed = await parseFile(source.name, text);
  const declaration = declarationsOf(parsed).declarations.find(({ name }) => name === className)!;
  return new ClassEditor({ ...source, text }, parsed.root, declaration).apply(edit);
}
