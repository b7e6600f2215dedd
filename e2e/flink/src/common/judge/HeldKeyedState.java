package judge;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.internal.InternalAppendingState;
import org.apache.flink.runtime.state.internal.InternalKvState;

@SuppressWarnings({"unchecked", "rawtypes"})
final class HeldKeyedState extends HeldState {
    private final InternalKvState handle;

    HeldKeyedState(Declaration declaration, StatefulOperator operator) throws Exception {
        super(declaration, operator);
        State declared = operator.getKeyedStateBackend()
                .getOrCreateKeyedState(declaration.namespaceSerializer(), declaration.descriptor());
        handle = (InternalKvState) (state.ttl() ? beneathTtl(declared) : declared);
    }

    /** Only beneath Flink's wrapper can timestamps be chosen and seen. */
    private static Object beneathTtl(State wrapper) throws ReflectiveOperationException {
        var field = Class.forName("org.apache.flink.runtime.state.ttl.AbstractTtlDecorator").getDeclaredField("original");
        field.setAccessible(true);
        return field.get(wrapper);
    }

    /** An entry without `value` clears the state of its key. */
    @Override
    void write(JsonNode entry) throws Exception {
        handle.setCurrentNamespace(namespaceOf(entry));
        if (!entry.has("value")) {
            handle.clear();
            return;
        }
        Object value = build(entry, "value", declaration.valueType());
        if (handle instanceof MapState map) map.put(build(entry, "mapKey", declaration.resolve(state.mapKey())), value);
        else if (handle instanceof ValueState single) single.update(value);
        else ((InternalAppendingState) handle).updateInternal(value);
    }

    /** Looks each listed key up as a job would, so an entry that is stored in the wrong key group is missed. */
    @Override
    void read(List<ObjectNode> into) throws Exception {
        List<Tuple2<Object, Object>> places;
        try (Stream<Tuple2<Object, Object>> listed = operator.getKeyedStateBackend().getKeysAndNamespaces(state.name())) {
            places = listed.toList();
        }
        for (var place : places) {
            operator.setCurrentKey(place.f0);
            handle.setCurrentNamespace(place.f1);
            if (handle instanceof MapState map) {
                if (map.isEmpty()) throw new IllegalStateException("no map is found under the listed key " + place.f0);
                for (Object mapKey : map.keys()) into.add(withValue(withMapKey(keyedLine(place.f0, place.f1), mapKey), map.get(mapKey)));
            } else {
                Object value = handle instanceof ValueState single ? single.value() : ((InternalAppendingState) handle).getInternal();
                into.add(withValue(keyedLine(place.f0, place.f1), value));
            }
        }
    }
}
