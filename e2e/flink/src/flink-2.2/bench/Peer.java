package bench;

import harness.LocalCluster;
import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.hashmap.HashMapStateBackend;
import org.apache.flink.state.api.OperatorIdentifier;
import org.apache.flink.state.api.OperatorTransformation;
import org.apache.flink.state.api.SavepointReader;
import org.apache.flink.state.api.SavepointWriter;
import org.apache.flink.state.api.functions.KeyedStateBootstrapFunction;
import org.apache.flink.state.api.functions.KeyedStateReaderFunction;
import org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackend;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.util.Collector;

/**
 * The benchmark's jobs on Flink's State Processor API, on every core. Arguments: the job, heap or rocksdb, the
 * savepoint, and for `migrate` the folder to write.
 */
public final class Peer {
    private static final OperatorIdentifier OPERATOR = OperatorIdentifier.forUid(Write.UID);
    private static final LongAdder COUNT = new LongAdder();
    private static final LongAdder DIGEST = new LongAdder();

    private final StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(
            Runtime.getRuntime().availableProcessors(), configuration());
    private final StateBackend backend;
    private final String savepoint;

    private Peer(String backendName, String path) {
        backend = backendName.equals("heap") ? new HashMapStateBackend() : new EmbeddedRocksDBStateBackend();
        savepoint = "buffered://" + path;
        env.setRuntimeMode(RuntimeExecutionMode.BATCH).getConfig().enableObjectReuse();
    }

    private static Configuration configuration() {
        var config = LocalCluster.loopback();
        config.setString("taskmanager.memory.managed.size", "1g");
        return config;
    }

    public static void main(String[] args) throws Exception {
        var peer = new Peer(args[1], args[2]);
        switch (args[0]) {
            case "start" -> peer.env.fromSequence(1, 2).sinkTo(new DiscardingSink<>());
            case "filter" -> peer.filter();
            case "migrate" -> peer.migrate(args[3]);
            case "digest" -> peer.digest();
            default -> throw new IllegalArgumentException("no job is called " + args[0]);
        }
        peer.env.execute();
        if (args[0].equals("digest")) System.out.println(COUNT.sum() + " " + DIGEST.sum());
    }

    private <T> DataStream<T> read(Class<T> type) throws Exception {
        return SavepointReader.read(env, savepoint, backend)
                .readKeyedState(OPERATOR, new Reader<>(type), Types.LONG, TypeInformation.of(type));
    }

    /** Prints the id of each match. */
    private void filter() throws Exception {
        read(Account.class)
                .filter(account -> account.logins > 998 && account.country.equals("NL"))
                .map(account -> account.id)
                .print();
    }

    private void migrate(String folder) throws Exception {
        var widened = OperatorTransformation.bootstrapWith(read(Account.class).map(Peer::widen))
                .keyBy(account -> account.id, Types.LONG)
                .transform(new Writer());
        SavepointWriter.newSavepoint(env, backend, Write.MAX_PARALLELISM)
                .withOperator(OPERATOR, widened)
                .write("file://" + folder);
    }

    /** Sums up a migrated savepoint, whatever the order of its entries. */
    private void digest() throws Exception {
        read(WideAccount.class).filter(it -> {
            COUNT.increment();
            DIGEST.add(Arrays.hashCode(new Object[] {
                it.id, it.owner, it.email, it.country, it.logins, it.createdAt, it.balance, it.active, it.score, it.note
            }));
            return false;
        }).sinkTo(new DiscardingSink<>());
    }

    private static WideAccount widen(Account old) {
        var wide = new WideAccount();
        wide.id = old.id;
        wide.owner = old.owner;
        wide.email = old.email;
        wide.country = old.country;
        wide.logins = old.logins;
        wide.createdAt = old.createdAt;
        wide.balance = old.balance;
        wide.active = old.active;
        wide.score = old.score;
        wide.note = old.note;
        return wide;
    }

    private static final class Reader<T> extends KeyedStateReaderFunction<Long, T> {
        private static final long serialVersionUID = 1L;
        private final Class<T> type;
        private transient ValueState<T> state;

        Reader(Class<T> type) {
            this.type = type;
        }

        @Override
        public void open(OpenContext context) {
            state = getRuntimeContext().getState(new ValueStateDescriptor<>(Write.STATE, type));
        }

        @Override
        public void readKey(Long key, Context context, Collector<T> out) throws Exception {
            out.collect(state.value());
        }
    }

    private static final class Writer extends KeyedStateBootstrapFunction<Long, WideAccount> {
        private static final long serialVersionUID = 1L;
        private transient ValueState<WideAccount> state;

        @Override
        public void open(OpenContext context) {
            state = getRuntimeContext().getState(new ValueStateDescriptor<>(Write.STATE, WideAccount.class));
        }

        @Override
        public void processElement(WideAccount account, Context context) throws Exception {
            state.update(account);
        }
    }
}
