package savepointexplorer.probe;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.io.IOReadableWritable;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyedBackendSerializationProxy;
import org.apache.flink.runtime.state.OperatorBackendSerializationProxy;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.runtime.state.RegisteredStateMetaInfoBase;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.hashmap.HashMapStateBackend;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.JsonNodeFactory;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;

/** Flink's heap backends, and what an operator declared in them, as the headers that a savepoint would have. */
final class Recorder {
    CheckpointableKeyedStateBackend<?> keyed;
    private OperatorStateBackend unkeyed;
    private final Set<Object> withAsyncTtl = new HashSet<>();

    StateBackend backend() {
        StateBackend heap = new HashMapStateBackend();
        return Reflect.proxy(StateBackend.class, (method, args) -> {
            if (method.getName().equals("supportsAsyncKeyedStateBackend")) return !EnvironmentInformation.getVersion().startsWith("1.");
            if (method.getName().equals("createAsyncKeyedStateBackend")) {
                keyed = (CheckpointableKeyedStateBackend<?>) Reflect.call(heap, "createKeyedStateBackend", args);
                return asynchronous(method.getReturnType());
            }
            Object made = Reflect.forward(method, heap, args);
            if (made instanceof CheckpointableKeyedStateBackend) keyed = (CheckpointableKeyedStateBackend<?>) made;
            if (made instanceof OperatorStateBackend) unkeyed = (OperatorStateBackend) made;
            return made;
        });
    }

    /** Flink's adaptor for the asynchronous API of 2.0 drops a descriptor's TTL, which ForSt keeps. */
    private Object asynchronous(Class<?> type) throws Exception {
        Object adaptor = Reflect.create(Class.forName("org.apache.flink.runtime.state.v2.adaptor.AsyncKeyedStateBackendAdaptor"), keyed);
        return Reflect.proxy(type, (method, args) -> {
            Object last = args == null ? null : args[args.length - 1];
            if (Reflect.is(last, "StateDescriptor") && ((StateTtlConfig) Reflect.call(last, "getTtlConfig")).isEnabled()) {
                withAsyncTtl.add(Reflect.call(last, "getStateId"));
            }
            return Reflect.forward(method, adaptor, args);
        });
    }

    static byte[] keyedHeader(TypeSerializer<?> key, List<StateMetaInfoSnapshot> states) throws Exception {
        return bytesOf(new KeyedBackendSerializationProxy<>(key, states, false));
    }

    /** Each state has a header of its own, so that a snapshot which the reader does not know costs no other. */
    Map<String, ObjectNode> states() throws Exception {
        Map<String, ObjectNode> states = new LinkedHashMap<>();
        if (keyed != null) {
            Map<String, Object> handles = Reflect.get(keyed, "keyValueStatesByName");
            for (StateMetaInfoSnapshot info : keyed.savepoint().getSnapshotResources().getMetaInfoSnapshots()) {
                ObjectNode state = state(true, keyedHeader(keyed.getKeySerializer(), List.of(info)));
                Object handle = handles.get(info.getName());
                if (Reflect.is(handle, "AbstractTtlDecorator")) state.put("ttlMillis", Reflect.get(handle, "ttl").toString());
                states.put("keyed " + info.getName(), state.put("hasAsyncTtl", withAsyncTtl.contains(info.getName())));
            }
        }
        if (unkeyed != null) {
            for (StateMetaInfoSnapshot info : snapshots("registeredOperatorStates")) {
                var header = new OperatorBackendSerializationProxy(List.of(info), List.of(), false);
                states.put("list " + info.getName(), state(false, bytesOf(header)));
            }
            for (StateMetaInfoSnapshot info : snapshots("registeredBroadcastStates")) {
                var header = new OperatorBackendSerializationProxy(List.of(), List.of(info), false);
                states.put("broadcast " + info.getName(), state(false, bytesOf(header)));
            }
        }
        states.forEach((label, state) -> state.put("name", label.substring(label.indexOf(' ') + 1)));
        return states;
    }

    private List<StateMetaInfoSnapshot> snapshots(String field) throws Exception {
        List<StateMetaInfoSnapshot> all = new ArrayList<>();
        for (Object state : Reflect.<Map<String, ?>>get(unkeyed, field).values()) {
            all.add(((RegisteredStateMetaInfoBase) Reflect.call(state, "getStateMetaInfo")).snapshot());
        }
        return all;
    }

    private static ObjectNode state(boolean isKeyed, byte[] header) {
        return JsonNodeFactory.instance.objectNode().put("isKeyed", isKeyed).put("header", header);
    }

    private static byte[] bytesOf(IOReadableWritable header) throws Exception {
        DataOutputSerializer out = new DataOutputSerializer(1024);
        header.write(out);
        return out.getCopyOfBuffer();
    }
}
