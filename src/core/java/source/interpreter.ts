import { binary, coerce, isTrue, unary } from '../evaluation/arithmetic.ts';
import { arrayOf, itemOf, lengthOf, newArray, setItem } from '../evaluation/arrays.ts';
import { jdkField } from '../evaluation/jdk.ts';
import type { FieldOf, Machine } from '../evaluation/machine.ts';
import { escape, NULL, primitive, THIS, Thrown, Unknowable, unknown, type Value } from '../evaluation/values.ts';
import type { JavaType } from '../model.ts';
import type { Declaration } from './declarations.ts';
import { literalValue } from './literals.ts';
import type { SyntaxNode } from './node.ts';
import type { Scope } from './scope.ts';

interface Variable {
  get(): Value;
  set(value: Value): Value;
}

const WITH_EFFECTS = ['assignment_expression', 'update_expression', 'method_invocation', 'object_creation_expression'];

export function contains(node: SyntaxNode, test: (node: SyntaxNode) => boolean): boolean {
  return test(node) || node.children.some((child) => contains(child, test));
}

function part(node: SyntaxNode, role: string): SyntaxNode {
  const child = node.child(role);
  if (!child) throw notFollowed(node);
  return child;
}

function notFollowed({ type, line }: SyntaxNode): Unknowable {
  return new Unknowable(`the ${type.replaceAll('_', ' ')} on line ${line} is not followed`);
}

/** Follows the statements and expressions of one constructor, method or initialiser. */
export class Interpreter {
  private locals = new Map<string, Variable>();
  private readonly className: string;

  /** In the context `constant`, only what the compiler itself works out is known. */
  constructor(
    private readonly machine: Machine,
    private readonly scope: Scope,
    private readonly context: 'instance' | 'static' | 'constant',
  ) {
    this.className = scope.declaration.name;
  }

  /** Without a type, as for `var`, the variable has that of its first value. */
  declare(name: string, type: JavaType | undefined, first: Value): void {
    const inferred: JavaType | undefined =
      first.kind === 'primitive' && !first.boxed ? { kind: 'primitive', name: first.type } : undefined;
    const declared = type ?? inferred;
    let held = declared ? coerce(first, declared) : first;
    const set = (value: Value): Value =>
      (held = declared ? coerce(value, declared) : escape([value], `the type of ${name} is not known`));
    this.locals.set(name, { get: () => held, set });
  }

  local(name: string): Value {
    return this.locals.get(name)?.get() ?? unknown(`${name} is not known`);
  }

  /** Returns the value of a `return` that was reached. */
  execute(statements: readonly SyntaxNode[]): Value | undefined {
    const outer = this.locals;
    this.locals = new Map(outer);
    let returned: Value | undefined;
    for (const node of statements) returned ??= this.machine.step(() => this.statement(node));
    this.locals = outer;
    return returned;
  }

  private statement(node: SyntaxNode): Value | undefined {
    switch (node.type) {
      case ';':
        return undefined;
      case 'block':
        return this.execute(node.named);
      case 'expression_statement':
        return void this.value(node.named[0]!);
      case 'return_statement':
        return node.named[0] ? this.value(node.named[0]) : NULL;
      case 'throw_statement':
        throw new Thrown(`it throws on line ${node.line}`);
      case 'if_statement': {
        const taken = node.child(isTrue(this.value(part(node, 'condition'))) ? 'consequence' : 'alternative');
        return taken && this.execute([taken]);
      }
      case 'local_variable_declaration':
        for (const declarator of node.ofType('variable_declarator')) {
          const written = part(node, 'type');
          const type = written.text === 'var' ? undefined : this.scope.type(written, declarator.child('dimensions'));
          const value = declarator.child('value');
          this.declare(
            declarator.name,
            type,
            value ? this.value(value, type) : unknown(`${declarator.name} is not set`),
          );
        }
        return undefined;
      default:
        throw notFollowed(node);
    }
  }

  arguments(node: SyntaxNode): Value[] {
    return part(node, 'arguments').named.map((each) => this.value(each));
  }

  /** `type` is that of the variable that the expression initialises, which `{1, 2}` needs. */
  value(node: SyntaxNode, type?: JavaType): Value {
    return literalValue(node) ?? this.machine.step(() => this.compute(node, type));
  }

