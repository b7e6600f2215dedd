import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumStateSerializer;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitSerializer;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.kafka.common.TopicPartition;

/** Holds the state of a KafkaSource, in the connector's own classes and serializers, without talking to a broker. */
public final class BrokerlessKafkaSource implements Source<Long, KafkaPartitionSplit, KafkaSourceEnumState> {
    private final String topic;
    private final long[] offsets;

    public BrokerlessKafkaSource(String topic, long... offsets) {
        this.topic = topic;
        this.offsets = offsets;
    }

    private List<KafkaPartitionSplit> splits() {
        List<KafkaPartitionSplit> splits = new ArrayList<>();
        for (long offset : offsets) splits.add(new KafkaPartitionSplit(new TopicPartition(topic, splits.size()), offset));
        return splits;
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
    public SourceReader<Long, KafkaPartitionSplit> createReader(SourceReaderContext context) {
        return new SourceReader<>() {
            @Override
            public List<KafkaPartitionSplit> snapshotState(long checkpointId) {
                return splits().stream()
                        .filter(split -> split.getPartition() % context.currentParallelism() == context.getIndexOfSubtask())
                        .toList();
            }

            @Override public InputStatus pollNext(ReaderOutput<Long> output) { return InputStatus.NOTHING_AVAILABLE; }
            @Override public CompletableFuture<Void> isAvailable() { return new CompletableFuture<>(); }
            @Override public void start() {}
            @Override public void addSplits(List<KafkaPartitionSplit> splits) {}
            @Override public void notifyNoMoreSplits() {}
            @Override public void close() {}
        };
    }

    @Override
    public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> createEnumerator(
            SplitEnumeratorContext<KafkaPartitionSplit> context) {
        return restoreEnumerator(context, new KafkaSourceEnumState(Set.copyOf(splits()), Set.of(), true));
    }

    @Override
    public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> restoreEnumerator(
            SplitEnumeratorContext<KafkaPartitionSplit> context, KafkaSourceEnumState state) {
        return new SplitEnumerator<>() {
            @Override public KafkaSourceEnumState snapshotState(long checkpointId) { return state; }
            @Override public void start() {}
            @Override public void handleSplitRequest(int subtask, String host) {}
            @Override public void addSplitsBack(List<KafkaPartitionSplit> splits, int subtask) {}
            @Override public void addReader(int subtask) {}
            @Override public void close() {}
        };
    }
}
