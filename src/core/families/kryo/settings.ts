import type { OptionalEntry } from '../shared/optional-map.ts';

/** A class that has an id. With neither of the two serializers, Kryo chooses one. */
export interface Registration {
  readonly className: string;
  readonly serializerClass?: string;
  /** Java-serialized. */
  readonly serializerInstance?: Uint8Array;
}

/** The job's Kryo settings. Default serializers also apply to subclasses, and give no id. */
export interface KryoSettings {
  readonly registrations: readonly OptionalEntry<string, Registration>[];
  readonly defaultInstances: readonly OptionalEntry<string, Uint8Array>[];
  readonly defaultClasses: readonly OptionalEntry<string, string>[];
}

/** Whether a Java-serialized serializer names this class. */
export function mentions(serialized: Uint8Array | undefined, className: string): boolean {
  return serialized !== undefined && new TextDecoder('latin1').decode(serialized).includes(className);
}

/** Flink 2 moved the class that wraps a serializer instance, so it cannot load one that Flink 1 stored. */
export function isFlink1Instance(serialized: Uint8Array | undefined): boolean {
  return mentions(serialized, 'ExecutionConfig$SerializableSerializer');
}

/** All that a Kryo snapshot says. */
export interface KryoType {
  readonly userClass: string;
  readonly settings: KryoSettings;
}
