import { LIMITS } from '../../io/limits.ts';
import { ByteReader } from '../../io/reader.ts';
import { fromBase64 } from '../../io/text.ts';
import { bytesOf } from '../../io/writer.ts';
import { has } from '../../java/evaluation/compiled-class.ts';
import { convert } from '../../java/evaluation/arithmetic.ts';
import { type Evaluator, Stopped } from '../../java/evaluation/evaluator.ts';
import { erasedName } from '../../java/evaluation/objects.ts';
import { collection, LIST as ARRAY_LIST } from '../../java/evaluation/platform/collections.ts';
import { HASH, hashOf, NAME, ORDINAL } from '../../java/evaluation/platform/equality.ts';
import { Platform } from '../../java/evaluation/platform/platform.ts';
import { int, NULL, string, type Value as JavaValue } from '../../java/evaluation/values.ts';
import type { ClassLibrary, PrimitiveName } from '../../java/model.ts';
import { boxOf, isPrimitiveName } from '../../java/primitives.ts';
import { shortName } from '../../java/type-text.ts';
import { type Fact, known, unknown } from '../../model/job-declaration.ts';
import { keyHashOf } from '../../savepoint/key-group.ts';
import { BYTE_ARRAY } from '../../families/basic/arrays.ts';
import { LIST } from '../../families/basic/collections.ts';
import { EnumSnapshot } from '../../families/enum/snapshot.ts';
import { KryoSnapshot } from '../../families/kryo/snapshot.ts';
import { NULLABLE } from '../../families/basic/nullable.ts';
import { PojoSnapshot } from '../../families/pojo/snapshot.ts';
import { PRIMITIVES } from '../../families/basic/primitives.ts';
import { STRING } from '../../families/basic/string.ts';
import { TUPLE } from '../../families/basic/tuple.ts';
import { restoreSerializer, type TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import { isArray, isObject, isRaw, type Value, type ValueObject } from '../../model/value.ts';
import { tupleCall } from './api/tuples.ts';
import { evaluatorFor } from './reading.ts';
import { BASIC_TYPES } from './types/extraction.ts';

const PRIMITIVE_NAMES = new Map(
  Object.entries(PRIMITIVES).map(([name, { className }]) => [className, name as PrimitiveName]),
);

function primitiveOf(type: PrimitiveName, value: Value): JavaValue {
  const number =
    typeof value === 'bigint' ? value : type === 'char' ? `${value as string}`.charCodeAt(0) : Number(value);
  return { ...convert({ value: number }, type), boxed: true };
}

/** Rebuilds decoded keys as the objects that Flink would restore. */
class KeyObjects {
  constructor(private readonly evaluator: Evaluator) {}

  of(snapshot: Snapshot, value: Value | undefined): JavaValue {
    const { evaluator } = this;
    if (value === null) return NULL;
    if (value === undefined || isRaw(value)) return evaluator.unknown('a part of the key could not be decoded');
    const primitive = PRIMITIVE_NAMES.get(snapshot.className);
    if (primitive) return primitiveOf(primitive, value);
    if (snapshot.className === STRING.className) return string(value as string);
    if (NULLABLE.is(snapshot)) return this.of(snapshot.nested[0]!, value);
    if (snapshot instanceof EnumSnapshot) return this.constant(snapshot.userClass, value as string);
    if (snapshot instanceof PojoSnapshot && isObject(value)) return this.pojo(snapshot, value);
    if (snapshot instanceof KryoSnapshot && isObject(value)) return this.plainObject(snapshot.userClass, value);
    if (TUPLE.is(snapshot) && isArray(value)) {
      const tuple = evaluator.allocate(snapshot.outer);
      snapshot.nested.forEach((field, at) => tuple.slots.set(`f${at}`, this.of(field, value[at])));
      return tuple;
    }
    if (LIST.is(snapshot) && isArray(value))
      return collection(evaluator, ARRAY_LIST, evaluator.held(value.map((item) => this.of(snapshot.nested[0]!, item))));
    if (snapshot.className === BYTE_ARRAY.className) {
      const bytes = Array.from(fromBase64(value as string), (byte) => convert({ value: byte }, 'byte'));
      return evaluator.arrayOf({ kind: 'primitive', name: 'byte' }, evaluator.held(bytes));
    }
    const hash = keyHashOf(snapshot);
    if (!hash) return evaluator.unknown(`the hash of a ${snapshot.describe().type} is not followed`);
    const bytes = bytesOf((out) => restoreSerializer(snapshot).write(out, value));
    return evaluator.heap.make('java.lang.Object', { isOpaque: true }, [
      [HASH, int(hash(new ByteReader(bytes, { file: 'a key', offset: 0 })))],
    ]);
  }

  private constant(className: string, name: string): JavaValue {
    const { evaluator } = this;
    if (evaluator.classes.field(className, name))
      return evaluator.getField({ owner: className, name, descriptor: '' }, undefined);
    return evaluator.heap.make(className, {}, [
      [NAME, string(name)],
      [ORDINAL, evaluator.unknown(`${className} is not among the classes`, 'classes')],
    ]);
  }

  /** Flink fills a new object, so a field that is not stored has what the constructor gives it. */
  private filled(className: string, valueOf: (name: string, type: string) => JavaValue | undefined): JavaValue {
    const { evaluator } = this;
    if (!evaluator.classes.find(className))
      return evaluator.unknown(`${className} is not among the compiled classes`, 'classes');
    const object = evaluator.instantiate(className) ?? evaluator.allocate(className);
    for (const { owner, raw, key } of evaluator.classes.allFields(className)) {
      if (has(raw.flags, 'static') || has(raw.flags, 'transient')) continue;
      const type = erasedName(owner.pool.methodType(`()${raw.descriptor}`).returns);
      const value = valueOf(raw.name, type);
      if (value)
        evaluator.heap.set(
          object,
          key,
          value.kind === 'primitive' && isPrimitiveName(type) ? convert(value, type) : value,
        );
    }
    return object;
  }

  private pojo(snapshot: PojoSnapshot, value: ValueObject): JavaValue {
    const subclass = value['@class'];
    if (typeof subclass === 'string' && subclass !== snapshot.userClass) {
      const own = snapshot.subclasses.find(({ name }) => name === subclass)?.snapshot;
      return own ? this.of(own, value) : this.plainObject(subclass, value);
    }
    return this.filled(snapshot.userClass, (name) => {
      const field = snapshot.fields.find((each) => each.name === name);
      return field && this.of(field.snapshot, value[name]);
    });
  }

  /** An object that has no snapshots for its fields, as under Kryo: their declared types tell what the values are. */
  private plainObject(declared: string, value: ValueObject): JavaValue {
    const { evaluator } = this;
    return this.filled(typeof value['@class'] === 'string' ? value['@class'] : declared, (name, type) => {
      const held = value[name];
      const basic = BASIC_TYPES.get(isPrimitiveName(type) ? boxOf(type) : type);
      if (held === null) return NULL;
      if (basic && !isObject(held)) return this.of(basic, held);
      if (typeof held === 'string' && evaluator.classes.find(type)?.model.kind === 'enum')
        return this.constant(type, held);
      if (isObject(held) && !isRaw(held) && evaluator.classes.find(type)) return this.plainObject(type, held);
      return evaluator.unknown(`the field ${name} of ${shortName(declared)} is not followed`);
    });
  }
}

/** Gives Java's `hashCode()` of a key that `stored` decoded, as the compiled classes of `library` compute it. */
export function keyHasher(library: ClassLibrary, stored: Snapshot): (key: Value) => Fact<number> {
  const evaluator = evaluatorFor(library, stored.userClass ?? '');
  evaluator.models.push({ invoke: (call) => tupleCall(evaluator, call) }, new Platform(evaluator));
  const objects = new KeyObjects(evaluator);
  return (key) => {
    const { heap } = evaluator;
    const start = heap.version;
    const result = evaluator.attempt(LIMITS.evaluation.librarySteps, () => {
      const hash = evaluator.unlessDeadEnd(() => hashOf(evaluator, objects.of(stored, key)));
      heap.moveTo(start);
      return hash ?? evaluator.unknown('it throws');
    });
    evaluator.raised.length = 0;
    const hash = result instanceof Stopped ? result.cause : result;
    if (hash.kind === 'primitive') return known(Number(hash.value));
    const { reason, at, needs } = hash.kind === 'unknown' ? hash : evaluator.unknown('it gives no number');
    return unknown({ reason: `the key's hashCode() is not known: ${reason}`, at, needs });
  };
}
