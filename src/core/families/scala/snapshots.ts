import { shortName } from '../../java/type-text.ts';
import { defineComposite, OUTER_CLASS } from '../shared/composite.ts';
import { EITHER_SHAPE, oneOfTwo } from '../basic/either.ts';
import { columnsUnder, counted, flagged, inAnyOrder, record, wrapping } from '../shared/layouts.ts';
import { oneByte } from '../basic/primitives.ts';
import { defineSimple } from '../shared/simple.ts';
import { fieldLabel, positionalColumns, tupleLayout } from '../basic/tuple.ts';
import type { SnapshotFamily } from '../../model/snapshot.ts';
import { opaqueSerializer } from '../../model/undecodable.ts';
import { scalaEnumeration } from './enumeration.ts';

/** The collection's class, from the Scala code that builds it: `implicitly[CanBuildFrom[Seq[Int], Int, Seq[Int]]]`. */
function collectionName(builderCode: string): string {
  return shortName(/CanBuildFrom\[([\w.]+)/.exec(builderCode)?.[1] ?? 'Traversable');
}

function familiesIn(inPackage: string): SnapshotFamily[] {
  const caseClasses = ['ScalaCaseClass', 'Tuple2CaseClass'].map((name) =>
    defineComposite({
      className: `${inPackage}.${name}SerializerSnapshot`,
      outerVersion: 2,
      outer: OUTER_CLASS,
      labels: fieldLabel,
      describe: (fields, caseClass) => ({
        type: `${shortName(caseClass)}(${fields.map(({ type }) => type).join(', ')})`,
        facts: [['class', caseClass]],
        columns: positionalColumns(fields),
      }),
      serializer: tupleLayout,
    }),
  );
  return [
    ...caseClasses,
    defineComposite({
      className: `${inPackage}.ScalaOptionSerializerSnapshot`,
      outerVersion: 2,
      labels: ['some'],
      describe: ([item]) => ({ type: `Option[${item!.type}]`, columns: columnsUnder(['some'], 'some', item!) }),
      // The member keeps None apart from Some(null) and Some(None).
      serializer: ([item]) => flagged(wrapping('some', record([['some', item!]])), false),
    }),
    defineComposite({ ...EITHER_SHAPE, className: `${inPackage}.ScalaEitherSerializerSnapshot` }),
    defineComposite({
      className: `${inPackage}.ScalaTrySerializerSnapshot`,
      outerVersion: 2,
      labels: ['success', 'failure'],
      describe: ([item]) => ({ type: `Try[${item!.type}]` }),
      serializer: (sides) => oneOfTwo(['success', 'failure'], sides),
    }),
    defineComposite<string>({
      className: `${inPackage}.TraversableSerializerSnapshot`,
      outerVersion: 2,
      outer: { read: (input) => input.utf(), write: (out, builderCode) => out.utf(builderCode) },
      labels: ['element'],
      parts: 'items',
      describe: ([item], builderCode) => ({
        type: `${collectionName(builderCode)}[${item!.type}]`,
        facts: [['builder', builderCode]],
      }),
      serializer: ([item], builderCode) => {
        const items = counted(flagged(item!, false));
        return /CanBuildFrom\[[\w.]*(Set|Map)\b/.test(builderCode) ? inAnyOrder(items) : items;
      },
    }),
    scalaEnumeration(`${inPackage}.ScalaEnumSerializerSnapshot`),
    defineSimple({
      className: `${inPackage}.UnitSerializer$UnitSerializerSnapshot`,
      type: 'Unit',
      serializer: oneByte([]),
    }),
    defineSimple({
      className: `${inPackage}.NothingSerializerSnapshot`,
      type: 'Nothing',
      serializer: opaqueSerializer("Scala's Nothing has no values."),
    }),
  ];
}

/** Flink 2.0 moved them to the Table API. To Flink, the two packages are unrelated. */
export const SCALA_FAMILIES = ['org.apache.flink.api.scala.typeutils', 'org.apache.flink.table.api.typeutils'].flatMap(
  familiesIn,
);
