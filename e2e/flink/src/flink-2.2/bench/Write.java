package bench;

import harness.LocalCluster;
import harness.Sources;
import java.nio.file.Path;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** Writes an input of the benchmark. Arguments: plain, compressed or incremental; keys; subtasks; folder. */
public final class Write {
    static final String UID = "accounts";
    static final String STATE = "account";
    static final int MAX_PARALLELISM = 128;
    private static final LongAdder STORED = new LongAdder();

    public static void main(String[] args) throws Exception {
        boolean incremental = args[0].equals("incremental");
        long keys = Long.parseLong(args[1]);
        var config = LocalCluster.jobConfiguration(incremental ? "rocksdb" : "heap");
        config.setString("execution.checkpointing.snapshot-compression", "" + args[0].equals("compressed"));
        config.setString("execution.checkpointing.incremental", "" + incremental);
        config.setString("execution.checkpointing.timeout", "1 h");
        var env = new StreamExecutionEnvironment(config);
        env.setParallelism(Integer.parseInt(args[2])).setMaxParallelism(MAX_PARALLELISM);
        Sources.countThenIdle(env, keys).keyBy(id -> id, Types.LONG).flatMap(new Store()).uid(UID).name("Accounts");
        try (var cluster = new LocalCluster(); var job = cluster.submit(env, null)) {
            while (STORED.sum() < keys) {
                long before = STORED.sum();
                job.await(() -> STORED.sum() > before || before == keys);
            }
            if (incremental) {
                job.checkpoint();
                job.copyCheckpoints(Path.of(args[3]));
            } else {
                job.savepoint(SavepointFormatType.CANONICAL, Path.of(args[3]));
            }
        }
    }

    private static final class Store extends RichFlatMapFunction<Long, Long> {
        private static final long serialVersionUID = 1L;
        private transient ValueState<Account> state;

        @Override
        public void open(OpenContext context) {
            state = getRuntimeContext().getState(new ValueStateDescriptor<>(STATE, Account.class));
        }

        @Override
        public void flatMap(Long id, Collector<Long> out) throws Exception {
            var account = new Account();
            account.id = id;
            account.owner = "owner-" + id;
            account.email = "user" + id + "@example.com";
            account.country = id % 3 == 0 ? "NL" : "KR";
            account.logins = (int) (id * 31 % 1000);
            account.createdAt = 1_700_000_000_000L + id * 1000;
            account.balance = id % 100_000 / 4.0;
            account.active = id % 2 == 0;
            account.score = id % 5 == 0 ? null : (int) (id % 100);
            account.note = id % 10 == 0 ? "checked by hand" : null;
            state.update(account);
            STORED.increment();
        }
    }
}
