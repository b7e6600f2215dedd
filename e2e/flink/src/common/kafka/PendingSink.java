package kafka;

import java.util.Collection;
import java.util.List;
import org.apache.flink.api.connector.sink2.*;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Each subtask has one transaction to commit at every checkpoint. */
@SuppressWarnings("serial")
final class PendingSink extends Connector.SinkBase implements SupportsWriterState<String, Object>, SupportsCommitter<Object> {
    @Override
    public Writer createWriter(WriterInitContext context) {
        return new Writer(context.getTaskInfo().getIndexOfThisSubtask());
    }

    @Override
    public Writer restoreWriter(WriterInitContext context, Collection<Object> states) {
        return createWriter(context);
    }

    @Override
    public SimpleVersionedSerializer<Object> getWriterStateSerializer() {
        return Offsets.sinkObject("KafkaWriterStateSerializer");
    }

    @Override
    public SimpleVersionedSerializer<Object> getCommittableSerializer() {
        return Offsets.sinkObject("KafkaCommittableSerializer");
    }

    @Override
    public Committer<Object> createCommitter(CommitterInitContext context) {
        return new Committer<>() {
            @Override public void commit(Collection<CommitRequest<Object>> requests) {}
            @Override public void close() {}
        };
    }

    record Writer(int subtask) implements StatefulSinkWriter<String, Object>, CommittingSinkWriter<String, Object> {
        @Override
        public Collection<Object> prepareCommit() {
            Object committable = Offsets.sinkObject("KafkaCommittable", 4000L + subtask, (short) 2, "shop-" + subtask + "-1", null);
            return List.of(committable);
        }

        @Override
        public List<Object> snapshotState(long checkpointId) {
            return List.of(Connector.writerState("shop", subtask, checkpointId));
        }

        @Override public void write(String record, Context context) {}
        @Override public void flush(boolean endOfInput) {}
        @Override public void close() {}
    }
}
