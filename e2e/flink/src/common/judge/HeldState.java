package judge;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.apache.flink.runtime.state.VoidNamespace;

/** A declared state of a running subtask, written and read in the form of `dump`. */
abstract class HeldState {
    final Declaration declaration;
    final Run.State state;
    final StatefulOperator operator;

    HeldState(Declaration declaration, StatefulOperator operator) {
        this.declaration = declaration;
        this.state = declaration.state();
        this.operator = operator;
    }

    /** Stores the entry. For keyed state its key is already the current one. */
    abstract void write(JsonNode entry) throws Exception;

    abstract void read(List<ObjectNode> into) throws Exception;

    boolean isNamed(String name) {
        return state.name().equals(name);
    }

    Object build(JsonNode entry, String member, JavaType type) throws Exception {
        return new ValueBuilder(declaration.code().loader()).build(entry.required(member), type);
    }

    Object namespaceOf(JsonNode entry) throws Exception {
        if (state.namespace() == null) return VoidNamespace.INSTANCE;
        return build(entry, "namespace", declaration.resolve(state.namespace()));
    }

    ObjectNode line() {
        return DumpForm.JSON.createObjectNode()
                .put("operator", operator.getOperatorID().toHexString())
                .put("state", state.name())
                .put("kind", state.kind());
    }

    ObjectNode keyedLine(Object key, Object namespace) throws Exception {
        ObjectNode line = line().set("key", ValuePrinter.print(key, declaration.resolve(operator.description().key())));
        if (state.namespace() == null) return line;
        return line.set("namespace", ValuePrinter.print(namespace, declaration.resolve(state.namespace())));
    }

    ObjectNode withValue(ObjectNode line, Object value) throws Exception {
        return line.set("value", ValuePrinter.print(value, declaration.valueType()));
    }

    ObjectNode withMapKey(ObjectNode line, Object mapKey) throws Exception {
        return line.set("mapKey", ValuePrinter.print(mapKey, declaration.resolve(state.mapKey())));
    }
}
