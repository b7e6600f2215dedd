package judge;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;

@SuppressWarnings("unchecked")
final class HeldOperatorState extends HeldState {
    private BroadcastState<Object, Object> broadcast;
    private ListState<Object> list;

    HeldOperatorState(Declaration declaration, StatefulOperator operator) throws Exception {
        super(declaration, operator);
        var backend = operator.getOperatorStateBackend();
        var descriptor = declaration.descriptor();
        switch (state.kind()) {
            case "broadcast" -> broadcast = backend.getBroadcastState((MapStateDescriptor<Object, Object>) descriptor);
            case "union" -> list = backend.getUnionListState((ListStateDescriptor<Object>) descriptor);
            default -> list = backend.getListState((ListStateDescriptor<Object>) descriptor);
        }
    }

    @Override
    void write(JsonNode entry) throws Exception {
        Object value = build(entry, "value", declaration.valueType());
        if (list != null) list.add(value);
        else broadcast.put(build(entry, "mapKey", declaration.resolve(state.mapKey())), value);
    }

    @Override
    void read(List<ObjectNode> into) throws Exception {
        if (list != null) {
            for (Object item : list.get()) into.add(withValue(line(), item));
        } else {
            for (var pair : broadcast.entries()) into.add(withValue(withMapKey(line(), pair.getKey()), broadcast.get(pair.getKey())));
        }
    }

    @Override
    ObjectNode line() {
        return super.line().put("subtask", operator.subtask());
    }
}
