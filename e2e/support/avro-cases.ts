// Pairs of Avro schemas with values in Avro's JSON encoding. What Flink makes of them is in fixtures/avro/outcomes.json.

export interface AvroCase {
  name: string;
  generic: boolean;
  old: string;
  new: string;
  values: string[];
}

export const field = (name: string, type: unknown, more: object = {}) => ({ name, type, ...more });
export const record = (name: string, fields: object[], more: object = {}) => ({
  type: 'record',
  name,
  fields,
  ...more,
});
export const dog = (...fields: object[]) => record('a.Dog', fields);
export const size = (symbols: string[], more: object = {}) => ({ type: 'enum', name: 'a.Size', symbols, ...more });

/** A bigint's digits, which JSON.stringify cannot write, are given as `#digits`. */
export const json = (value: unknown) => JSON.stringify(value).replace(/"#(-?[\d.]+)"/g, '$1');

const both = (name: string, old: object, next: object, ...values: unknown[]): AvroCase[] =>
  [false, true].map((generic) => ({
    name: `${name} (${generic ? 'generic' : 'specific'})`,
    generic,
    old: json(old),
    new: json(next),
    values: values.map(json),
  }));

const [age, name] = [field('age', 'int'), field('name', 'string')];
const rex = { age: 3, name: 'Rex' };
const changed = (title: string, next: object) => both(title, dog(age, name), next, rex);
const added = (type: unknown, value: unknown) =>
  changed(`added ${json(type)}`, dog(age, name, field('more', type, { default: value })));
const collar = (...fields: object[]) => record('a.Collar', fields);
const chain = (type: string) => dog(field('age', type), field('pup', ['null', 'a.Dog']));
const tag = { type: 'fixed', name: 'a.Tag', size: 2 };

export const RECORD_CASES: AvroCase[] = [
  ...changed('unchanged', dog(age, name)),
  ...changed('documented', dog({ ...age, doc: 'years', aliases: ['name'] }, name)),
  ...changed('given a default', dog({ ...age, default: 1 }, name)),
  ...changed('given a property', dog({ ...age, unit: 'years' }, name)),
  ...changed('given an order', dog({ ...age, order: 'descending' }, name)),
  ...changed('added without a default', dog(age, name, field('more', 'int'))),
  ...changed(
    'added an enum that has a default of its own',
    dog(age, name, field('more', size(['S'], { default: 'S' }))),
  ),
  ...changed('first removed', dog(name)),
  ...changed('last removed', dog(age)),
  ...changed('reordered', dog(name, age)),
  ...changed('promoted', dog(field('age', 'long'), name)),
  ...changed('narrowed', dog(age, field('name', 'int'))),
  ...changed('field with an alias', dog(age, field('nick', 'string', { aliases: ['name'] }))),
  ...changed('field that matches two', dog(field('age', 'int', { aliases: ['name'] }))),
  ...changed('alias of a field that stays', dog(age, name, field('nick', 'string', { aliases: ['name'] }))),
  ...changed('renamed', record('a.Hound', [age, name])),
  ...changed('renamed with an alias', record('a.Hound', [age, name], { aliases: ['Dog'] })),
  ...changed('moved', record('b.Dog', [age, name])),
  ...changed('moved, field with an alias', record('b.Dog', [age, field('nick', 'string', { aliases: ['name'] })])),
  ...changed(
    'moved, field with an alias and a default',
    record('b.Dog', [age, field('nick', 'string', { aliases: ['name'], default: '' })]),
  ),
  ...added('long', '#9223372036854775807'),
  ...added('float', 0.1),
  ...added('double', 'NaN'),
  ...added('bytes', '\u00ff\u0000'),
  ...added(tag, 'a'),
  ...added(['null', 'int'], null),
  ...added(['string', 'null'], 'é'),
  ...added({ type: 'map', values: { type: 'array', items: 'int' } }, { k: [1, 2] }),
  ...added(collar(field('size', size(['S', 'L'])), field('bell', 'boolean', { default: true })), { size: 'L' }),
  ...added(size(['S']), 'XL'),
  ...both(
    'default 1 becomes 1.0',
    dog(field('x', 'double', { default: 1 })),
    dog(field('x', 'double', { default: '#1.0' })),
    { x: 2 },
  ),
  ...both('two of a type swapped', dog(age, field('legs', 'int')), dog(field('legs', 'int'), age), { age: 3, legs: 4 }),
  ...both('recursive', chain('int'), chain('double'), { age: 9, pup: { 'a.Dog': { age: 1, pup: null } } }),
  ...both(
    'collections removed',
    dog(field('x', { type: 'map', values: { type: 'array', items: 'string' } }), age),
    dog(age),
    { x: { k: ['a', 'b'] }, age: 1 },
  ),
  ...both('long rounded once', dog(field('x', 'long')), dog(field('x', 'float')), { x: '#4611686293305294849' }),
  ...both(
    'enum moved within a union',
    dog(field('x', ['null', size(['S'])])),
    dog(field('x', ['null', size(['S', 'L'], { name: 'b.Size' })])),
    { x: { 'a.Size': 'S' } },
  ),
  ...both(
    'enum with a default',
    dog(field('x', size(['S', 'M', 'L']))),
    dog(field('x', size(['L', 'S'], { default: 'S' }))),
    { x: 'M' },
    { x: 'L' },
  ),
];

