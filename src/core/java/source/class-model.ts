import type { Access, JavaClass, JavaField, JavaMethod, JavaType } from '../model.ts';
import { Lombok, VOID } from './lombok.ts';
import type { LombokSettings } from './lombok-config.ts';
import type { SyntaxNode } from './node.ts';
import { type Scope, typeParameterName, typeParameterNodes } from './scope.ts';

export interface SourceField {
  readonly field: JavaField;
  /** The declaration, which bears the modifiers. */
  readonly node: SyntaxNode;
  readonly value: SyntaxNode | undefined;
}

export interface SourceMethod {
  readonly method: JavaMethod;
  readonly node: SyntaxNode;
  readonly parameterNames: readonly string[];
}

export interface SourceClass {
  readonly model: JavaClass;
  readonly scope: Scope;
  readonly lombok: Lombok;
  readonly fields: readonly SourceField[];
  /** Those that are written out. */
  readonly methods: readonly SourceMethod[];
}

export function accessOf(node: SyntaxNode, otherwise: Access = 'package'): Access {
  return (['public', 'protected', 'private'] as const).find((access) => node.has(access)) ?? otherwise;
}

// The compiler leaves these out of class files.
const SOURCE_ONLY = /^(lombok\.|java\.lang\.(Override|SuppressWarnings)$|java\.io\.Serial$)/;

function annotationsOf(node: SyntaxNode, scope: Scope): string[] {
  return node.annotations.map((each) => scope.annotationName(each)).filter((name) => !SOURCE_ONLY.test(name));
}

function parametersOf(node: SyntaxNode, scope: Scope): { name: string; type: JavaType; node: SyntaxNode }[] {
  return (node.child('parameters')?.ofType('formal_parameter', 'spread_parameter') ?? []).map((each) => {
    if (each.type === 'formal_parameter')
      return { name: each.name, type: scope.type(each.child('type'), each.child('dimensions')), node: each };
    const component = scope.type(each.named.find(({ type }) => type !== 'modifiers'));
    return { name: each.named.at(-1)?.name ?? '', type: { kind: 'array', component }, node: each };
  });
}

function fieldsOf(scope: Scope, lombok: Lombok): SourceField[] {
  const { members, kind, node: owner } = scope.declaration;
  const inInterface = kind === 'interface';
  const describe = (node: SyntaxNode, name: string, type: JavaType, line: number): JavaField => ({
    name,
    type,
    access: accessOf(node, inInterface ? 'public' : 'package'),
    isStatic: inInterface || node.has('static'),
    isFinal: inInterface || node.has('final'),
    isTransient: node.has('transient'),
    annotations: annotationsOf(node, scope),
    line,
  });
  const components = parametersOf(owner, scope).map(({ name, type, node }): SourceField => {
    return {
      field: { ...describe(node, name, type, node.line), access: 'private', isFinal: true },
      node,
      value: undefined,
    };
  });
  const declared = members
    .filter(({ type }) => type === 'field_declaration' || type === 'constant_declaration')
    .flatMap((node) =>
      node.ofType('variable_declarator').map((declarator): SourceField => {
        const type = lombok.fieldType(node, scope.type(node.child('type'), declarator.child('dimensions')));
        const field = describe(node, declarator.name, type, declarator.line);
        const changed = field.isStatic ? {} : lombok.modifiers(node, field.access);
        return { field: { ...field, ...changed }, node, value: declarator.child('value') };
      }),
    );
  return [...components, ...declared].filter(({ field }) => field.name !== '');
}

function methodsOf(scope: Scope): SourceMethod[] {
  const { members, kind, node: owner } = scope.declaration;
  return members
    .filter(({ type }) => /^(method|constructor|compact_constructor)_declaration$/.test(type))
    .map((node) => {
      const inner = scope.inMethod(node);
      const isMethod = node.type === 'method_declaration';
      const parameters = parametersOf(node.type === 'compact_constructor_declaration' ? owner : node, inner);
      const method: JavaMethod = {
        name: isMethod ? node.name : '<init>',
        access: accessOf(node, kind === 'interface' ? 'public' : kind === 'enum' && !isMethod ? 'private' : 'package'),
        parameters: parameters.map(({ type }) => type),
        returns: isMethod ? inner.type(node.child('type'), node.child('dimensions')) : VOID,
        isStatic: node.has('static'),
      };
      return { method, node, parameterNames: parameters.map(({ name }) => name) };
    });
}

/** The constructor and the record accessors that the compiler adds where they are not written. */
export function implicitMethods({ kind, access, fields, methods }: JavaClass): JavaMethod[] {
  const components = kind === 'record' ? fields.filter(({ isStatic }) => !isStatic) : [];
  const parameters = components.map(({ type }) => type);
  const hasConstructor = methods.some(
    (each) =>
      each.name === '<init>' && (kind !== 'record' || JSON.stringify(each.parameters) === JSON.stringify(parameters)),
  );
  const added = components
    .filter(({ name }) => !methods.some((each) => each.name === name && each.parameters.length === 0))
    .map(({ name, type }): JavaMethod => ({ name, access: 'public', parameters: [], returns: type, isStatic: false }));
  if (!hasConstructor && kind !== 'interface')
    added.push({
      name: '<init>',
      access: kind === 'enum' ? 'private' : access,
      parameters,
      returns: VOID,
      isStatic: false,
    });
  return added;
}

export function readSourceClass(scope: Scope, settings: LombokSettings): SourceClass {
  const { name, kind, node, members, outer, file } = scope.declaration;
  const lombok = new Lombok(scope, settings);
  const fields = fieldsOf(scope, lombok);
  const methods = methodsOf(scope);
  const written = methods.map(({ method }) => method);
  const { superclass, interfaces } = scope.supertypes();
  const inInterface = outer?.kind === 'interface';
  const constants = members.filter(({ type }) => type === 'enum_constant');
  // A constant with a body is a subclass.
  const isPlainEnum = kind === 'enum' && !constants.some((constant) => constant.child('body'));
  const model: JavaClass = {
    name,
    kind,
    access: accessOf(node, inInterface ? 'public' : 'package'),
    isAbstract: kind === 'interface' || node.has('abstract'),
    isFinal: kind === 'record' || isPlainEnum || node.has('final') || lombok.makesClassFinal,
    isInner: outer !== undefined && kind === 'class' && !inInterface && !node.has('static'),
    typeParameters: typeParameterNodes(node).map((parameter) => {
      const first = parameter.ofType('type_bound')[0]?.named[0];
      const bound = first && scope.header.type(first);
      const isBounded = bound && !(bound.kind === 'class' && bound.name === 'java.lang.Object');
      return { name: typeParameterName(parameter), ...(isBounded && { bound }) };
    }),
    ...(superclass && { superclass }),
    interfaces,
    annotations: annotationsOf(node, scope.header),
    fields: fields.map(({ field }) => field),
    methods: [...written, ...lombok.methods(fields, methods)],
    ...(kind === 'enum' && {
      constants: constants.map((each) => each.name),
    }),
    file: file.name,
    line: node.child('name')?.line ?? node.line,
  };
  return {
    model: { ...model, methods: [...model.methods, ...implicitMethods(model)] },
    scope,
    lombok,
    fields,
    methods,
  };
}
