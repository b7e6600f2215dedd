import fc from 'fast-check';
import type { ClassRule } from '../../../../src/core/plan/schema.ts';

// Generates a job's classes, changes them as a programmer might, and prints both as Java.

interface Field {
  name: string;
  type: string;
  style: keyof typeof STYLES;
  initial?: string;
}

interface Model {
  header: string;
  fields: Field[];
  isRecord?: boolean;
  isHidden?: boolean;
  extra?: string;
}

interface Classes {
  models: Record<string, Model>;
  constants: string[];
  renamed: Record<string, string>;
}

export interface Pair {
  name: string;
  subclass: 'none' | 'registered' | 'unregistered' | 'without-schema';
  changes: string[];
  before: Record<string, string>;
  after: Record<string, string>;
  /** A rescue, for a pair whose one change has one, and what it must make of each object that Flink shows. */
  rescue?: { rules: ClassRule[]; expected: (object: Record<string, unknown>) => Record<string, unknown> };
}

const upper = (name: string) => name[0]!.toUpperCase() + name.slice(1);
const getter = ({ name, type }: Field, as = type) => `public ${as} get${upper(name)}() { return ${name}; }`;
const setter = ({ name, type }: Field, as = name) => `public void set${upper(as)}(${type} v) { ${name} = v; }`;
const hidden = (field: Field, ...methods: string[]) => `private ${declaration(field)} ${methods.join(' ')}`;
const declaration = ({ name, type, initial }: Field) => `${type} ${name}${initial ? ` = ${initial}` : ''};`;

const STYLES = {
  open: (field: Field) => `public ${declaration(field)}`,
  bean: (field: Field) => hidden(field, getter(field), setter(field)),
  terse: (field: Field) =>
    hidden(field, `public ${field.type} ${field.name}() { return ${field.name}; }`, setter(field)),
  boxed: (field: Field) => hidden(field, getter(field, field.type === 'int' ? 'Integer' : field.type), setter(field)),
  shortSetter: (field: Field) => hidden(field, getter(field), setter(field, field.name.replace(/^is(?=[A-Z])/, ''))),
  readOnly: (field: Field) => hidden(field, getter(field)),
  vague: (field: Field) => hidden(field, getter(field, 'Object'), setter(field)),
  transient: (field: Field) => `public transient ${declaration(field)}`,
  static: (field: Field) => `public static ${declaration(field)}`,
};
const SOUND: Field['style'][] = ['open', 'open', 'open', 'bean', 'terse', 'boxed'];

const words = (text: string) => text.trim().split(/\s+/);
const NAMES = words('age name Zone _id isOk weight b a1 tags x_y owner URL note count');
const PLAIN = words(
  'int int int Integer Integer long Long double boolean char short String String BigDecimal Instant Date Size Size',
);
const RICH =
  words(`int[] byte[] String[] Integer[] int[][] Size[] List<String> List<int[]> Collection<Long> Set<Size> Map<String,Long>
  ArrayList<String> List<List<String>> List<?> List Object LocalDate DayOfWeek Tuple2<String,Integer> Tuple2 Tuple0 Either<Integer,Size>
  Box<String> Box Box<Box<Long>> Box<List<String>>`);
const HOLDING = words(
  'Collar Collar Collar Collar[] List<Collar> Map<String,Collar> Tuple2<Collar,Long> Box<Collar> Pair Dog Dog[] Base',
);
const ROOTS = words('Dog Dog Dog Dog Dog Box<Dog> Tuple2<String,Dog> Dog[] Either<Dog,Collar> Box<Box<Integer>> Pair');
const INITIALS = {
  int: '7',
  long: '-3L',
  Integer: '5',
  String: '"new"',
  double: '1.5',
  boolean: 'true',
  Size: 'Size.SMALL',
  'int[]': '{1, 2}',
};
const IMPORTS = words('java.util java.math java.time org.apache.flink.api.java.tuple org.apache.flink.types')
  .map((name) => `import ${name}.*;`)
  .join(' ');

