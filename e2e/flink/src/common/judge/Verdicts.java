package judge;

import harness.Api;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.io.IOReadableWritable;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle;
import org.apache.flink.runtime.state.KeyedBackendSerializationProxy;
import org.apache.flink.runtime.state.OperatorBackendSerializationProxy;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot.CommonSerializerKeys;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.apache.flink.util.StringUtils;

/** Asks the job's serializers what they make of the savepoint's serializer snapshots. */
@SuppressWarnings({"unchecked", "rawtypes"})
final class Verdicts {
    /** `keyVerdict` is of the operator's key, or of a broadcast state's. A verdict is "exception" if Flink threw one. */
    record Verdict(String operator, String state, String verdict, String keyVerdict) {}

    private record Stored(Map<String, StateMetaInfoSnapshot> states, TypeSerializerSnapshot key) {}

    static List<Verdict> of(Path savepoint, Run.Job job, UserCode code, StreamGraph graph) throws IOException {
        ExecutionConfig config = graph.getExecutionConfig();
        Map<String, OperatorState> operators = new HashMap<>();
        try (var in = new DataInputStream(Files.newInputStream(savepoint.resolve("_metadata")))) {
            Checkpoints.loadCheckpointMetadata(in, code.loader(), savepoint.toUri().toString())
                    .getOperatorStates()
                    .forEach(operator -> operators.put(operator.getOperatorID().toHexString(), operator));
        }
        List<Verdict> verdicts = new ArrayList<>();
        for (Run.Operator operator : job.operators()) {
            String id = operator.uidHash() != null ? operator.uidHash() : idOf(operator.uid(), graph);
            if (!operators.containsKey(id)) continue;
            for (Run.State state : operator.states()) {
                if (state.kind().equals("timer")) continue;
                Callable<Stored> stored = () -> stored(operators.get(id), state.isKeyed(), code.loader());
                String verdict = orException(() -> {
                    StateMetaInfoSnapshot old = stored.call().states.get(state.name());
                    if (old == null) return null;
                    return resolve(old.getTypeSerializerSnapshot(CommonSerializerKeys.VALUE_SERIALIZER),
                            new Declaration(state, code, config).storedSerializer());
                });
                if (verdict == null) continue;
                String keyVerdict = orException(() -> {
                    if (state.isKeyed()) return resolve(stored.call().key, code.serializer(operator.key(), config));
                    if (state.mapKey() == null) return null;
                    return resolve(stored.call().states.get(state.name()).getTypeSerializerSnapshot(CommonSerializerKeys.KEY_SERIALIZER),
                            code.serializer(state.mapKey(), config));
                });
                verdicts.add(new Verdict(id, state.name(), verdict, keyVerdict));
            }
        }
        return verdicts;
    }

    private static String idOf(String uid, StreamGraph graph) {
        var hashes = new StreamGraphHasherV2().traverseStreamGraphAndGenerateHashes(graph);
        return graph.getStreamNodes().stream()
                .filter(node -> uid != null && uid.equals(node.getTransformationUID()))
                .map(node -> StringUtils.byteToHexString(hashes.get(node.getId())))
                .findFirst()
                .orElse(null);
    }

    private static String orException(Callable<String> verdict) {
        try {
            return verdict.call();
        } catch (Exception | LinkageError e) {
            return "exception";
        }
    }

    private static String resolve(TypeSerializerSnapshot old, TypeSerializer current) {
        var result = Api.resolve(old, current);
        if (result.isIncompatible()) return "incompatible";
        if (result.isCompatibleAfterMigration()) return "after-migration";
        return result.isCompatibleAsIs() ? "as-is" : "reconfigured";
    }

    private static Stored stored(OperatorState operator, boolean keyed, ClassLoader loader) throws IOException {
        List<StateMetaInfoSnapshot> states = new ArrayList<>();
        TypeSerializerSnapshot key = null;
        for (var subtask : operator.getStates()) {
            if (keyed) {
                for (var handle : subtask.getManagedKeyedState()) {
                    var file = handle instanceof IncrementalKeyedStateHandle files ? Api.headerOf(files) : (StreamStateHandle) handle;
                    var header = read(file, new KeyedBackendSerializationProxy<>(loader));
                    states.addAll(header.getStateMetaInfoSnapshots());
                    key = header.getKeySerializerSnapshot();
                }
            } else {
                for (var handle : subtask.getManagedOperatorState()) {
                    if (handle.getStateNameToPartitionOffsets().isEmpty()) continue;
                    var header = read(handle, new OperatorBackendSerializationProxy(loader));
                    states.addAll(header.getOperatorStateMetaInfoSnapshots());
                    states.addAll(header.getBroadcastStateMetaInfoSnapshots());
                }
            }
        }
        Map<String, StateMetaInfoSnapshot> byName = new HashMap<>();
        states.forEach(state -> byName.putIfAbsent(state.getName(), state));
        return new Stored(byName, key);
    }

    private static <T extends IOReadableWritable> T read(StreamStateHandle file, T header) throws IOException {
        try (var in = file.openInputStream()) {
            header.read(new DataInputViewStreamWrapper(new BufferedInputStream(in)));
        }
        return header;
    }
}
