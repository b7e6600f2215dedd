package judge;

import harness.Api;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.TypeExtractor;

/** A job's classes in one class loader. Its type texts become fields of a generated class, so javac resolves them. */
@SuppressWarnings("unchecked")
record UserCode(ClassLoader loader, List<Run.Type> types) {
    private static final String GENERATED = "JobDeclarations";
    private static final List<String> IMPORTS = List.of("java.math", "java.time", "java.util", "judge",
            "org.apache.flink.api.common.typeinfo", "org.apache.flink.api.common.typeutils.base",
            "org.apache.flink.api.java.tuple", "org.apache.flink.api.java.typeutils.runtime",
            "org.apache.flink.streaming.api.windowing.windows", "org.apache.flink.types");
    private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    private static final StandardJavaFileManager FILES = JAVAC.getStandardFileManager(null, null, StandardCharsets.UTF_8);
    private static final Map<List<Object>, URL[]> COMPILED = new HashMap<>();

    static UserCode of(Run run) throws IOException {
        List<Run.Type> types = run.job().operators().stream()
                .flatMap(operator -> Stream.concat(Stream.of(operator.key()),
                        operator.states().stream().flatMap(s -> Stream.of(s.type(), s.mapKey(), s.namespace()))))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        var text = new StringBuilder();
        IMPORTS.forEach(name -> text.append("import %s.*;%n".formatted(name)));
        text.append("public class %s {%n".formatted(GENERATED));
        text.append("public static Object source() { return %s; }%n".formatted(run.job().source().using()));
        for (int i = 0; i < types.size(); i++) {
            text.append("public %s type%d;%n".formatted(types.get(i).type(), i));
            text.append("public static Object using%d() throws Exception { return %s; }%n".formatted(i, types.get(i).using()));
        }
        String source = text + "}";
        List<Object> inputs = List.of(source, run.classes());
        if (!COMPILED.containsKey(inputs)) COMPILED.put(inputs, compile(source, run.classes()));
        return new UserCode(new URLClassLoader(COMPILED.get(inputs), UserCode.class.getClassLoader()), types);
    }

    private static URL[] compile(String declarations, List<String> classes) throws IOException {
        Path out = Files.createTempDirectory("job");
        List<Path> sources = new ArrayList<>(List.of(Files.writeString(out.resolve(GENERATED + ".java"), declarations)));
        List<URL> urls = new ArrayList<>(List.of(out.toUri().toURL()));
        var classpath = new StringBuilder(System.getProperty("java.class.path"));
        for (String given : classes) {
            try (var tree = Files.walk(Path.of(given))) {
                tree.filter(file -> file.toString().endsWith(".java")).forEach(sources::add);
            }
            if (given.endsWith(".java")) continue;
            urls.add(Path.of(given).toUri().toURL());
            classpath.append(File.pathSeparator).append(given);
        }
        var messages = new StringWriter();
        var options = List.of("-proc:none", "-cp", classpath.toString(), "-d", out.toString());
        if (!JAVAC.getTask(messages, FILES, null, options, null, FILES.getJavaFileObjectsFromPaths(sources)).call()) {
            throw new IOException(messages.toString());
        }
        return urls.toArray(URL[]::new);
    }

    UserCode in(ClassLoader other) {
        return new UserCode(other, types);
    }

    Object source() throws ReflectiveOperationException {
        return call("source");
    }

    java.lang.reflect.Type javaType(Run.Type type) throws ReflectiveOperationException {
        return loader.loadClass(GENERATED).getField("type" + types.indexOf(type)).getGenericType();
    }

    TypeInformation<Object> information(Run.Type type) throws ReflectiveOperationException {
        return (TypeInformation<Object>) (type.using() == null ? TypeExtractor.createTypeInfo(javaType(type)) : using(type));
    }

    TypeSerializer<Object> serializer(Run.Type type, ExecutionConfig config) throws ReflectiveOperationException {
        return using(type) instanceof TypeSerializer<?> given
                ? (TypeSerializer<Object>) given
                : Api.create(information(type), config);
    }

    private Object using(Run.Type type) throws ReflectiveOperationException {
        return call("using" + types.indexOf(type));
    }

    private Object call(String method) throws ReflectiveOperationException {
        return loader.loadClass(GENERATED).getMethod(method).invoke(null);
    }
}