function print(name: string, root: string, { models, constants, renamed }: Classes): Record<string, string> {
  const texts: Record<string, string> = {
    Size: `public enum Size { ${constants.join(', ')} }`,
    Job: `public class Job { static ${root} state; }`,
  };
  for (const [className, { header, fields, isRecord, isHidden, extra = '' }] of Object.entries(models)) {
    texts[className] = isRecord
      ? `public record ${header}(${fields.map((field) => `${field.type} ${field.name}`).join(', ')}) {}`
      : `${isHidden ? '' : 'public '}class ${header} {\n${fields.map((field) => STYLES[field.style](field)).join('\n')}\n${extra}}`;
  }
  const rename = (text: string) => text.replace(/\b[A-Z]\w+\b/g, (word) => renamed[word] ?? word);
  return Object.fromEntries(
    Object.entries(texts).map(([file, text]) => [
      `${name}/${rename(file)}.java`,
      `package ${name}; ${IMPORTS}\n${rename(text)}\n`,
    ]),
  );
}

class Generator {
  private readonly classes: Classes;
  private readonly subclass: Pair['subclass'];
  private readonly unused = [...NAMES, ...NAMES.map((name) => `${name}2`)];
  private rescue: Pair['rescue'];

  constructor(
    private readonly name: string,
    private readonly dice: number[],
  ) {
    this.subclass = this.pick(['none', 'none', 'none', 'registered', 'unregistered', 'without-schema']);
    const fields = (className: string, most: number) =>
      Array.from({ length: 1 + this.roll(most) }, () => this.field(className));
    const generic = (field: string, type: string): Field => ({ name: field, type, style: this.pick(SOUND) });
    const models: Classes['models'] = {
      Base: { header: 'Base', fields: fields('Base', 2) },
      Dog: { header: 'Dog extends Base', fields: fields('Dog', 4) },
      Collar: { header: 'Collar', fields: fields('Collar', 3), isRecord: this.roll(3) === 0 },
      Box: {
        header: 'Box<T>',
        fields: [generic('item', 'T'), generic('more', this.pick(['int', 'T[]', 'List<T>', 'Tuple2<T,Long>']))],
      },
      Pair: { header: 'Pair extends Tuple2<String,Collar>', fields: [] },
      ...(this.subclass !== 'none' && { Puppy: { header: 'Puppy extends Dog', fields: fields('Puppy', 2) } }),
    };
    if (this.roll(12) === 0) this.pick(models.Collar!.fields).style = 'readOnly';
    this.classes = { models, constants: ['SMALL', 'MEDIUM', 'LARGE'], renamed: {} };
  }

  pair(): Pair {
    const { name, subclass } = this;
    const root = this.pick(ROOTS);
    const before = print(name, root, this.classes);
    const changes = Array.from({ length: this.pick([0, 1, 1, 1, 1, 1, 2, 2, 3]) }, () => this.change());
    return {
      name,
      subclass,
      changes,
      before,
      after: print(name, root, this.classes),
      rescue: changes.length === 1 ? this.rescue : undefined,
    };
  }

  private roll(sides: number): number {
    return this.dice.pop()! % sides;
  }

  private pick<Item>(items: readonly Item[]): Item {
    return items[this.roll(items.length)]!;
  }

  private type(className: string): string {
    return this.pick(this.pick([PLAIN, PLAIN, PLAIN, RICH, ...(className === 'Dog' ? [HOLDING, HOLDING] : [])]));
  }

  private freshName(): string {
    return this.unused.splice(this.roll(this.unused.length), 1)[0]!;
  }

  private field(className: string): Field {
    return { name: this.freshName(), type: this.type(className), style: this.pick(SOUND) };
  }