  private compute(node: SyntaxNode, type: JavaType | undefined): Value {
    const of = (role: string): Value => this.value(part(node, role));
    const operator = node.child('operator')?.text ?? '';
    switch (node.type) {
      case 'parenthesized_expression':
        return this.value(node.named[0]!);
      case 'this':
      case 'super':
        if (this.context !== 'instance') throw notFollowed(node);
        return THIS;
      case 'identifier':
      case 'field_access':
      case 'array_access':
        return this.variable(node).get();
      case 'unary_expression':
        return unary(operator, of('operand'));
      case 'binary_expression':
        if (operator !== '&&' && operator !== '||') return binary(operator, of('left'), of('right'));
        return isTrue(of('left')) === (operator === '&&')
          ? of('right')
          : primitive('boolean', Number(operator === '||'));
      case 'ternary_expression':
        return this.conditional(node);
      case 'cast_expression': {
        const value = of('value');
        // A cast of the object itself changes which of its fields a name means.
        if (value.kind === 'this') throw notFollowed(node);
        return coerce(value, this.scope.type(part(node, 'type')));
      }
      case 'assignment_expression': {
        const variable = this.variable(part(node, 'left'));
        return variable.set(
          operator === '=' ? of('right') : binary(operator.slice(0, -1), variable.get(), of('right')),
        );
      }
      case 'update_expression': {
        const variable = this.variable(node.named[0]!);
        const before = variable.get();
        const after = variable.set(binary(node.ofType('++').length > 0 ? '+' : '-', before, primitive('int', 1)));
        return node.children[0]!.isNamed ? before : after;
      }
      case 'array_initializer':
        if (type?.kind !== 'array') throw notFollowed(node);
        return arrayOf(
          type.component,
          node.named.map((item) => this.value(item, type.component)),
        );
      case 'array_creation_expression':
        return this.array(node);
      case 'object_creation_expression':
        return this.object(node);
      case 'method_invocation':
        return this.call(node);
      case 'class_literal':
        return unknown('it is a class');
      case 'lambda_expression':
      case 'method_reference':
        if (contains(node, (each) => this.mayCapture(each))) throw notFollowed(node);
        return unknown('it is a function');
      default:
        throw notFollowed(node);
    }
  }

  private mayCapture({ type, text, role }: SyntaxNode): boolean {
    if (this.locals.has(text)) return true;
    if (this.context !== 'instance') return false;
    if (type !== 'identifier') return ['this', 'super', 'new', 'too_deep'].includes(type);
    return role === 'name' || this.machine.findField(this.className, text)?.field.isStatic === false;
  }

  /** The branch that is not taken still decides the type of a number. */
  private conditional(node: SyntaxNode): Value {
    const branches = [part(node, 'consequence'), part(node, 'alternative')];
    if (!isTrue(this.value(part(node, 'condition')))) branches.reverse();
    const taken = this.value(branches[0]!);
    if (taken.kind !== 'primitive') return taken;
    const hasEffects = contains(branches[1]!, ({ type }) => WITH_EFFECTS.includes(type));
    const other = hasEffects ? undefined : this.machine.attempt(() => this.value(branches[1]!));
    const isAlike = other?.kind === 'primitive' && other.type === taken.type && !other.boxed;
    return isAlike
      ? { ...taken, boxed: false }
      : unknown(`the type of the condition on line ${node.line} is not known`);
  }

  private array(node: SyntaxNode): Value {
    const type = this.scope.type(part(node, 'type'), node.ofType('dimensions')[0]);
    const lengths = node.ofType('dimensions_expr').map((each) => this.value(each.named.at(-1)!));
    if (lengths.length > 1) return unknown('it is an array of several dimensions');
    return lengths[0] ? newArray(type, lengths[0]) : this.value(part(node, 'value'), type);
  }

  private object(node: SyntaxNode): Value {
    const type = this.scope.type(part(node, 'type'));
    if (type.kind !== 'class' || node.children[0]?.type !== 'new') throw notFollowed(node);
    const body = node.ofType('class_body')[0];
    const args = this.arguments(node);
    const isInner = body !== undefined || this.machine.definitions.find(type.name)?.model.isInner;
    if (isInner && this.context === 'instance') escape([THIS], 'it makes an object of an inner class');
    if (body && contains(body, (each) => this.mayCapture(each))) throw notFollowed(node);
    return body ? escape(args, 'it makes an object of an anonymous class') : this.machine.newObject(type.name, args);
  }

  private call(node: SyntaxNode): Value {
    const object = node.child('object');
    if (object && object.type !== 'super' && node.ofType('super').length > 0) throw notFollowed(node);
    const className = object && this.typeNamed(object);
    if (className) return this.machine.callStatic(className, node.name, this.arguments(node));
    if (!object) return this.unqualifiedCall(node.name, this.arguments(node));
    const target = this.value(object);
    const args = this.arguments(node);
    if (target.kind !== 'this') return this.machine.callMethod(target, node.name, args);
    const isSuper = object.type === 'super';
    return this.machine.call(isSuper ? this.superclass() : this.className, node.name, args, { isSuper });
  }

  private superclass(): string {
    return this.scope.supertypes().superclass?.name ?? 'java.lang.Object';
  }

