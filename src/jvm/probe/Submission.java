package savepointexplorer.probe;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.core.execution.DefaultExecutorServiceLoader;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs main() as `flink run` does, with an executor that takes the pipeline and submits nothing. */
public final class Submission implements PipelineExecutorFactory {
    private static volatile Submission current;

    private final List<Object> pipelines = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();

    private static final class Context extends StreamExecutionEnvironment {
        static void set(Configuration cluster, JobLoader loader) throws Exception {
            initializeContextEnvironment(own -> {
                Configuration merged = new Configuration(cluster);
                merged.addAll(own);
                return new StreamExecutionEnvironment(merged, loader);
            });
            Class<?> version2 = loader.find("org.apache.flink.datastream.impl.ExecutionContextEnvironment");
            if (version2 != null) Reflect.call(version2, "setAsContext", new DefaultExecutorServiceLoader(), cluster, loader);
        }
    }

    /** The pipelines that main() submits before it ends or waits for one. */
    static List<Object> of(Probe.Launch launch, Configuration settings, JobLoader loader, Deadline deadline) throws Throwable {
        Submission submission = new Submission();
        current = submission;
        Configuration cluster = new Configuration(settings);
        cluster.set(DeploymentOptions.TARGET, submission.getName());
        cluster.set(DeploymentOptions.ATTACHED, true);
        Thread thread = deadline.start(loader, () -> {
            Context.set(cluster, loader);
            Method main = Class.forName(launch.mainClass, true, loader).getMethod("main", String[].class);
            main.setAccessible(true);
            try {
                main.invoke(null, (Object) launch.args);
            } catch (InvocationTargetException thrown) {
                throw thrown.getCause();
            }
        }, submission.stopped);
        try {
            deadline.await(submission.stopped, thread);
        } catch (Throwable error) {
            if (submission.pipelines.isEmpty()) throw error;
        }
        return submission.pipelines;
    }

    @Override
    public String getName() {
        return "probe";
    }

    @Override
    public boolean isCompatibleWith(Configuration configuration) {
        return true;
    }

    @Override
    public PipelineExecutor getExecutor(Configuration configuration) {
        Submission submission = current;
        return Reflect.proxy(PipelineExecutor.class, (method, args) -> submission.take(args[0]));
    }

    private CompletableFuture<JobClient> take(Object pipeline) {
        pipelines.add(pipeline);
        // Each INSERT of a SQL script is a job of its own and is not waited for, so main() goes on to show a second.
        boolean isStatement = Arrays.stream(new Throwable().getStackTrace())
                .anyMatch(frame -> frame.getClassName().startsWith("org.apache.flink.table.api."));
        if (!isStatement || pipelines.size() > 1) stop();
        JobID id = new JobID();
        return CompletableFuture.completedFuture(
                Reflect.proxy(JobClient.class, (method, args) -> method.getName().equals("getJobID") ? id : stop()));
    }

    /** Never returns, since an exception would run the job's catch and finally blocks. */
    private Object stop() {
        stopped.complete(null);
        while (true) {
            Thread.interrupted();
            LockSupport.park();
        }
    }
}
