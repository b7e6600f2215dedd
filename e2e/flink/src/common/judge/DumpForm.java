package judge;

import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.type.TypeFactory;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.api.java.tuple.Tuple;

/** What turning `dump` values into objects and back have in common: JSON, and Java's generic types. */
final class DumpForm {
    static final ObjectMapper JSON = JsonMapper.builder().enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER).build();
    private static final TypeFactory TYPES = TypeFactory.defaultInstance();

    static JavaType resolve(Type type) {
        return TYPES.constructType(type);
    }

    static JavaType generic(Class<?> raw, JavaType argument) {
        return TYPES.constructParametricType(raw, argument);
    }

    /** The type argument that `type` gives to its ancestor `raw`; Object if it gives none. */
    static JavaType argument(JavaType type, Class<?> raw, int index) {
        JavaType ancestor = type.findSuperType(raw);
        return ancestor == null ? TypeFactory.unknownType() : ancestor.containedTypeOrUnknown(index);
    }

    /** The type of a tuple's or a row's field. */
    static JavaType position(JavaType type, int index) throws NoSuchFieldException {
        JavaType tuple = type.hasRawClass(RowOf.class) ? type.containedType(0) : type;
        if (!tuple.isTypeOrSubTypeOf(Tuple.class)) return TypeFactory.unknownType();
        return argument(tuple, tuple.getRawClass().getField("f" + index).getDeclaringClass(), index);
    }

    /** The stored fields of `actual`, which is the declared class or a subclass of it. */
    static Map<Field, JavaType> fields(JavaType declared, Class<?> actual) {
        Map<Field, JavaType> fields = new LinkedHashMap<>();
        JavaType owner = declared.hasRawClass(actual) ? declared : TYPES.constructSpecializedType(declared, actual);
        for (; owner != null; owner = owner.getSuperClass()) {
            for (Field field : owner.getRawClass().getDeclaredFields()) {
                if (field.isSynthetic() || (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) != 0) continue;
                field.setAccessible(true);
                fields.put(field, TYPES.resolveMemberType(field.getGenericType(), owner.getBindings()));
            }
        }
        return fields;
    }
}
