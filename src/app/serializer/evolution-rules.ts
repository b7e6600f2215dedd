import type { FamilyName } from '../../core/api/types.ts';
import type { Tone } from '../widgets/notice.tsx';

export interface EvolutionRule {
  readonly tone: Tone;
  readonly title: string;
  readonly text: string;
}

/** What Flink allows by itself for each family of serializers. */
export const EVOLUTION_RULES: Readonly<Record<FamilyName, EvolutionRule>> = {
  pojo: {
    tone: 'good',
    title: 'POJO: it can evolve.',
    text: 'Flink lets fields be added and removed. It refuses a changed field type or class name, and a renamed field loses its value.',
  },
  avro: {
    tone: 'good',
    title: 'Avro: it can evolve.',
    text: 'Flink migrates it if Avro can read the old schema with the new one. A generated class must keep its name.',
  },
  enum: {
    tone: 'info',
    title: 'Enum: constants can be added and reordered.',
    text: 'None may be removed or renamed, and the class must keep its name.',
  },
  kryo: {
    tone: 'warning',
    title: 'Kryo: it cannot evolve.',
    text: 'The savepoint holds no schema for it, so Flink cannot notice a changed class: the restore succeeds, and then values fail to read or come out wrong.',
  },
  java: {
    tone: 'warning',
    title: 'Java serialization: Flink does not check it.',
    text: 'Whether a changed class reads the old values is up to Java’s own rules and the serialVersionUID.',
  },
  sql: {
    tone: 'info',
    title: 'SQL row: its types follow from the query.',
    text: 'Flink refuses a row whose column types have changed.',
  },
  custom: {
    tone: 'unknown',
    title: 'Custom serializer: its own code decides.',
    text: 'The savepoint does not tell whether it can evolve.',
  },
  'built-in': {
    tone: 'info',
    title: 'Built-in type: it must stay the same.',
    text: 'Flink does not convert one of its own types into another, not even int into long.',
  },
};

export const KEY_RULE: EvolutionRule = {
  tone: 'info',
  title: 'Flink never migrates this part.',
  text: 'Entries are found by its bytes, so its type must stay as it is.',
};
