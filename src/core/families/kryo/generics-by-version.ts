import type { JavaClass, JavaType } from '../../java/model.ts';
import { arrayClassOf, OBJECT } from '../../java/primitives.ts';
import {
  type Generics,
  type Hint,
  innermost,
  type Layout,
  type Slot,
  type StoredField,
  typeParameters,
} from './generics.ts';
import { type ClassFacts, classOf } from './graph.ts';

const NOT_NULL = 'com.esotericsoftware.kryo.NotNull';

function erasure(type: JavaType, owner: JavaClass | undefined, steps = 0): string {
  if (type.kind === 'array') return arrayClassOf(erasure(type.component, owner, steps));
  const parameters = owner?.typeParameters ?? [];
  const bound = type.kind === 'variable' ? parameters.find(({ name }) => name === type.name)?.bound : undefined;
  return bound && steps < parameters.length ? erasure(bound, owner, steps + 1) : (classOf(type) ?? OBJECT);
}

function plainSlot(field: StoredField, { hierarchy }: Layout): Slot & { readonly declared: string } {
  const owner = hierarchy.find(({ name }) => name === field.owner);
  return { declared: erasure(field.type, owner), isNeverNull: field.annotations?.includes(NOT_NULL) ?? false };
}

type Bindings = ReadonlyMap<string, string>;

/**
 * Kryo 2 knows one level of arguments, and finds variables by name in the objects around. A class's serializer keeps
 * the arguments that a field last gave it, and uses them for objects that no field holds, such as a list's elements.
 */
class Kryo2Generics implements Generics {
  flaw: string | undefined;
  private scope: Bindings = new Map();
  private readonly kept = new Map<string, { readonly hint: Hint | undefined; readonly scope: Bindings }>();

  constructor(private readonly facts: ClassFacts) {}

  argument(hint: Hint | undefined, index: number): Slot {
    return { declared: hint?.args?.[index]?.name };
  }

  element(hint: Hint | undefined): Slot {
    return { hint, setsHint: true };
  }

  handOver(className: string, hint: Hint | undefined): void {
    this.kept.set(className, { hint, scope: this.scope });
  }

  within(layout: Layout, given: Hint | undefined, visit: (slots: readonly Slot[]) => void): void {
    const model = layout.hierarchy[0]!;
    const parameters = typeParameters(model);
    if (parameters.length === 0) return visit(layout.fields.map((field) => this.slot(field, layout)));
    const outer = this.scope;
    if (!this.kept.has(model.name))
      this.kept.set(model.name, {
        hint: undefined,
        scope: this.facts.idOf(model.name) !== undefined ? new Map() : outer,
      });
    const { hint, scope } = this.kept.get(model.name)!;
    if (!given && !model.isFinal && hint?.args?.some(({ name }) => name !== undefined && this.facts.isFinal(name)))
      this.flaw ??= `Kryo 2 writes a ${model.name} in a collection with the type arguments of an earlier field, and reads it without them`;
    const bindings = new Map(hint ? outer : scope);
    parameters.forEach((parameter, index) => {
      const argument = hint?.args?.[index]?.name;
      if (argument !== undefined) bindings.set(parameter, argument);
    });
    this.scope = new Map([...outer, ...bindings]);
    visit(layout.fields.map((field) => this.slot(field, layout, bindings)));
    this.scope = outer;
  }

  private slot(field: StoredField, layout: Layout, bindings?: Bindings): Slot {
    const resolve = (type: JavaType): string | undefined => {
      if (type.kind === 'variable') return bindings?.get(type.name);
      if (type.kind !== 'array') return classOf(type) ?? OBJECT;
      if (type.component.kind === 'variable') {
        const component = resolve(type.component);
        return component && arrayClassOf(component);
      }
      const inner = innermost(type);
      return inner.kind === 'class' && inner.args.length > 0 ? undefined : classOf(type);
    };
    const inner = innermost(field.type);
    const args = (inner.kind === 'class' ? inner.args : inner.kind === 'variable' ? [inner] : []).map(resolve);
    const plain = plainSlot(field, layout);
    return {
      ...plain,
      declared: (field.type.kind === 'variable' && args[0]) || plain.declared,
      hint: args[0] === undefined ? undefined : { name: undefined, args: args.map((name) => ({ name })) },
      setsHint: true,
    };
  }
}

