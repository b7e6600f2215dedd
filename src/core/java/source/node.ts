/** A node of tree-sitter's Java grammar, as plain data and without comments. */
export class SyntaxNode {
  readonly children: SyntaxNode[] = [];

  constructor(
    readonly type: string,
    readonly text: string,
    /** Its role in its parent, such as `name` or `body`. */
    readonly role: string | null,
    readonly isNamed: boolean,
    readonly line: number,
    readonly column: number,
  ) {}

  /** The children that are not punctuation or keywords. */
  get named(): SyntaxNode[] {
    return this.children.filter((child) => child.isNamed);
  }

  /** The text of the child in the role `name`. */
  get name(): string {
    return this.child('name')?.text ?? '';
  }

  child(role: string): SyntaxNode | undefined {
    return this.children.find((child) => child.role === role);
  }

  ofType(...types: string[]): SyntaxNode[] {
    return this.children.filter((child) => types.includes(child.type));
  }

  /** The identifiers of a dotted name, without its type arguments and annotations. */
  get path(): string[] {
    if (this.type === 'identifier' || this.type === 'type_identifier') return [this.text];
    return this.named
      .filter((child) => child.type !== 'type_arguments' && !child.type.endsWith('annotation'))
      .flatMap((child) => child.path);
  }

  has(modifier: string): boolean {
    return this.ofType('modifiers').some((modifiers) => modifiers.ofType(modifier).length > 0);
  }

  get annotations(): SyntaxNode[] {
    return this.ofType('modifiers').flatMap((modifiers) => modifiers.ofType('annotation', 'marker_annotation'));
  }
}
