package kryo;

import java.lang.reflect.*;
import java.math.BigDecimal;
import java.util.*;

/** Renders an object for JSON: as the manual says values are shown, or with every class and shared reference. */
final class Printer {
    private final boolean exact;
    private final Map<Object, Integer> seen = new IdentityHashMap<>();

    Printer(boolean exact) {
        this.exact = exact;
    }

    Object print(Object value) throws ReflectiveOperationException {
        if (value == null) return null;
        String name = value.getClass().getName();
        Object plain = scalar(value);
        if (plain != null) return exact ? name + " " + (value instanceof BigDecimal ? value : plain) : plain;
        if (seen.containsKey(value)) return exact ? "object " + seen.get(value) : Map.of("@cycle", name);
        seen.put(value, seen.size());
        Object parts = parts(value);
        if (exact) return List.of(name, parts);
        seen.remove(value);
        return parts;
    }

    private static Object scalar(Object value) {
        if (value instanceof Double number && number.isNaN()) return "NaN";
        if (value instanceof BigDecimal number) return number.toPlainString();
        if (value instanceof byte[] bytes) return Base64.getEncoder().encodeToString(bytes);
        if (value instanceof java.sql.Timestamp time) return time.toInstant().toString();
        if (value instanceof Date date) return java.time.Instant.ofEpochMilli(date.getTime()).toString();
        if (value instanceof Class<?> type) return type.getName();
        if (value instanceof BitSet bits) return bits.stream().boxed().toList();
        if (value instanceof Throwable error) return Map.of("detailMessage", error.getMessage());
        if (value instanceof OptionalInt it) return Collections.singletonMap("value", it.isPresent() ? it.getAsInt() : null);
        if (value instanceof OptionalLong it) return Collections.singletonMap("value", it.isPresent() ? it.getAsLong() : null);
        if (value instanceof OptionalDouble it) return Collections.singletonMap("value", it.isPresent() ? it.getAsDouble() : null);
        String name = value.getClass().getName();
        if (name.matches("java\\.lang\\.(Boolean|Byte|Short|Integer|Long|Float|Double)")) return value;
        boolean isText = value instanceof Enum || name.matches("java\\.(lang|time|math|net)\\..*|java\\.util\\.(UUID|Locale|Currency)");
        return isText ? value.toString() : null;
    }

    private Object parts(Object value) throws ReflectiveOperationException {
        List<Object> items = new ArrayList<>();
        if (value.getClass().isArray()) {
            for (int index = 0; index < Array.getLength(value); index++) items.add(print(Array.get(value, index)));
        } else if (value instanceof Collection<?> collection) {
            for (Object item : collection) items.add(print(item));
        } else if (value instanceof Map<?, ?> map) {
            for (var entry : map.entrySet()) items.add(Arrays.asList(print(entry.getKey()), print(entry.getValue())));
        } else {
            return fields(value);
        }
        return items;
    }

    private Object fields(Object value) throws ReflectiveOperationException {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (Class<?> type = value.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) != 0) continue;
                field.setAccessible(true);
                String hider = fields.containsKey(field.getName()) ? type.getName() + "." : "";
                fields.put(hider + field.getName(), print(field.get(value)));
            }
        }
        return fields;
    }
}