/** Each type with a value of each of its branches and symbols. */
const TYPES: [type: unknown, ...values: unknown[]][] = [
  ['null', null],
  ['boolean', true],
  ['int', 16777217],
  ['long', '#-9007199254740993'],
  ['float', 0.1],
  ['double', 0.1],
  ['string', 'é'],
  ['bytes', 'ab'],
  [tag, 'ab'],
  [{ ...tag, size: 3 }, 'abc'],
  [{ ...tag, name: 'b.Tag' }, 'ab'],
  [size(['S', 'L']), 'S', 'L'],
  [size(['L', 'M', 'S']), 'L', 'M', 'S'],
  [size(['L'], { default: 'L' }), 'L'],
  [size(['S', 'L'], { name: 'a.Fit' }), 'S', 'L'],
  [size(['S', 'L'], { name: 'b.Fit', aliases: ['a.Size'] }), 'S', 'L'],
  [{ type: 'array', items: 'int' }, [], [1, 2]],
  [{ type: 'array', items: ['null', 'long'] }, [null, { long: 1 }]],
  [{ type: 'map', values: 'int' }, { k: 1 }],
  [{ type: 'map', values: 'double' }, { k: 1.5 }],
  [collar(age), { age: 1 }],
  [collar(field('age', 'long'), field('bell', 'boolean', { default: false })), { age: 1, bell: true }],
  [['null', 'int'], null, { int: 1 }],
  [['long', 'null'], null, { long: 1 }],
  [['float', 'long', 'bytes'], { float: 1 }, { long: 2 }, { bytes: 'a' }],
  [['null', 'string', 'double'], null, { string: 'a' }, { double: 2 }],
  [['null', size(['S', 'L'])], null, { 'a.Size': 'S' }, { 'a.Size': 'L' }],
  [['null', size(['S', 'L'], { name: 'b.Size' })], null, { 'b.Size': 'S' }, { 'b.Size': 'L' }],
  [[tag, 'null', 'int'], null, { 'a.Tag': 'ab' }, { int: 1 }],
  [['null', collar(age)], null, { 'a.Collar': { age: 1 } }],
  [[record('b.Collar', [field('age', 'long')]), 'null'], null, { 'b.Collar': { age: 1 } }],
];

/** A field of each type changed into each type. */
export const TYPE_CASES: AvroCase[] = TYPES.flatMap(([old, ...values]) =>
  TYPES.flatMap(([next]) =>
    both(`${json(old)} to ${json(next)}`, dog(field('x', old)), dog(field('x', next)), ...values.map((x) => ({ x }))),
  ),
);
