package savepointexplorer.probe;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Reaches what Flink keeps private, or declares differently from one version to the next. */
final class Reflect {
    interface Answers {
        Object answer(Method method, Object[] args) throws Throwable;
    }

    static <T> T proxy(Class<T> type, Answers answers) {
        return type.cast(proxy(List.of(type), answers));
    }

    static Object proxy(Collection<Class<?>> types, Answers answers) {
        return Proxy.newProxyInstance(Reflect.class.getClassLoader(), types.toArray(new Class<?>[0]), (self, method, args) -> {
            if (method.getDeclaringClass() != Object.class) return answers.answer(method, args);
            if (method.getName().equals("equals")) return self == args[0];
            return method.getName().equals("hashCode") ? (Object) System.identityHashCode(self) : "probe";
        });
    }

    /** What a method gives that does nothing. */
    static Object nothing(Method method) {
        if (method.getReturnType() == java.util.Optional.class) return java.util.Optional.empty();
        return method.getReturnType() == boolean.class ? false : null;
    }

    static Object forward(Method method, Object target, Object... args) throws Exception {
        try {
            method.setAccessible(true);
            return method.invoke(target, args);
        } catch (InvocationTargetException thrown) {
            if (thrown.getCause() instanceof Error) throw (Error) thrown.getCause();
            throw (Exception) thrown.getCause();
        }
    }

    /** Calls a public method of an object, or a static one of a class. */
    static Object call(Object target, String name, Object... args) throws Exception {
        for (Method method : (target instanceof Class ? (Class<?>) target : target.getClass()).getMethods()) {
            if (method.getName().equals(name) && method.getParameterCount() == args.length) return forward(method, target, args);
        }
        throw new NoSuchMethodException(name);
    }

    static Object create(Class<?> type, Object... args) throws Exception {
        for (Constructor<?> constructor : type.getConstructors()) {
            if (constructor.getParameterCount() == args.length) return constructor.newInstance(args);
        }
        throw new NoSuchMethodException(type.getName());
    }

    static List<Field> fields(Object target) {
        List<Field> all = new ArrayList<>();
        for (Class<?> type = target.getClass(); type != Object.class; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) if (field.trySetAccessible()) all.add(field);
        }
        return all;
    }

    static Field field(Object target, String name) throws NoSuchFieldException {
        for (Field field : fields(target)) if (field.getName().equals(name)) return field;
        throw new NoSuchFieldException(target.getClass().getName() + "." + name);
    }

    @SuppressWarnings("unchecked")
    static <T> T get(Object target, String name) throws ReflectiveOperationException {
        return (T) field(target, name).get(target);
    }

    /** The class itself, then its superclasses, then its interfaces. */
    static Set<Class<?>> supertypes(Class<?> type) {
        Set<Class<?>> all = new LinkedHashSet<>();
        for (Class<?> one = type; one != null; one = one.getSuperclass()) all.add(one);
        for (Class<?> one : List.copyOf(all)) for (Class<?> face : one.getInterfaces()) all.addAll(supertypes(face));
        return all;
    }

    /** Whether it is one of Flink's types of that simple name, which 2.0 moved to other packages. */
    static boolean is(Object value, String simpleName) {
        return value != null && supertypes(value.getClass()).stream()
                .anyMatch(type -> type.getName().startsWith("org.apache.flink.") && type.getName().endsWith("." + simpleName));
    }
}
