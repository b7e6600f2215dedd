import type { JavaClass } from '../model.ts';
import type { SyntaxNode } from './node.ts';
import type { Diagnostic, ParsedFile } from './syntax.ts';

export interface Import {
  readonly path: readonly string[];
  readonly isStatic: boolean;
  readonly onDemand: boolean;
}

export interface SourceFile {
  readonly name: string;
  /** With its final dot, or empty. */
  readonly packagePrefix: string;
  readonly imports: readonly Import[];
}

/** A class as it is written, before any name in it is resolved. */
export interface Declaration {
  readonly name: string;
  readonly kind: JavaClass['kind'];
  readonly node: SyntaxNode;
  readonly members: readonly SyntaxNode[];
  readonly outer: Declaration | undefined;
  readonly file: SourceFile;
}

const KINDS = new Map<string, JavaClass['kind']>([
  ['class_declaration', 'class'],
  ['record_declaration', 'record'],
  ['enum_declaration', 'enum'],
  ['interface_declaration', 'interface'],
  ['annotation_type_declaration', 'interface'],
]);

const OTHER_TOP_LEVEL = ['package_declaration', 'import_declaration', 'module_declaration', 'ERROR'];

/** The file's classes, outer before nested, and its faults, with those that the grammar lets through. */
export function declarationsOf({ name, root, diagnostics: faults }: ParsedFile): {
  declarations: Declaration[];
  diagnostics: Diagnostic[];
} {
  const diagnostics = [...faults];
  const report = ({ line, column }: SyntaxNode, message: string): unknown =>
    diagnostics.push({ file: name, line, column, message });
  const file: SourceFile = {
    name,
    packagePrefix: (root.ofType('package_declaration')[0]?.path ?? []).map((part) => `${part}.`).join(''),
    imports: root.ofType('import_declaration').map((node) => ({
      path: node.path,
      isStatic: node.ofType('static').length > 0,
      onDemand: node.ofType('asterisk').length > 0,
    })),
  };
  const declarations: Declaration[] = [];

  function checkUnique(nodes: readonly SyntaxNode[]): void {
    const seen = new Set<string>();
    for (const node of nodes) {
      if (seen.has(node.name)) report(node, `${node.name} is declared twice`);
      seen.add(node.name);
    }
  }

  function collect(nodes: readonly SyntaxNode[], outer: Declaration | undefined): void {
    const classes = nodes.filter((node) => KINDS.has(node.type) && node.name !== '');
    checkUnique(classes);
    for (const node of classes) {
      const members = (node.child('body')?.named ?? []).flatMap((member) =>
        member.type === 'enum_body_declarations' ? member.named : [member],
      );
      const binaryName = (outer ? `${outer.name}$` : file.packagePrefix) + node.name;
      const declaration = { name: binaryName, kind: KINDS.get(node.type)!, node, members, outer, file };
      declarations.push(declaration);
      checkUnique([
        ...(node.child('parameters')?.ofType('formal_parameter') ?? []),
        ...members.flatMap((member) =>
          member.type === 'enum_constant' ? member : member.ofType('variable_declarator'),
        ),
      ]);
      for (const member of members)
        if (member.type === 'constructor_declaration' && member.name !== node.name)
          report(member, `${member.name} has no return type, and is not the name of its class`);
      collect(members, declaration);
    }
  }

  collect(root.named, undefined);
  if (faults.length === 0)
    for (const node of root.named)
      if (!KINDS.has(node.type) && !OTHER_TOP_LEVEL.includes(node.type)) report(node, 'a class is expected here');
  return { declarations, diagnostics };
}