  private change(): string {
    const { models, constants, renamed } = this.classes;
    const className = this.pick(
      ['Dog', 'Dog', 'Dog', 'Collar', 'Collar', 'Base', 'Puppy'].filter((name) => models[name]),
    );
    const model = models[className]!;
    const field = this.pick(model.fields) as Field | undefined;
    const full = (name: string) => `${this.name}.${name}`;
    const move = (from: Model, to: Model) => void to.fields.push(...from.fields.splice(0, 1));
    const add = () => {
      const added = this.field(className);
      model.fields.push({ ...added, initial: this.roll(2) === 0 ? INITIALS[added.type] : undefined });
    };
    const remove = () => void model.fields.splice(this.roll(model.fields.length), 1);
    const retype = (from: string, to: string) => {
      const found = model.fields.find(({ type }) => type === from);
      return found && Object.assign(found, { type: to, initial: undefined });
    };
    const convert = (from: string, to: string) => {
      const found = retype(from, to);
      if (found)
        this.rescue = {
          rules: [{ from: full(className), fields: [{ field: found.name, convert: true }] }],
          expected: (object) => object,
        };
      return found;
    };
    const changes: Record<string, () => unknown> = {
      add,
      addAgain: add,
      remove,
      removeAgain: remove,
      rename: () => {
        if (!field) return;
        const [from, to] = [field.name, this.freshName()];
        field.name = to;
        const expected = (object) =>
          Object.fromEntries(Object.entries(object).map(([key, value]) => [key === from ? to : key, value]));
        this.rescue = { rules: [{ from: full(className), fields: [{ field: to, from }] }], expected };
      },
      retype: () => field && Object.assign(field, { type: this.type(className), initial: undefined }),
      widen: () => convert('int', 'long') ?? convert('Integer', 'Long') ?? convert('short', 'int'),
      toText: () => convert('long', 'String') ?? convert('Size', 'String') ?? convert('int', 'String'),
      box: () => retype('Integer', 'int') ?? retype('Long', 'long') ?? retype('int', 'Integer'),
      restyle: () => field && (field.style = this.pick(Object.keys(STYLES) as Field['style'][])),
      shortSetter: () => field && Object.assign(field, { style: 'shortSetter' }),
      reorder: () => model.fields.reverse(),
      moveUp: () => move(models.Dog!, models.Base!),
      moveDown: () => move(models.Base!, models.Dog!),
      record: () => (models.Collar!.isRecord = !models.Collar!.isRecord),
      sortedRecord: () => {
        models.Collar!.isRecord = true;
        models.Collar!.fields.sort((left, right) => (left.name < right.name ? -1 : 1)).splice(this.roll(2), 1);
      },
      hide: () => (models.Collar!.isHidden = true),
      spoil: () =>
        (models.Collar!.extra = this.pick([
          'public Collar(int only) {}',
          'private Collar() {}',
          'void writeObject() {}',
        ])),
      selfList: () => models.Dog!.fields.push({ name: this.freshName(), type: 'List<Dog>', style: 'open' }),
      growBox: () =>
        models.Box!.fields.push({ name: this.freshName(), type: this.pick(['T', 'T[]', 'long']), style: 'open' }),
      appendConstant: () => constants.push(`HUGE${constants.length}`),
      reorderConstants: () => constants.reverse(),
      renameConstant: () => {
        if (!constants.includes('LARGE')) return;
        constants[constants.indexOf('LARGE')] = 'LARGER';
        const expected = (object) => JSON.parse(JSON.stringify(object).replaceAll('"LARGE"', '"LARGER"'));
        this.rescue = { rules: [{ from: full('Size'), constants: { LARGE: 'LARGER' } }], expected };
      },
      renameClass: () => {
        const from = this.pick(['Collar', 'Base']);
        renamed[from] = `New${from}`;
        const expected = (object) => ({ ...object, ...(object['@class'] === from && { '@class': `New${from}` }) });
        this.rescue = { rules: [{ from: full(from), to: full(`New${from}`) }], expected };
      },
      deleteSubclass: () => delete models.Puppy,
    };
    const kind = this.pick(Object.keys(changes));
    changes[kind]!();
    return `${kind} ${className}`;
  }
}

export function generatePairs(count: number, seed: number): Pair[] {
  const dice = fc.noBias(fc.array(fc.nat(1 << 20), { minLength: 160, maxLength: 160 }));
  return fc.sample(dice, { numRuns: count, seed }).map((rolls, index) => new Generator(`p${index}`, rolls).pair());
}