/** What the subclasses in a lineage make of a variable of `owner`. Like Kryo 5, it goes by the variable's name. */
function inherited(variable: Hint, owner: string, hierarchy: readonly JavaClass[], level = 0): Hint {
  const [current, parent] = [hierarchy[level]!, hierarchy[level + 1]];
  if (!parent || !current.superclass?.args.length) return variable;
  const found = parent.name === owner ? variable : inherited(variable, owner, hierarchy, level + 1);
  const given = found.owner && current.superclass.args[typeParameters(parent).indexOf(found.name!)];
  if (!given) return found;
  if (given.kind === 'variable') return level === 0 ? found : { name: given.name, owner: current.name };
  return classOf(given) === undefined ? found : { name: classOf(given) };
}

function hintOf(type: JavaType, owner: string, hierarchy: readonly JavaClass[]): Hint {
  const of = (inner: JavaType): Hint => hintOf(inner, owner, hierarchy);
  switch (type.kind) {
    case 'variable':
      return inherited({ name: type.name, owner }, owner, hierarchy);
    case 'wildcard': {
      const bound = type.upper && classOf(type.upper) !== OBJECT ? type.upper : type.lower;
      return bound ? { ...of(bound), args: undefined } : { name: OBJECT };
    }
    case 'array': {
      const component = of(type.component);
      return component.owner ? component : { ...component, name: arrayClassOf(component.name!) };
    }
    default:
      return { name: type.name, args: type.kind === 'class' && type.args.length > 0 ? type.args.map(of) : undefined };
  }
}

/** For each type parameter in a lineage: itself, and those of superclasses that it is passed to. */
function parameterChains(hierarchy: readonly JavaClass[]): Hint[][] {
  return hierarchy.flatMap((model, level) =>
    typeParameters(model).map((name) => {
      const chain: Hint[] = [{ name, owner: model.name }];
      for (let at = level; hierarchy[at + 1] && hierarchy[at]!.superclass?.args.length; at++) {
        const [last, parent] = [chain.at(-1)!, hierarchy[at + 1]!];
        const passes = (arg: JavaType): boolean => arg.kind === 'variable' && arg.name === last.name;
        const index = last.owner === hierarchy[at]!.name ? hierarchy[at]!.superclass!.args.findIndex(passes) : -1;
        if (index >= 0) chain.push({ name: typeParameters(parent)[index], owner: parent.name });
      }
      return chain;
    }),
  );
}

const fieldSlots = new WeakMap<Layout, readonly (Slot & { readonly hint: Hint })[]>();

/** Kryo 5 passes whole types down, and binds a class's variables for as long as it is within the object. */
class Kryo5Generics implements Generics {
  private readonly bound: (readonly [variable: Hint, className: string])[] = [];

  private resolve(hint: Hint | undefined): string | undefined {
    if (!hint?.owner) return hint?.name;
    return this.bound.findLast(([{ name, owner }]) => name === hint.name && owner === hint.owner)?.[1];
  }

  argument(hint: Hint | undefined, index: number, isMap: boolean): Slot {
    return { declared: this.resolve(hint?.args?.[index]), hint: hint?.args?.at(isMap && index === 0 ? 0 : -1) };
  }

  element(): Slot {
    return {};
  }

  handOver(): void {}

  within(layout: Layout, hint: Hint | undefined, visit: (slots: readonly Slot[]) => void): void {
    const { hierarchy, fields } = layout;
    const before = this.bound.length;
    if (hint?.args) this.bind(hierarchy, hint.args);
    if (!fieldSlots.has(layout)) {
      const slots = fields.map((field) => ({
        ...plainSlot(field, layout),
        hint: hintOf(field.type, field.owner, hierarchy),
      }));
      fieldSlots.set(layout, slots);
    }
    visit(
      fieldSlots.get(layout)!.map((slot, index) => {
        const found = this.resolve(slot.hint);
        const isArray = slot.hint.owner && fields[index]!.type.kind === 'array';
        return found === undefined || found === slot.declared
          ? slot
          : { ...slot, declared: isArray ? arrayClassOf(found) : found };
      }),
    );
    this.bound.length = before;
  }

  private bind(hierarchy: readonly JavaClass[], args: readonly Hint[]): void {
    const chains = parameterChains(hierarchy);
    if (typeParameters(hierarchy[0]!).length > args.length || args.length > chains.length) return;
    // An argument that is not known takes no variables, so the next one gets them.
    const variables = chains.flat();
    args.forEach((arg, index) => {
      const className = this.resolve(arg);
      if (className === undefined) return;
      for (const variable of variables.splice(0, chains[index]!.length)) this.bound.push([variable, className]);
    });
  }
}

export function newGenerics(facts: ClassFacts): Generics {
  return facts.version === 2 ? new Kryo2Generics(facts) : new Kryo5Generics();
}
