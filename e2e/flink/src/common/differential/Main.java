package differential;

import harness.Api;
import java.io.*;
import java.lang.reflect.Type;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;
import java.util.regex.PatternSyntaxException;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeutils.*;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.core.memory.*;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.*;

/**
 * Does to generated classes what the operator state backend does, without a cluster. Arguments: the old classes, the
 * new classes, a request and the file for the answers. A case that brings its own `stored` is only restored.
 * A stack that overflows within a regular expression shows as a PatternSyntaxException.
 */
public final class Main {
    private static final int VALUES = 6;

    public static void main(String[] args) throws Exception {
        ObjectMapper json = new ObjectMapper();
        ClassLoader before = loader(args[0]);
        ClassLoader after = loader(args[1]);
        List<Object> answers = new ArrayList<>();
        for (JsonNode pair : json.readTree(new File(args[2]))) {
            Map<String, Object> answer = new HashMap<>();
            try {
                if (pair.has("stored")) answer.put("stored", pair.get("stored"));
                else write(pair, before, answer);
            } catch (StackOverflowError | Exception e) {
                // Some generated classes are beyond Flink or Kryo, so no old job can have had them.
                answer.put("unwritable", e.toString());
            }
            if (answer.containsKey("stored")) restore(pair, json.valueToTree(answer.get("stored")), after, answer);
            answers.add(answer);
        }
        byte[] kryo = bytesOf(Api.create(TypeExtractor.createTypeInfo(Object.class), new ExecutionConfig()));
        json.writeValue(new File(args[3]), Map.of("answers", answers, "kryo", kryo));
    }

    private static ClassLoader loader(String folder) throws IOException {
        return new URLClassLoader(new URL[] {new File(folder).toURI().toURL()}, Main.class.getClassLoader());
    }

    private static Type stateType(JsonNode pair, ClassLoader classes) throws Exception {
        return classes.loadClass(pair.get("name").asText() + ".Job").getDeclaredField("state").getGenericType();
    }

    private static Class<?> subclass(JsonNode pair, ClassLoader classes) {
        try {
            return classes.loadClass(pair.get("name").asText() + ".Puppy");
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }

    @SuppressWarnings("unchecked")
    private static TypeSerializer<Object> serializer(JsonNode pair, ClassLoader classes) throws Exception {
        Thread.currentThread().setContextClassLoader(classes);
        ExecutionConfig config = new ExecutionConfig();
        if (pair.get("subclass").asText().equals("registered") && subclass(pair, classes) != null) Api.registerPojo(config, subclass(pair, classes));
        return (TypeSerializer<Object>) Api.create(TypeExtractor.createTypeInfo(stateType(pair, classes)), config);
    }

    private static byte[] bytesOf(TypeSerializer<?> serializer) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(256);
        TypeSerializerSnapshot.writeVersionedSnapshot(out, serializer.snapshotConfiguration());
        return out.getCopyOfBuffer();
    }

    private static void write(JsonNode pair, ClassLoader classes, Map<String, Object> answer) throws Exception {
        TypeSerializer<Object> serializer = serializer(pair, classes);
        // The heap backend takes its snapshot before the serializer has met any subclass.
        byte[] fresh = bytesOf(serializer);
        Values maker = new Values(pair.get("name").asText().hashCode(), subclass(pair, classes));
        List<byte[]> values = new ArrayList<>();
        List<Object> shown = new ArrayList<>();
        for (int i = 0; i < VALUES; i++) {
            Object value = maker.make(stateType(pair, classes), Map.of(), 0);
            DataOutputSerializer out = new DataOutputSerializer(256);
            serializer.serialize(value, out);
            values.add(out.getCopyOfBuffer());
            shown.add(Values.show(value));
        }
        boolean withoutSchema = pair.get("subclass").asText().equals("without-schema");
        answer.put("stored", Map.of("snapshot", withoutSchema ? fresh : bytesOf(serializer), "values", values));
        answer.put("written", shown);
    }

    private static void restore(JsonNode pair, JsonNode stored, ClassLoader classes, Map<String, Object> answer) throws Exception {
        TypeSerializer<Object> declared;
        try {
            declared = serializer(pair, classes);
            answer.put("declared", bytesOf(declared));
        } catch (StackOverflowError | PatternSyntaxException endless) {
            answer.putAll(Map.of("verdict", "exception", "failsAt", "declare", "exception", "StackOverflowError"));
            return;
        }
        TypeSerializerSnapshot<Object> old;
        answer.put("verdict", "exception");
        try {
            old = TypeSerializerSnapshot.readVersionedSnapshot(new DataInputDeserializer(stored.get("snapshot").binaryValue()), classes);
        } catch (Exception e) {
            fail(answer, "restore", e);
            return;
        }
        List<Object> values = new ArrayList<>();
        try {
            TypeSerializer<Object> reader = old.restoreSerializer();
            List<Object> read = new ArrayList<>();
            for (JsonNode value : stored.get("values")) {
                DataInputDeserializer input = new DataInputDeserializer(value.binaryValue());
                values.add(reader.deserialize(input));
                read.add(Values.show(values.get(read.size())));
                if (input.available() > 0) throw new IOException("bytes are left");
            }
            answer.put("read", read);
        } catch (Exception | OutOfMemoryError | StackOverflowError e) {
            fail(answer, "restore", e);
        }
        try {
            var result = Api.resolve(old, declared);
            answer.put("verdict", result.isCompatibleAsIs() ? "as-is" : result.isIncompatible() ? "incompatible" : result.isCompatibleAfterMigration() ? "after-migration" : "reconfigured");
            if (result.isIncompatible()) fail(answer, "declare", new org.apache.flink.util.StateMigrationException("incompatible"));
            else if (answer.containsKey("read")) writeAgain(values, result.isCompatibleWithReconfiguredSerializer() ? result.getReconfiguredSerializer() : declared, answer);
        } catch (Exception e) {
            fail(answer, "declare", e);
        }
    }

    /** As the next checkpoint does. */
    private static void writeAgain(List<Object> values, TypeSerializer<Object> serializer, Map<String, Object> answer) {
        try {
            for (Object value : values) serializer.serialize(value, new DataOutputSerializer(256));
        } catch (Exception | StackOverflowError e) {
            fail(answer, "write", e);
        }
    }

    private static void fail(Map<String, Object> answer, String moment, Throwable error) {
        Throwable cause = error;
        while (cause.getCause() != null) cause = cause.getCause();
        answer.putIfAbsent("failsAt", moment);
        answer.putIfAbsent("exception", cause.toString());
    }
}
