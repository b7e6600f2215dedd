package avro;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.File;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.formats.avro.typeutils.AvroSerializer;

/** Puts pairs of schemas to flink-avro, and migrates a value as RocksDB's backend does. Arguments: cases, results. */
public final class Evolve {
    /** Stands for a generated class, whose schema is whichever is current. */
    public static final class Generated extends SpecificRecordBase {
        static Schema current;

        @Override
        public Schema getSchema() {
            return current;
        }

        @Override
        public Object get(int field) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void put(int field, Object value) {
            throw new UnsupportedOperationException();
        }
    }

    public static void main(String[] args) throws Exception {
        var json = new ObjectMapper();
        var results = json.createArrayNode();
        for (JsonNode pair : json.readTree(new File(args[0]))) results.add(evolve(pair, json.createObjectNode()));
        json.writeValue(new File(args[1]), results);
    }

    private static ObjectNode evolve(JsonNode pair, ObjectNode result) throws Exception {
        boolean generic = pair.get("generic").asBoolean();
        Schema oldSchema = new Schema.Parser().parse(pair.get("old").asText());
        TypeSerializer<Object> old = serializer(oldSchema, generic);
        var snapshot = new DataOutputSerializer(256);
        TypeSerializerSnapshot.writeVersionedSnapshot(snapshot, old.snapshotConfiguration());
        result.put("snapshot", snapshot.getCopyOfBuffer());
        var stored = result.putArray("stored");
        for (JsonNode value : pair.get("values")) {
            var decoder = DecoderFactory.get().jsonDecoder(oldSchema, value.asText());
            stored.add(bytes(old, new GenericDatumReader<>(oldSchema).read(null, decoder)));
        }

        TypeSerializer<Object> next = serializer(new Schema.Parser().parse(pair.get("new").asText()), generic);
        TypeSerializerSnapshot<Object> restored = TypeSerializerSnapshot.readVersionedSnapshot(
                new DataInputDeserializer(snapshot.getCopyOfBuffer()), Evolve.class.getClassLoader());
        result.put("verdict", "incompatible");
        try {
            var verdict = next.snapshotConfiguration().resolveSchemaCompatibility(restored);
            if (verdict.isIncompatible()) return result;
            result.put("verdict", verdict.isCompatibleAsIs() ? "as-is" : "after-migration");
            var migrated = result.putArray("migrated");
            for (JsonNode value : stored) {
                migrated.add(bytes(next, restored.restoreSerializer().deserialize(new DataInputDeserializer(value.binaryValue()))));
            }
        } catch (RuntimeException failure) {
            result.remove("migrated");
            result.put("failure", failure.getClass().getSimpleName());
        }
        return result;
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    private static TypeSerializer<Object> serializer(Schema schema, boolean generic) {
        Generated.current = schema;
        return generic ? new AvroSerializer(GenericRecord.class, schema) : new AvroSerializer(Generated.class);
    }

    private static byte[] bytes(TypeSerializer<Object> serializer, Object value) throws Exception {
        var out = new DataOutputSerializer(64);
        serializer.serialize(value, out);
        return out.getCopyOfBuffer();
    }
}