  private unqualifiedCall(name: string, args: Value[]): Value {
    const { machine, className } = this;
    const isOwn = machine.routines(className, name).length > 0;
    const imports = this.scope.declaration.file.imports.filter(
      ({ isStatic, path }) => isStatic && path.at(-1) === name,
    );
    const isOuter = this.enclosing().some((each) => machine.routines(each.name, name).length > 0);
    const isCertain =
      !machine.hierarchy(className).missing && !['toString', 'hashCode', 'equals', 'clone'].includes(name);
    if (!isOuter && isCertain && imports.length === 1)
      return this.machine.callStatic(this.scope.qualified(imports[0]!.path.slice(0, -1)), name, args);
    if (this.context !== 'instance' || (!isOwn && isOuter && isCertain))
      return machine.unfollowed(args, `it calls ${name}(…)`);
    return machine.call(className, name, args, { isSuper: false });
  }

  private enclosing(): Declaration[] {
    const all: Declaration[] = [];
    for (let at: Declaration | undefined = this.scope.declaration; at; at = at.outer) all.push(at);
    return all;
  }

  /** The class that a dotted name stands for, unless it starts with a variable. */
  private typeNamed(node: SyntaxNode): string | undefined {
    const isName = (each: SyntaxNode): boolean =>
      each.type === 'identifier' || (each.type === 'field_access' && each.named.every(isName));
    if (!isName(node)) return undefined;
    const { path } = node;
    if (this.locals.has(path[0]!) || this.enclosing().some(({ name }) => this.machine.findField(name, path[0]!, true)))
      return undefined;
    const name = this.scope.className(path);
    const isMember = name?.includes('$') && !this.scope.index.has(name) && !/\p{Ll}/u.test(path.at(-1)!);
    const owner = path.length > 1 ? this.scope.className(path.slice(0, -1)) : undefined;
    return isMember || (owner && this.machine.findField(owner, path.at(-1)!)) ? undefined : name;
  }

  private field(found: FieldOf): Variable {
    const { machine, context } = this;
    if (!found.field.isStatic && context !== 'instance') throw new Unknowable(`${found.field.name} is not static`);
    return {
      get: () => (context === 'constant' ? machine.constantOrFail(found) : machine.read(found)),
      set: (value) => machine.write(found, value),
    };
  }

  private staticField(className: string, name: string): Variable {
    return {
      get: () => this.machine.staticField(className, name, this.context === 'constant'),
      set: (value) => escape([value], `any code may change what ${name} holds`),
    };
  }

  private variable(node: SyntaxNode): Variable {
    if (node.type === 'identifier') return this.locals.get(node.text) ?? this.simpleName(node.text);
    if (node.type === 'array_access') {
      const array = this.value(part(node, 'array'));
      const index = this.value(part(node, 'index'));
      return { get: () => itemOf(array, index), set: (item) => setItem(array, index, item) };
    }
    const object = part(node, 'object');
    const { type, text: name } = part(node, 'field');
    if (type !== 'identifier' || (object.type !== 'super' && node.ofType('super').length > 0)) throw notFollowed(node);
    const className = this.typeNamed(object);
    if (className) return this.staticField(className, name);
    const target = this.value(object);
    if (target.kind === 'this') {
      // Through any other expression, the field would depend on that expression's declared type.
      const owner = object.type === 'super' ? this.superclass() : this.className;
      const found = object.type === 'this' || object.type === 'super' ? this.machine.findField(owner, name) : undefined;
      if (!found) throw notFollowed(node);
      return this.field(found);
    }
    return {
      get: () => (target.kind === 'array' ? lengthOf(target) : unknown(`${node.text} is not known`)),
      set: (value) => escape([value], `it is stored in ${node.text}`),
    };
  }

  private simpleName(name: string): Variable {
    const { machine, scope } = this;
    const notKnown: Variable = {
      get: () => unknown(`${name} is not among the classes given`),
      set: (value) => escape([value], `it is stored in ${name}`),
    };
    for (const declaration of this.enclosing()) {
      const found = machine.findField(declaration.name, name, true);
      if (found) return this.field(found);
      const { found: classes, missing } = machine.hierarchy(declaration.name);
      if (classes[0]?.model.constants?.includes(name)) return this.staticField(declaration.name, name);
      if (missing) return notKnown;
    }
    const imports = scope.declaration.file.imports.filter(({ isStatic }) => isStatic);
    const single = imports.find(({ path, onDemand }) => !onDemand && path.at(-1) === name);
    if (single) return this.staticField(scope.qualified(single.path.slice(0, -1)), name);
    const declares = (owner: string): unknown =>
      machine.findField(owner, name) ??
      (machine.definitions.find(owner)?.model.constants?.includes(name) || jdkField(owner, name));
    const owners = imports.filter(({ onDemand }) => onDemand).map(({ path }) => scope.qualified(path));
    const [owner, another] = owners.filter(declares);
    return owner && !another ? this.staticField(owner, name) : notKnown;
  }
}
