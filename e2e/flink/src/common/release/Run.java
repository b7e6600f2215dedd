package release;

import harness.LocalCluster;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Runs a job's own main() until the job has printed so many lines, takes a savepoint, and prints those lines.
 * Arguments: the main class, the number of lines, the folder to save to, and perhaps a savepoint to start from.
 */
public final class Run extends StreamExecutionEnvironment {
    private Run() {
        super(LocalCluster.jobConfiguration("heap"));
    }

    /** The job is submitted once its main() has returned. */
    @Override
    public JobExecutionResult execute(String name) {
        return null;
    }

    public static void main(String[] args) throws Exception {
        var env = new Run();
        initializeContextEnvironment(configuration -> env);
        Class.forName(args[0]).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
        var console = System.out;
        var printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true));
        try (var cluster = new LocalCluster();
                var job = cluster.submit(env, args.length > 3 ? Path.of(args[3]) : null)) {
            job.await(() -> printed.toString().lines().count() >= Long.parseLong(args[1]));
            job.savepoint(SavepointFormatType.CANONICAL, Path.of(args[2]));
        } finally {
            System.setOut(console);
        }
        console.print(printed);
    }
}
