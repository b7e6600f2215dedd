import type { ClassType, JavaType } from '../model.ts';
import { isPrimitiveName } from '../primitives.ts';
import { classType, conventionalName } from '../type-text.ts';
import { WELL_KNOWN } from '../well-known.ts';
import type { Declaration } from './declarations.ts';
import type { SyntaxNode } from './node.ts';

/** What resolving names needs to know of all the classes. */
export interface ClassIndex {
  has(name: string): boolean;
  /** The binary names of a class's direct supertypes. */
  supertypes(name: string): readonly string[];
  /** Whether subclasses in that package inherit this member class. */
  isInherited(name: string, packagePrefix: string): boolean;
}

export function typeParameterNodes(node: SyntaxNode): SyntaxNode[] {
  return node.ofType('type_parameters').flatMap((list) => list.ofType('type_parameter'));
}

export function typeParameterName(node: SyntaxNode): string {
  return node.ofType('type_identifier')[0]?.text ?? '';
}

/** Resolves type names as the compiler does at one place: in a class's body, or in its header. */
export class Scope {
  constructor(
    readonly declaration: Declaration,
    readonly index: ClassIndex,
    private readonly inHeader = false,
    private readonly method?: SyntaxNode,
  ) {}

  get header(): Scope {
    return new Scope(this.declaration, this.index, true);
  }

  inMethod(method: SyntaxNode): Scope {
    return new Scope(this.declaration, this.index, false, method);
  }

  /** `dimensions` are brackets that follow the declared name, as in `int ids[]`. */
  type(node: SyntaxNode | undefined, dimensions?: SyntaxNode): JavaType {
    let type = this.plainType(node);
    for (const _ of dimensions?.ofType('[') ?? []) type = { kind: 'array', component: type };
    return type;
  }

  /** The binary name of a dotted name, if it is a class that is given, well known or imported by name. */
  className(path: readonly string[]): string | undefined {
    const type = this.named(path);
    return type.kind === 'class' && !type.unresolved ? type.name : undefined;
  }

  annotationName(node: SyntaxNode): string {
    const path = node.child('name')?.path ?? [];
    return this.className(path) ?? path.join('.');
  }

  supertypes(): { superclass: ClassType | undefined; interfaces: ClassType[] } {
    const { node } = this.declaration;
    const classes = (nodes: SyntaxNode[]): ClassType[] =>
      nodes.map((each) => this.header.type(each)).filter((type) => type.kind === 'class');
    const lists = node.ofType('super_interfaces', 'extends_interfaces').flatMap((each) => each.ofType('type_list'));
    return {
      superclass: classes(node.child('superclass')?.named ?? []).find(({ name }) => name !== 'java.lang.Object'),
      interfaces: classes(lists.flatMap((list) => list.named)),
    };
  }

  private plainType(node: SyntaxNode | undefined): JavaType {
    if (node && isPrimitiveName(node.text)) return { kind: 'primitive', name: node.text };
    switch (node?.type) {
      case 'array_type':
        return this.type(node.child('element'), node.child('dimensions'));
      case 'annotated_type':
        return this.type(node.named.at(-1));
      case 'wildcard': {
        if (node.ofType('super', 'extends').length === 0) return { kind: 'wildcard' };
        const bound = this.type(node.named.at(-1));
        return node.ofType('super').length > 0
          ? { kind: 'wildcard', lower: bound }
          : { kind: 'wildcard', upper: bound };
      }
      case 'generic_type': {
        const raw = this.named(node.path);
        const args = node.ofType('type_arguments').flatMap((list) => list.named.map((each) => this.type(each)));
        return raw.kind === 'class' ? { ...raw, args } : raw;
      }
      case 'type_identifier':
      case 'scoped_type_identifier':
        return this.named(node.path);
      default:
        return { ...classType(node?.text ?? ''), unresolved: true };
    }
  }

  private named(path: readonly string[]): JavaType {
    const [first = '', ...rest] = path;
    const head = this.simple(first);
    if (head?.kind === 'class') return classType(this.members(head.name, rest));
    if (head) return head;
    const full = this.qualified(path);
    const isFull = rest.length > 0 && (this.exists(full) || /^\p{Ll}/u.test(first));
    return isFull ? classType(full) : { ...classType(path.join('.')), unresolved: true };
  }

  /** The binary name of a name that starts with its package. */
  qualified(path: readonly string[]): string {
    for (let length = 2; length <= path.length; length++) {
      const outer = path.slice(0, length).join('.');
      if (this.exists(outer)) return this.members(outer, path.slice(length));
    }
    return conventionalName(path);
  }

  private exists(name: string): boolean {
    return this.index.has(name) || WELL_KNOWN.has(name);
  }

  private members(outer: string, path: readonly string[]): string {
    return path.reduce((owner, name) => this.member(owner, name) ?? `${owner}$${name}`, outer);
  }

  private member(owner: string, name: string): string | undefined {
    if (this.exists(`${owner}$${name}`)) return `${owner}$${name}`;
    const owners = new Set(this.index.supertypes(owner));
    for (const each of owners) {
      const candidate = `${each}$${name}`;
      if (!this.exists(candidate)) for (const parent of this.index.supertypes(each)) owners.add(parent);
      else if (this.index.isInherited(candidate, this.declaration.file.packagePrefix)) return candidate;
    }
    return undefined;
  }

  private simple(name: string): JavaType | undefined {
    const declares = (node: SyntaxNode): boolean => typeParameterNodes(node).map(typeParameterName).includes(name);
    if (this.method && declares(this.method)) return { kind: 'variable', name };
    for (let at: Declaration | undefined = this.declaration; at; at = at.outer) {
      if (declares(at.node)) return { kind: 'variable', name };
      const member = this.inHeader && at === this.declaration ? undefined : this.member(at.name, name);
      if (member) return classType(member);
    }
    const found = this.imported(name);
    return found === undefined ? undefined : classType(found);
  }

  private imported(name: string): string | undefined {
    const { imports, packagePrefix } = this.declaration.file;
    for (const { path, onDemand, isStatic } of imports) {
      if (onDemand || path.at(-1) !== name) continue;
      const full = this.qualified(path);
      // A static import may as well be of a field or a method.
      if (!isStatic || this.exists(full)) return full;
    }
    if (this.index.has(packagePrefix + name)) return packagePrefix + name;
    const wildcards = [...imports.filter(({ onDemand }) => onDemand).map(({ path }) => path), ['java', 'lang']];
    const found = new Set(wildcards.map((path) => this.qualified([...path, name])).filter((full) => this.exists(full)));
    return found.size === 1 ? [...found][0] : undefined;
  }
}
