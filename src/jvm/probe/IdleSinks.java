package savepointexplorer.probe;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;

/** Flink's sink operators declare their states as ever, but get a writer or a committer that connects to nothing. */
final class IdleSinks {
    private static final String API = "org.apache.flink.api.connector.sink2.";
    private static final Set<String> CONNECTING = Set.of("createWriter", "restoreWriter", "createCommitter");
    /** What Flink casts a writer or a committer to, in any version. */
    private static final List<String> PARTS = List.of("SinkWriter", "StatefulSinkWriter", "CommittingSinkWriter",
            "Committer", "StatefulSink$StatefulSinkWriter", "TwoPhaseCommittingSink$PrecommittingSinkWriter");
    private static final Object IDLE = idle();

    private static Object idle() {
        List<Class<?>> types = new ArrayList<>();
        for (String name : PARTS) {
            try {
                types.add(Class.forName(API + name));
            } catch (ClassNotFoundException absent) {
                // It is of another version.
            }
        }
        return Reflect.proxy(types, (method, args) -> Reflect.nothing(method));
    }

    static void replaceWriter(StreamOperator<?> operator) throws Exception {
        if (Reflect.is(operator, "SinkWriterOperator")) replaceSink(Reflect.get(operator, "writerStateHandler"), "TwoPhaseCommittingSink");
    }

    static void replaceCommitter(StreamOperatorFactory<?> factory) throws Exception {
        if (Reflect.is(factory, "CommitterOperatorFactory")) replaceSink(factory, "StatefulSink");
        Object operator = factory instanceof SimpleOperatorFactory ? ((SimpleOperatorFactory<?>) factory).getOperator() : null;
        if (Reflect.is(operator, "GlobalCommitterOperator")) {
            Field committers = Reflect.field(operator, "committerFactory");
            committers.set(operator, Reflect.proxy(committers.getType(), (method, args) -> IDLE));
        }
    }

    /** In 1.18 no proxy can be both kinds of sink, so the one that the holder does not need is left out. */
    private static void replaceSink(Object holder, String unneeded) throws Exception {
        Object sink = Reflect.get(holder, "sink");
        List<Class<?>> types = Reflect.supertypes(sink.getClass()).stream()
                .filter(type -> type.isInterface() && type.getName().startsWith(API) && !type.getName().equals(API + unneeded))
                .collect(Collectors.toList());
        Reflect.field(holder, "sink").set(holder, Reflect.proxy(types,
                (method, args) -> CONNECTING.contains(method.getName()) ? IDLE : Reflect.forward(method, sink, args)));
    }
}
