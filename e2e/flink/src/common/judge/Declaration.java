package judge;

import com.fasterxml.jackson.databind.JavaType;
import harness.Api;
import java.util.List;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.state.AggregatingStateDescriptor;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.state.ttl.TtlStateFactory;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.streaming.api.windowing.windows.GlobalWindow;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;

/** A state of the job's description in Flink's terms. */
@SuppressWarnings({"unchecked", "rawtypes"})
record Declaration(Run.State state, UserCode code, ExecutionConfig config) {
    /** Long enough that no entry expires, whatever its timestamp. */
    private static final StateTtlConfig TTL = Api.ttl(100 * 365);

    StateDescriptor descriptor() throws ReflectiveOperationException {
        StateDescriptor descriptor = descriptor(code.serializer(state.type(), config));
        if (state.ttl()) descriptor.enableTimeToLive(TTL);
        return descriptor;
    }

    /** The serializer that the backend compares with the savepoint's. */
    TypeSerializer storedSerializer() throws ReflectiveOperationException {
        TypeSerializer item = code.serializer(state.type(), config);
        if (state.ttl()) item = new TtlStateFactory.TtlSerializer(LongSerializer.INSTANCE, item);
        return state.isKeyed() ? descriptor(item).getSerializer() : item;
    }

    private StateDescriptor descriptor(TypeSerializer item) throws ReflectiveOperationException {
        return switch (state.kind()) {
            case "value" -> new ValueStateDescriptor(state.name(), item);
            case "list", "operator-list", "union" -> new ListStateDescriptor(state.name(), item);
            case "map", "broadcast" -> new MapStateDescriptor(state.name(), code.serializer(state.mapKey(), config), item);
            case "reducing" -> new ReducingStateDescriptor(state.name(), (earlier, later) -> later, item);
            case "aggregating" -> new AggregatingStateDescriptor(state.name(), new Latest(), item);
            default -> throw new IllegalArgumentException("no kind of state: " + state.kind());
        };
    }

    TypeSerializer namespaceSerializer() throws ReflectiveOperationException {
        if (state.namespace() == null) return VoidNamespaceSerializer.INSTANCE;
        var type = code.javaType(state.namespace());
        if (type == TimeWindow.class) return new TimeWindow.Serializer();
        return type == GlobalWindow.class ? new GlobalWindow.Serializer() : code.serializer(state.namespace(), config);
    }

    /** The type of an entry's `value`. */
    JavaType valueType() throws ReflectiveOperationException {
        JavaType item = resolve(state.type());
        if (state.ttl()) item = DumpForm.generic(TtlValue.class, item);
        return state.kind().equals("list") ? DumpForm.generic(List.class, item) : item;
    }

    JavaType resolve(Run.Type type) throws ReflectiveOperationException {
        return DumpForm.resolve(code.javaType(type));
    }

    private static final class Latest implements AggregateFunction<Object, Object, Object> {
        private static final long serialVersionUID = 1L;

        @Override
        public Object createAccumulator() {
            return null;
        }

        @Override
        public Object add(Object value, Object accumulator) {
            return value;
        }

        @Override
        public Object getResult(Object accumulator) {
            return accumulator;
        }

        @Override
        public Object merge(Object earlier, Object later) {
            return later;
        }
    }
}
