package sql;

import harness.LocalCluster;
import harness.Sources;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.apache.flink.util.ExceptionUtils;

/**
 * A SQL job whose columns are narrow or wide. Each argument is one run: TYPES,BACKEND,save|resume,FOLDER. It prints a
 * line for each: the rows that a resumed job gave, or why it failed.
 */
public final class Orders {
    private static final Map<String, String> TYPES = Map.of(
            "narrow", "ROW<customer VARCHAR(10) NOT NULL, amount INT NOT NULL, address ROW<city VARCHAR(10), zip INT NOT NULL>,"
                    + " items ARRAY<ROW<tags ARRAY<VARCHAR(5)>>>, notes MAP<STRING, VARCHAR(5)>, ts TIMESTAMP(3)>",
            "wide", "ROW<customer VARCHAR(40), amount INT, address ROW<city STRING, zip INT>,"
                    + " items ARRAY<ROW<tags ARRAY<VARCHAR(50)>>>, notes MAP<STRING, VARCHAR(50)>, ts TIMESTAMP(3)>");

    private static final String LATEST = "SELECT customer, amount, address, items, notes FROM (SELECT *, ROW_NUMBER() OVER"
            + " (PARTITION BY customer ORDER BY arrival DESC) AS place FROM orders) WHERE place = 1";
    private static final String HOURLY =
            "SELECT customer, SUM(amount) FROM orders GROUP BY customer, TUMBLE(ts, INTERVAL '1' HOUR)";

    private static final Queue<String> OUTPUT = new ConcurrentLinkedQueue<>();

    public static void main(String[] args) throws Exception {
        try (var cluster = new LocalCluster()) {
            for (String run : args) {
                String[] parts = run.split(",", 4);
                OUTPUT.clear();
                try {
                    run(cluster, TYPES.get(parts[0]), parts[1], parts[2].equals("resume"), Path.of(parts[3]));
                    System.out.println(String.join("; ", OUTPUT.stream().sorted().toList()));
                } catch (LocalCluster.JobFailure failure) {
                    boolean refused = ExceptionUtils.stringifyException(failure).contains("StateMigrationException");
                    if (!refused) throw failure;
                    System.out.println("StateMigrationException");
                }
            }
        }
    }

    /** The first run leaves a window open for each of two customers. The second closes them. */
    private static Row order(long number, boolean resumed) {
        String customer = number == 0 ? "ada" : resumed ? "a name that needs the room" : "bob";
        return Row.of(customer, resumed ? 100 : 1 + (int) number, Row.of(resumed ? "Leiden" : "Delft", 2611),
                new Row[] {Row.of((Object) new String[] {"new"})}, Map.of("door", "back"),
                LocalDateTime.of(2024, 1, 31, resumed && number == 1 ? 12 : 10, resumed ? 30 : 0));
    }

    private static void run(LocalCluster cluster, String columns, String backend, boolean resume, Path folder) throws Exception {
        var env = new StreamExecutionEnvironment(LocalCluster.jobConfiguration(backend));
        env.setParallelism(1);
        var tables = StreamTableEnvironment.create(env);
        DataType type = TypeConversions.fromLogicalToDataType(LogicalTypeParser.parse(columns, Orders.class.getClassLoader()));
        var orders = Sources.countThenIdle(env, 2).map(number -> order(number, resume), ExternalTypeInfo.<Row>of(type));
        tables.createTemporaryView("orders", orders,
                Schema.newBuilder().columnByExpression("arrival", "PROCTIME()").watermark("ts", "ts").build());
        for (String query : new String[] {LATEST, HOURLY}) {
            tables.toChangelogStream(tables.sqlQuery(query))
                    .map(row -> OUTPUT.add(row.toString()), Types.BOOLEAN)
                    .sinkTo(new DiscardingSink<>());
        }
        try (var job = cluster.submit(env, resume ? folder : null)) {
            job.await(() -> OUTPUT.size() == (resume ? 5 : 2));
            if (!resume) job.savepoint(SavepointFormatType.CANONICAL, folder);
        }
    }
}
