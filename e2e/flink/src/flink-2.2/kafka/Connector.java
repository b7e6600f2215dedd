package kafka;

import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.connector.kafka.sink.KafkaWriterState;
import org.apache.flink.connector.kafka.sink.internal.CheckpointTransaction;
import org.apache.flink.connector.kafka.sink.internal.TransactionOwnership;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.streaming.api.datastream.DataStream;

/** What is particular to version 5 of the connector. */
final class Connector {
    @SuppressWarnings("serial")
    abstract static class SinkBase implements Sink<String> {}

    static KafkaSourceEnumState enumeratorState(List<KafkaPartitionSplit> assigned, KafkaPartitionSplit unassigned) {
        return new KafkaSourceEnumState(assigned, List.of(unassigned), true);
    }

    static Stream<String> describe(KafkaSourceEnumState state) {
        return Stream.concat(
                state.assignedSplits().stream().map(split -> split.getTopicPartition().toString()),
                state.unassignedSplits().stream().map(split -> split.getTopicPartition() + " waits at " + split.getStartingOffset()));
    }

    static Object writerState(String prefix, int subtask, long checkpointId) {
        return new KafkaWriterState(prefix, subtask, 2, TransactionOwnership.EXPLICIT_BY_WRITER_STATE,
                List.of(new CheckpointTransaction(prefix + "-" + subtask + "-1", checkpointId)));
    }

    /** This version has no FlinkKafkaConsumer. */
    static DataStream<String> withOldConsumer(DataStream<String> records) {
        return records;
    }
}
