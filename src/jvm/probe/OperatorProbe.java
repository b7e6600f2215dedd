package savepointexplorer.probe;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.operators.coordination.OperatorEventDispatcher;
import org.apache.flink.runtime.operators.coordination.OperatorEventGateway;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.SourceOperator;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactoryUtil;
import org.apache.flink.streaming.api.operators.StreamTaskStateInitializerImpl;

/** Opens one operator, as on a first start and as on a restore, since either may declare states of its own. */
@SuppressWarnings({"unchecked", "rawtypes"})
final class OperatorProbe {
    private static final Set<String> INITIALIZING = Set.of("setup", "initializeState");
    private static final Set<String> OPENING = Set.of("setup", "initializeState", "open");

    private final Subtask subtask;
    private final StreamConfig config;
    private final JobLoader loader;
    private final Deadline deadline;
    private final Map<String, ObjectNode> states = Collections.synchronizedMap(new LinkedHashMap<>());
    /** The classes of the objects that the operator is made of. */
    private final Set<Class<?>> parts = ConcurrentHashMap.newKeySet();
    /** Scala's lazy values that were forced, as class and method. */
    private final Set<String> forced = ConcurrentHashMap.newKeySet();
    private volatile byte[] key;

    OperatorProbe(Subtask subtask, StreamConfig config, JobLoader loader, Deadline deadline) {
        this.subtask = subtask;
        this.config = config;
        this.loader = loader;
        this.deadline = deadline;
    }

    void describe(StreamNode node, ObjectNode operator) {
        ArrayNode problems = operator.putArray("problems");
        boolean isKeyed = node.getStateKeySerializer() != null;
        // The head and the tail of an iteration have no operator.
        if (node.getOperatorFactory() != null) {
            try {
                deadline.share().run(loader, () -> open(false));
                Problems.addRefusal(problems, loader);
                if (problems.isEmpty()) lookFurther(isKeyed, problems);
            } catch (Throwable error) {
                problems.add(Problems.thrown(error, loader));
            }
            Problems.addRefusal(problems, loader);
        }
        operator.put("keyedInputs", isKeyed ? node.getStatePartitioners().length : 0).put("key", key);
        operator.putArray("states").addAll(new ArrayList<>(states.values()));
    }

    private void lookFurther(boolean isKeyed, ArrayNode problems) throws Throwable {
        try {
            deadline.share().run(loader, () -> open(true));
        } catch (Exception error) {
            // Flink's own functions declare their states before they find them empty.
            ObjectNode problem = Problems.thrown(error, loader);
            if (problem.has("at") || error instanceof Deadline.Overrun) problems.add(problem.put("code", "restoring"));
        }
        List<ObjectNode> lazy = new ArrayList<>();
        deadline.share().run(loader, () -> lazy.addAll(new LazyDeclarations(loader, OPENING, forced).find(parts, isKeyed)));
        problems.addAll(lazy);
    }

    private void open(boolean isRestored) throws Exception {
        TypeSerializer<?> keySerializer = config.getStateKeySerializer(loader);
        if (keySerializer != null) key = Recorder.keyedHeader(keySerializer, List.of());
        StreamOperatorFactory<Object> factory = config.getStreamOperatorFactory(new ClassLoader(loader) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                Class<?> part = super.loadClass(name, resolve);
                parts.add(part);
                return part;
            }
        });
        IdleSinks.replaceCommitter(factory);
        var task = subtask.newTask(isRestored);
        Recorder recorder = new Recorder();
        try {
            Output output = Reflect.proxy(Output.class, (method, args) -> null);
            OperatorEventGateway gateway = event -> {};
            var events = Reflect.proxy(OperatorEventDispatcher.class, (method, args) -> gateway);
            StreamOperator<?> operator = (StreamOperator<?>) StreamOperatorFactoryUtil.createOperator(factory, task, config, output, events).f0;
            IdleSinks.replaceWriter(operator);
            parts.add(operator.getClass());
            Object function = operator instanceof AbstractUdfStreamOperator ? ((AbstractUdfStreamOperator) operator).getUserFunction() : null;
            try {
                operator.initializeState(new StreamTaskStateInitializerImpl(task.getEnvironment(), recorder.backend()));
                // These connect when they are opened. They have declared all by then, unless they keep keyed state.
                boolean connects = operator instanceof SourceOperator || Reflect.is(function, "SourceFunction") || Reflect.is(function, "SinkFunction");
                if (!connects || keySerializer != null && !new LazyDeclarations(loader, INITIALIZING, forced).find(parts, true).isEmpty()) {
                    operator.open();
                }
            } finally {
                record(recorder, isRestored);
            }
            if (keySerializer == null) return;
            if (Reflect.is(operator, "WindowOperator") || Reflect.is(operator, "AsyncWindowOperator")) {
                declareTriggerStates(Reflect.get(operator, "trigger"), Reflect.get(operator, "windowSerializer"), recorder, operator);
            }
            if (function != null) forceLazyValues(function);
            record(recorder, true);
        } finally {
            // The operator is not closed: that is where functions flush and commit.
            Reflect.<AutoCloseable>get(task, "resourceCloser").close();
        }
    }

    private void record(Recorder recorder, boolean isLazy) throws Exception {
        recorder.states().forEach((label, state) -> states.putIfAbsent(label, state.put("isLazy", isLazy)));
    }

    /** Flink's own triggers hold descriptors, which they declare for the window at its first record. */
    private void declareTriggerStates(Object trigger, TypeSerializer window, Recorder recorder, StreamOperator<?> operator) throws Exception {
        for (Field field : Reflect.fields(trigger)) {
            Object value = field.get(trigger);
            if (field.getDeclaringClass().getClassLoader() != loader && Reflect.is(value, "StateDescriptor")) {
                if (value instanceof StateDescriptor) recorder.keyed.getOrCreateKeyedState(window, (StateDescriptor) value);
                else Reflect.call(Reflect.get(operator, "stateHandler"), "getOrCreateKeyedState", window.createInstance(), window, value);
            } else if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()
                    && Stream.of("Trigger", "AsyncTrigger").anyMatch(name -> Reflect.is(value, name))) {
                declareTriggerStates(value, window, recorder, operator);
            }
        }
    }

    /** In Scala a state is mostly a `lazy val`, which is computed once, by a method of its own. */
    private void forceLazyValues(Object function) throws Exception {
        for (Class<?> type = function.getClass(); type.getClassLoader() == loader; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                if (!method.getName().endsWith("$lzycompute") || method.getParameterCount() > 0) continue;
                if (!State.class.isAssignableFrom(method.getReturnType())) continue;
                Reflect.forward(method, function);
                forced.add(type.getName() + "." + method.getName());
            }
        }
    }
}
