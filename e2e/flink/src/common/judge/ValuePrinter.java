package judge;

import static judge.DumpForm.JSON;
import static judge.DumpForm.argument;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.Collection;
import java.util.Date;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.streaming.api.windowing.windows.GlobalWindow;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.types.Either;
import org.apache.flink.types.Row;

/** Renders Java objects in the form of `dump`. */
final class ValuePrinter {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    static JsonNode print(Object value, JavaType type) throws Exception {
        if (value == null) return NODES.nullNode();
        String text = text(value);
        if (text != null) return NODES.textNode(text);
        if (value instanceof Float number) return NODES.numberNode(number);
        if (value instanceof Number || value instanceof Boolean || value instanceof byte[]) return JSON.valueToTree(value);

        ArrayNode array = NODES.arrayNode();
        if (value.getClass().isArray()) {
            JavaType item = type.isArrayType() ? type.getContentType() : DumpForm.resolve(value.getClass().getComponentType());
            for (int i = 0; i < Array.getLength(value); i++) array.add(print(Array.get(value, i), item));
        } else if (value instanceof Collection<?> items) {
            for (Object item : items) array.add(print(item, argument(type, Collection.class, 0)));
        } else if (value instanceof Map<?, ?> map) {
            for (var pair : map.entrySet()) {
                array.addArray()
                        .add(print(pair.getKey(), argument(type, Map.class, 0)))
                        .add(print(pair.getValue(), argument(type, Map.class, 1)));
            }
        } else if (value instanceof Tuple tuple) {
            for (int i = 0; i < tuple.getArity(); i++) array.add(print(tuple.getField(i), DumpForm.position(type, i)));
        } else {
            return object(value, type);
        }
        return array;
    }

    private static String text(Object value) {
        if (value instanceof BigDecimal decimal) return decimal.toPlainString();
        if (value instanceof Enum<?> constant) return constant.name();
        if (value instanceof Timestamp timestamp) return timestamp.toInstant().toString();
        if (value instanceof Date date) return Instant.ofEpochMilli(date.getTime()).toString();
        if (value instanceof GlobalWindow) return "global";
        boolean printsItself = value instanceof CharSequence || value instanceof Character || value instanceof BigInteger
                || value instanceof UUID || value.getClass().getPackageName().equals("java.time");
        return printsItself ? value.toString() : null;
    }

    private static JsonNode object(Object value, JavaType type) throws Exception {
        ObjectNode json = NODES.objectNode();
        if (value instanceof Row row) {
            ArrayNode fields = json.put("kind", row.getKind().shortString()).putArray("fields");
            for (int i = 0; i < row.getArity(); i++) fields.add(print(row.getField(i), DumpForm.position(type, i)));
        } else if (value instanceof Either<?, ?> either) {
            if (either.isLeft()) json.set("left", print(either.left(), argument(type, Either.class, 0)));
            else json.set("right", print(either.right(), argument(type, Either.class, 1)));
        } else if (value instanceof TimeWindow window) {
            json.put("start", window.getStart()).put("end", window.getEnd());
        } else if (value instanceof TtlValue<?> timed) {
            json.put("lastAccess", timed.getLastAccessTimestamp());
            json.set("value", print(timed.getUserValue(), argument(type, TtlValue.class, 0)));
        } else {
            // As the job's own code would, fail on a value of a class that it no longer declares here.
            type.getRawClass().cast(value);
            if (!type.hasRawClass(value.getClass())) json.put("@class", value.getClass().getName());
            for (var field : DumpForm.fields(type, value.getClass()).entrySet()) {
                json.set(field.getKey().getName(), print(field.getKey().get(value), field.getValue()));
            }
        }
        return json;
    }
}
