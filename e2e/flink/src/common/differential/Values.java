package differential;

import java.lang.reflect.*;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.*;
import org.apache.flink.types.Either;

/** Makes random values of any generated type, and shows values, all by reflection. */
final class Values {
    private static final int DEEPEST = 4;

    private final Random random;
    /** A subclass that sometimes takes the place of its superclass, or null. */
    private final Class<?> subclass;

    Values(long seed, Class<?> subclass) {
        this.random = new Random(seed);
        this.subclass = subclass;
    }

    Object make(Type type, Map<Type, Type> variables, int depth) throws Exception {
        if (type instanceof TypeVariable) return make(resolve(type, variables), variables, depth);
        if (type instanceof WildcardType wildcard) return make(wildcard.getUpperBounds()[0], variables, depth);
        Class<?> raw = erase(type, variables);
        Type[] args = type instanceof ParameterizedType p ? p.getActualTypeArguments() : new Type[] {String.class, String.class};
        int size = depth >= DEEPEST ? 0 : random.nextInt(3);
        int number = random.nextInt(100);
        if (raw == int.class || raw == Integer.class) return number;
        if (raw == long.class || raw == Long.class) return number * 1_000_000_007L;
        if (raw == short.class) return (short) number;
        if (raw == double.class || raw == Double.class) return number / 4.0;
        if (raw == boolean.class || raw == Boolean.class) return number % 2 == 0;
        if (raw == char.class) return (char) ('a' + number % 26);
        if (raw == byte.class) return (byte) number;
        if (raw == String.class || raw == Object.class) return "s" + number;
        if (raw == BigDecimal.class) return BigDecimal.valueOf(number + 11, 1);
        if (raw == Instant.class) return Instant.ofEpochSecond(number);
        if (raw == Date.class) return new Date(number * 1000L);
        if (raw == LocalDate.class) return LocalDate.ofEpochDay(number);
        if (raw.isEnum()) return raw.getEnumConstants()[number % raw.getEnumConstants().length];
        if (raw == Either.class) return number < 50 ? Either.Left(make(args[0], variables, depth + 1)) : Either.Right(make(args[1], variables, depth + 1));
        if (raw.isArray()) {
            Type component = type instanceof GenericArrayType g ? g.getGenericComponentType() : raw.getComponentType();
            Object array = Array.newInstance(raw.getComponentType(), size);
            for (int i = 0; i < size; i++) Array.set(array, i, make(component, variables, depth + 1));
            return array;
        }
        if (raw == Map.class) {
            Map<Object, Object> map = new HashMap<>();
            for (int i = 0; i < size; i++) map.put(make(args[0], variables, depth + 1), make(args[1], variables, depth + 1));
            return map;
        }
        if (Collection.class.isAssignableFrom(raw)) {
            Collection<Object> items = raw == Set.class ? new HashSet<>() : new ArrayList<>();
            for (int i = 0; i < size; i++) items.add(make(args[0], variables, depth + 1));
            return items;
        }
        boolean asSubclass = subclass != null && subclass.getSuperclass() == raw && number < 50;
        return object(asSubclass ? subclass : type, variables, depth);
    }

    private Object object(Type type, Map<Type, Type> outer, int depth) throws Exception {
        Class<?> raw = erase(type, outer);
        Map<Type, Type> variables = new HashMap<>();
        for (Type t = type; t != null; t = erase(t, outer).getGenericSuperclass()) {
            if (!(t instanceof ParameterizedType p)) continue;
            Type[] parameters = erase(t, outer).getTypeParameters();
            for (int i = 0; i < parameters.length; i++)
                variables.put(parameters[i], resolve(p.getActualTypeArguments()[i], t == type ? outer : variables));
        }
        List<Field> fields = storedFields(raw);
        Object[] values = new Object[fields.size()];
        for (int i = 0; i < values.length; i++) {
            Field field = fields.get(i);
            boolean mayBeNull = !field.getType().isPrimitive() && !field.getDeclaringClass().getName().contains(".Tuple");
            boolean isNull = mayBeNull && (depth >= DEEPEST || random.nextInt(6) == 0);
            values[i] = isNull ? null : make(field.getGenericType(), variables, depth + 1);
        }
        if (raw.isRecord()) {
            Constructor<?> canonical = raw.getDeclaredConstructor(fields.stream().map(Field::getType).toArray(Class[]::new));
            canonical.setAccessible(true);
            return canonical.newInstance(values);
        }
        Object made = new org.objenesis.ObjenesisStd().newInstance(raw);
        for (int i = 0; i < values.length; i++) fields.get(i).set(made, values[i]);
        return made;
    }

    private static Type resolve(Type type, Map<Type, Type> variables) {
        return type instanceof TypeVariable ? variables.getOrDefault(type, String.class) : type;
    }

    private static Class<?> erase(Type type, Map<Type, Type> variables) {
        if (type instanceof ParameterizedType p) return (Class<?>) p.getRawType();
        if (type instanceof GenericArrayType g) return erase(g.getGenericComponentType(), variables).arrayType();
        return type instanceof Class<?> plain ? plain : erase(resolve(type, variables), variables);
    }

    private static List<Field> storedFields(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        for (Class<?> c = type; c != null; c = c.getSuperclass()) {
            for (Field field : c.getDeclaredFields()) {
                if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) != 0) continue;
                field.setAccessible(true);
                fields.add(field);
            }
        }
        return fields;
    }

    /** As maps, lists and strings. */
    static Object show(Object value) {
        if (value == null) return null;
        if (value instanceof Either<?, ?> either) return either.isLeft() ? Collections.singletonMap("left", show(either.left())) : Collections.singletonMap("right", show(either.right()));
        if (value instanceof Map<?, ?> map) return sorted(map.entrySet().stream().map(e -> (Object) Arrays.asList(show(e.getKey()), show(e.getValue()))).toList());
        if (value instanceof Collection<?> items) {
            List<Object> shown = items.stream().map(Values::show).toList();
            return value instanceof Set ? sorted(shown) : shown;
        }
        if (value.getClass().isArray()) {
            List<Object> items = new ArrayList<>();
            for (int i = 0; i < Array.getLength(value); i++) items.add(show(Array.get(value, i)));
            return items;
        }
        if (value instanceof Enum || value.getClass().getName().startsWith("java.")) return value.toString();
        Map<String, Object> members = new TreeMap<>(Map.of("@class", value.getClass().getSimpleName()));
        try {
            for (Field field : storedFields(value.getClass())) members.put(field.getName(), show(field.get(value)));
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
        return members;
    }

    private static List<Object> sorted(List<Object> items) {
        return items.stream().sorted(Comparator.comparing(String::valueOf)).toList();
    }
}
