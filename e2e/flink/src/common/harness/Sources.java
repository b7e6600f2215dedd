package harness;

import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Sources that never end, so that their job stays up for a savepoint. */
public final class Sources {
    /** Emits 0 to count - 1 from one subtask, and then nothing. It has no state, so a restored job counts anew. */
    public static DataStream<Long> countThenIdle(StreamExecutionEnvironment env, long count) {
        return env.addSource(new Counter(count), "Source", Types.LONG).uid("source");
    }

    private static final class Counter extends LegacySource<Long> {
        private static final long serialVersionUID = 1L;
        private final long count;
        private volatile boolean cancelled;

        Counter(long count) {
            this.count = count;
        }

        @Override
        public void run(SourceContext<Long> context) throws InterruptedException {
            synchronized (context.getCheckpointLock()) {
                for (long number = 0; number < count; number++) context.collect(number);
            }
            while (!cancelled) Thread.sleep(20);
        }

        @Override
        public void cancel() {
            cancelled = true;
        }
    }
}
