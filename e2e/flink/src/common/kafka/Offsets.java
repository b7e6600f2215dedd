package kafka;

import harness.LocalCluster;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A job whose source and sink keep their state with the Kafka connector's own serializers, and talk to no broker.
 * `save FOLDER` takes a savepoint; `resume FOLDER` prints what the connector's serializers read from one.
 */
public final class Offsets {
    static final Queue<String> RESTORED = new ConcurrentLinkedQueue<>();

    public static void main(String[] args) throws Exception {
        boolean resume = args[0].equals("resume");
        Path folder = Path.of(args[1]);
        var env = new StreamExecutionEnvironment(LocalCluster.jobConfiguration("heap"));
        env.setParallelism(2);
        var records = env.fromSource(new IdleSource(), WatermarkStrategy.noWatermarks(), "Orders", Types.STRING).uid("source");
        Connector.withOldConsumer(records).sinkTo(new PendingSink()).uid("sink");
        try (var cluster = new LocalCluster(); var job = cluster.submit(env, resume ? folder : null)) {
            job.awaitRunning();
            if (!resume) job.savepoint(SavepointFormatType.CANONICAL, folder);
        }
        RESTORED.stream().sorted().forEach(System.out::println);
    }

    /** Most of the sink's classes are not public. */
    @SuppressWarnings("unchecked")
    static <T> T sinkObject(String name, Object... arguments) {
        try {
            for (var constructor : Class.forName("org.apache.flink.connector.kafka.sink." + name).getDeclaredConstructors()) {
                constructor.setAccessible(true);
                if (constructor.getParameterCount() == arguments.length) return (T) constructor.newInstance(arguments);
            }
            throw new NoSuchMethodException(name);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
