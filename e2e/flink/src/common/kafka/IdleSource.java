package kafka;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.*;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumStateSerializer;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitSerializer;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.kafka.common.TopicPartition;

/** Stores fixed splits, and notes those that it is restored with. */
@SuppressWarnings("serial")
final class IdleSource implements Source<String, KafkaPartitionSplit, KafkaSourceEnumState> {
    private static final List<List<KafkaPartitionSplit>> BY_READER = List.of(
            List.of(split("orders", 0, 10), split("audit", 0, 7)),
            List.of(split("orders", 1, 9007199254740993L), new KafkaPartitionSplit(new TopicPartition("orders", 2), -2, 500)));
    private static final KafkaPartitionSplit FINISHED = split("audit", 1, 0);
    private static final KafkaPartitionSplit UNASSIGNED = split("returns", 0, 3);

    private static KafkaPartitionSplit split(String topic, int partition, long offset) {
        return new KafkaPartitionSplit(new TopicPartition(topic, partition), offset);
    }

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SimpleVersionedSerializer<KafkaPartitionSplit> getSplitSerializer() {
        return new KafkaPartitionSplitSerializer();
    }

    @Override
    public SimpleVersionedSerializer<KafkaSourceEnumState> getEnumeratorCheckpointSerializer() {
        return new KafkaSourceEnumStateSerializer();
    }

    @Override
    public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> restoreEnumerator(
            SplitEnumeratorContext<KafkaPartitionSplit> context, KafkaSourceEnumState state) {
        Connector.describe(state).forEach(text -> Offsets.RESTORED.add("enumerator " + text));
        return createEnumerator(context);
    }

    @Override
    public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> createEnumerator(SplitEnumeratorContext<KafkaPartitionSplit> context) {
        return new SplitEnumerator<>() {
            @Override
            public KafkaSourceEnumState snapshotState(long checkpointId) {
                var assigned = new ArrayList<>(List.of(FINISHED));
                BY_READER.forEach(assigned::addAll);
                return Connector.enumeratorState(assigned, UNASSIGNED);
            }

            @Override public void start() {}
            @Override public void handleSplitRequest(int subtask, String host) {}
            @Override public void addSplitsBack(List<KafkaPartitionSplit> splits, int subtask) {}
            @Override public void addReader(int subtask) {}
            @Override public void close() {}
        };
    }

    @Override
    public SourceReader<String, KafkaPartitionSplit> createReader(SourceReaderContext context) {
        return new SourceReader<>() {
            @Override
            public List<KafkaPartitionSplit> snapshotState(long checkpointId) {
                return BY_READER.get(context.getIndexOfSubtask());
            }

            @Override
            public void addSplits(List<KafkaPartitionSplit> splits) {
                for (var split : splits) {
                    Offsets.RESTORED.add("reader " + split.getTopicPartition() + " " + split.getStartingOffset()
                            + split.getStoppingOffset().map(stop -> " to " + stop).orElse(""));
                }
            }

            @Override public InputStatus pollNext(ReaderOutput<String> output) { return InputStatus.NOTHING_AVAILABLE; }
            @Override public CompletableFuture<Void> isAvailable() { return new CompletableFuture<>(); }
            @Override public void start() {}
            @Override public void notifyNoMoreSplits() {}
            @Override public void close() {}
        };
    }
}
