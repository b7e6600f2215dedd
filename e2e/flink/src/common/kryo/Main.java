package kryo;

import static org.apache.flink.util.InstantiationUtil.*;

import java.nio.file.*;
import java.util.*;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshotSerializationUtil;
import org.apache.flink.api.java.typeutils.runtime.kryo.KryoSerializer;
import org.apache.flink.core.memory.*;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;

/**
 * Without arguments, prints each sample with the bytes that Flink's KryoSerializer writes for it. Given a JSON file of
 * bytes by sample, prints what Flink reads from them beside the sample itself.
 */
public final class Main {
    private static final ObjectMapper JSON = new ObjectMapper();

    private Main() {}

    public static void main(String[] args) throws Exception {
        Map<?, ?> given = args.length == 0 ? null : JSON.readValue(Files.readString(Path.of(args[0])), Map.class);
        boolean isKryo5 = EnvironmentInformation.getVersion().startsWith("2");
        for (var sample : Samples.all(isKryo5).entrySet()) {
            String[] name = (sample.getKey() + ":java.lang.Object").split(":");
            @SuppressWarnings("unchecked")
            var serializer = new KryoSerializer<>((Class<Object>) Class.forName(name[1]), new SerializerConfigImpl());
            Map<String, Object> line = new LinkedHashMap<>(Map.of("name", name[0]));
            if (given == null) {
                var snapshot = new DataOutputSerializer(64);
                TypeSerializerSnapshotSerializationUtil.writeSerializerSnapshot(snapshot, serializer.snapshotConfiguration());
                var bytes = new DataOutputSerializer(64);
                serializer.serialize(sample.getValue(), bytes);
                line.put("value", new Printer(false).print(sample.getValue()));
                line.put("bytes", bytes.getCopyOfBuffer());
                line.put("snapshot", snapshot.getCopyOfBuffer());
            } else if (given.get(name[0]) instanceof String bytes) {
                var input = new DataInputDeserializer(Base64.getDecoder().decode(bytes));
                line.put("read", new Printer(true).print(serializer.deserialize(input)));
                // Kryo 2 never gives back transient fields of the JDK, such as the text of a ZoneOffset.
                Object expected = sample.getValue();
                if (!isKryo5 && expected != null) expected = deserializeFromByteArray(serializer, serializeToByteArray(serializer, expected));
                line.put("expected", new Printer(true).print(expected));
                line.put("left", input.available());
            } else {
                continue;
            }
            System.out.println(JSON.writeValueAsString(line));
        }
    }
}
