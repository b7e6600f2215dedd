package kafka;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.connectors.kafka.internals.KafkaTopicPartition;
import org.apache.flink.streaming.connectors.kafka.internals.KafkaTopicPartitionStateSentinel;

/** What is particular to version 3 of the connector. */
@SuppressWarnings({"serial", "deprecation"})
final class Connector {
    abstract static class SinkBase implements Sink<String> {
        @Override
        public SinkWriter<String> createWriter(InitContext context) {
            throw new UnsupportedOperationException();
        }
    }

    static KafkaSourceEnumState enumeratorState(List<KafkaPartitionSplit> assigned, KafkaPartitionSplit unassigned) {
        var partitions = assigned.stream().map(KafkaPartitionSplit::getTopicPartition).collect(Collectors.toSet());
        return new KafkaSourceEnumState(partitions, Set.of(unassigned.getTopicPartition()), true);
    }

    static Stream<String> describe(KafkaSourceEnumState state) {
        return Stream.concat(
                state.assignedPartitions().stream().map(Object::toString),
                state.unassignedInitialPartitions().stream().map(partition -> partition + " waits"));
    }

    static Object writerState(String prefix, int subtask, long checkpointId) {
        return Offsets.sinkObject("KafkaWriterState", prefix);
    }

    static DataStream<String> withOldConsumer(DataStream<String> records) {
        return records.map(new OldConsumer()).uid("consumer").setParallelism(1);
    }

    /** Declares its state as FlinkKafkaConsumer does. */
    private static final class OldConsumer extends RichMapFunction<String, String> implements CheckpointedFunction {
        @Override
        public void initializeState(FunctionInitializationContext context) throws Exception {
            ListState<Tuple2<KafkaTopicPartition, Long>> offsets = context.getOperatorStateStore().getUnionListState(new ListStateDescriptor<>(
                    "topic-partition-offset-states",
                    Types.<Tuple2<KafkaTopicPartition, Long>>TUPLE(Types.GENERIC(KafkaTopicPartition.class), Types.LONG)));
            for (var offset : offsets.get()) {
                String last = offset.f1 == KafkaTopicPartitionStateSentinel.EARLIEST_OFFSET ? "earliest" : "after " + offset.f1;
                Offsets.RESTORED.add("consumer " + offset.f0.getTopic() + "-" + offset.f0.getPartition() + " " + last);
            }
            offsets.update(List.of(
                    Tuple2.of(new KafkaTopicPartition("clicks", 0), 41L),
                    Tuple2.of(new KafkaTopicPartition("clicks", 1), KafkaTopicPartitionStateSentinel.GROUP_OFFSET),
                    Tuple2.of(new KafkaTopicPartition("views", 0), 5L)));
        }

        @Override public void snapshotState(FunctionSnapshotContext context) {}
        @Override public String map(String record) { return record; }
    }
}
