import type { ByteReader } from '../../io/reader.ts';
import type { ClassType, JavaClass, JavaType } from '../model.ts';
import { primitiveOfLetter } from '../primitives.ts';
import { classType } from '../type-text.ts';

/** Reads the JVM's descriptors and generic signatures; the former are a subset of the latter. */
export class Signature {
  private at = 0;

  /** `input` places the errors and bounds the nesting. */
  constructor(
    private readonly text: string,
    private readonly input: ByteReader,
  ) {}

  type(): JavaType {
    return this.input.nested((): JavaType => {
      const tag = this.text.charAt(this.at++);
      if (tag === '[') return { kind: 'array', component: this.type() };
      if (tag === 'L') return this.classType();
      if (tag !== 'T') return { kind: 'primitive', name: primitiveOfLetter(tag) ?? this.fail() };
      const name = this.name();
      this.expect(';');
      return { kind: 'variable', name };
    });
  }

  method(): { parameters: JavaType[]; returns: JavaType } {
    this.typeParameters();
    this.expect('(');
    const parameters: JavaType[] = [];
    while (!this.accept(')')) parameters.push(this.type());
    return { parameters, returns: this.type() };
  }

  /** The superclass comes first. */
  classHeader(): { typeParameters: NonNullable<JavaClass['typeParameters']>; supertypes: ClassType[] } {
    const typeParameters = this.typeParameters();
    const supertypes: ClassType[] = [];
    while (this.accept('L')) supertypes.push(this.classType());
    return { typeParameters, supertypes };
  }

  private typeParameters(): { name: string; bound?: JavaType }[] {
    const parameters: { name: string; bound?: JavaType }[] = [];
    if (!this.accept('<')) return parameters;
    while (!this.accept('>')) {
      const name = this.name();
      const bounds: JavaType[] = [];
      while (this.accept(':')) if (this.text[this.at] !== ':') bounds.push(this.type());
      const [bound] = bounds;
      parameters.push(
        !bound || (bound.kind === 'class' && bound.name === 'java.lang.Object') ? { name } : { name, bound },
      );
    }
    return parameters;
  }

  private classType(): ClassType {
    const parts: string[] = [];
    let args: JavaType[];
    do {
      parts.push(this.name());
      args = [];
      if (this.accept('<')) while (!this.accept('>')) args.push(this.argument());
    } while (this.accept('.'));
    this.expect(';');
    return { ...classType(parts.join('$').replaceAll('/', '.')), args };
  }

  private argument(): JavaType {
    if (this.accept('*')) return { kind: 'wildcard' };
    if (this.accept('+')) return { kind: 'wildcard', upper: this.type() };
    return this.accept('-') ? { kind: 'wildcard', lower: this.type() } : this.type();
  }

  private name(): string {
    const start = this.at;
    while (!'.;<>:'.includes(this.text.charAt(this.at))) this.at++;
    return this.text.slice(start, this.at) || this.fail();
  }

  private accept(char: string): boolean {
    return this.text[this.at] === char && ++this.at > 0;
  }

  private expect(char: string): void {
    if (!this.accept(char)) this.fail();
  }

  private fail(): never {
    throw this.input.error('bad-value', `${JSON.stringify(this.text.slice(0, 100))} is not a type's signature`);
  }
}
