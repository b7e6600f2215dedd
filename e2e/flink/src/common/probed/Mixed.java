package probed;

import harness.LocalCluster;
import harness.Sources;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.GlobalWindows;
import org.apache.flink.streaming.api.windowing.triggers.CountTrigger;
import org.apache.flink.streaming.api.windowing.triggers.PurgingTrigger;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;

/** A job of SQL and DataStream operators. It takes a folder for its sink, and runs to a savepoint if given one for that. */
public final class Mixed {
    private static final List<String> QUERIES = List.of(
            "SELECT customer, COUNT(DISTINCT amount), MAX(amount) FROM orders GROUP BY customer",
            "SELECT customer, SUM(amount) FROM orders GROUP BY customer, SESSION(ts, INTERVAL '1' HOUR)",
            "SELECT customer, window_end, SUM(amount) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' HOUR))"
                    + " GROUP BY customer, window_start, window_end",
            "SELECT a.customer, b.amount FROM orders a LEFT JOIN orders b ON a.amount = b.amount",
            "SELECT customer, amount FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY customer ORDER BY amount) AS place FROM orders) WHERE place < 3",
            "SELECT customer, SUM(amount) OVER (PARTITION BY customer ORDER BY ts) FROM orders");

    private static volatile boolean hasFired;

    public static void main(String[] args) throws Exception {
        var env = StreamExecutionEnvironment.getExecutionEnvironment(LocalCluster.jobConfiguration("heap"));
        env.setParallelism(1);
        var numbers = Sources.countThenIdle(env, 9);
        numbers.keyBy(n -> n % 2, Types.LONG)
                .window(GlobalWindows.create())
                .trigger(PurgingTrigger.of(CountTrigger.of(2)))
                .reduce(Long::sum)
                .filter(n -> hasFired = true)
                .sinkTo(FileSink.forRowFormat(new org.apache.flink.core.fs.Path(args[0]), new SimpleStringEncoder<Long>()).build());

        var tables = StreamTableEnvironment.create(env);
        var orders = numbers.map(n -> Row.of("c" + n % 2, n, LocalDateTime.of(2024, 1, 31, 10, 0)),
                Types.ROW_NAMED(new String[] {"customer", "amount", "at"}, Types.STRING, Types.LONG, Types.LOCAL_DATE_TIME));
        tables.createTemporaryView("orders", orders,
                Schema.newBuilder().columnByExpression("ts", "CAST(`at` AS TIMESTAMP(3))").watermark("ts", "ts").build());
        for (String query : QUERIES) tables.toChangelogStream(tables.sqlQuery(query)).filter(row -> false).print();

        if (args.length == 1) env.execute();
        else try (var cluster = new LocalCluster(); var job = cluster.submit(env, null)) {
            job.awaitRunning();
            job.await(() -> hasFired);
            job.savepoint(SavepointFormatType.CANONICAL, Path.of(args[1]));
        }
    }
}
