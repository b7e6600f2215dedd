package judge;

import static judge.DumpForm.argument;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.streaming.api.windowing.windows.GlobalWindow;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.types.Either;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.objenesis.ObjenesisStd;

/** Makes Java objects from values in the form of `dump`. */
@SuppressWarnings("unchecked")
record ValueBuilder(ClassLoader loader) {
    private static final Map<Class<?>, Function<String, Object>> FROM_TEXT = Map.of(
            Instant.class, Instant::parse,
            LocalDate.class, LocalDate::parse,
            LocalTime.class, LocalTime::parse,
            LocalDateTime.class, LocalDateTime::parse,
            Duration.class, Duration::parse,
            Date.class, text -> Date.from(Instant.parse(text)),
            java.sql.Timestamp.class, text -> java.sql.Timestamp.from(Instant.parse(text)),
            java.sql.Date.class, text -> new java.sql.Date(Instant.parse(text).toEpochMilli()),
            java.sql.Time.class, text -> new java.sql.Time(Instant.parse(text).toEpochMilli()),
            GlobalWindow.class, text -> GlobalWindow.get());

    Object build(JsonNode json, JavaType type) throws Exception {
        if (json.isNull()) return null;
        Class<?> raw = json.has("@class") ? loader.loadClass(json.get("@class").textValue()) : type.getRawClass();
        if (FROM_TEXT.containsKey(raw)) return FROM_TEXT.get(raw).apply(json.textValue());
        if (json.isValueNode()) return DumpForm.JSON.treeToValue(json, raw);
        if (raw.isArray()) {
            Object array = Array.newInstance(raw.getComponentType(), json.size());
            for (int i = 0; i < json.size(); i++) Array.set(array, i, build(json.get(i), type.getContentType()));
            return array;
        }
        if (Collection.class.isAssignableFrom(raw)) {
            var items = (Collection<Object>) instance(raw, Set.class.isAssignableFrom(raw) ? HashSet.class : ArrayList.class);
            for (JsonNode item : json) items.add(build(item, argument(type, Collection.class, 0)));
            return items;
        }
        if (Map.class.isAssignableFrom(raw)) {
            var map = (Map<Object, Object>) instance(raw, HashMap.class);
            for (JsonNode pair : json) {
                map.put(build(pair.get(0), argument(type, Map.class, 0)), build(pair.get(1), argument(type, Map.class, 1)));
            }
            return map;
        }
        if (Tuple.class.isAssignableFrom(raw)) {
            var tuple = (Tuple) instance(raw, raw);
            for (int i = 0; i < json.size(); i++) tuple.setField(build(json.get(i), DumpForm.position(type, i)), i);
            return tuple;
        }
        if (raw == RowOf.class) return row(json, type);
        if (raw == Either.class) {
            return json.has("left")
                    ? Either.Left(build(json.get("left"), type.containedType(0)))
                    : Either.Right(build(json.required("right"), type.containedType(1)));
        }
        if (raw == TimeWindow.class) return new TimeWindow(json.required("start").longValue(), json.required("end").longValue());
        if (raw == TtlValue.class) {
            return new TtlValue<>(build(json.required("value"), type.containedType(0)), json.required("lastAccess").longValue());
        }
        return object(json, type, raw);
    }

    private Row row(JsonNode json, JavaType type) throws Exception {
        RowKind kind = Arrays.stream(RowKind.values())
                .filter(candidate -> candidate.shortString().equals(json.required("kind").textValue()))
                .findFirst()
                .orElseThrow();
        JsonNode fields = json.required("fields");
        var row = new Row(kind, fields.size());
        for (int i = 0; i < fields.size(); i++) row.setField(i, build(fields.get(i), DumpForm.position(type, i)));
        return row;
    }

    private Object object(JsonNode json, JavaType type, Class<?> raw) throws Exception {
        Object object = raw.isRecord() ? null : instance(raw, raw);
        Map<String, Object> values = new HashMap<>();
        for (var field : DumpForm.fields(type, raw).entrySet()) {
            String name = field.getKey().getName();
            values.put(name, build(json.required(name), field.getValue()));
            if (object != null) field.getKey().set(object, values.get(name));
        }
        if (object != null) return object;
        RecordComponent[] components = raw.getRecordComponents();
        var constructor = raw.getDeclaredConstructor(Arrays.stream(components).map(RecordComponent::getType).toArray(Class[]::new));
        constructor.setAccessible(true);
        return constructor.newInstance(Arrays.stream(components).map(component -> values.get(component.getName())).toArray());
    }

    private static Object instance(Class<?> declared, Class<?> ifAbstract) throws ReflectiveOperationException {
        Class<?> type = Modifier.isAbstract(declared.getModifiers()) ? ifAbstract : declared;
        try {
            return type.getConstructor().newInstance();
        } catch (NoSuchMethodException | IllegalAccessException noPublicConstructor) {
            return new ObjenesisStd(false).newInstance(type);
        }
    }
}
