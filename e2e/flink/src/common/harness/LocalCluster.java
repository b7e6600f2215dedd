package harness;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A Flink cluster in this JVM that listens on loopback only. Start one and run many jobs on it. */
public final class LocalCluster implements AutoCloseable {
    private static final String LOOPBACK = "127.0.0.1";
    private static final int SLOTS = 8;
    private static final long PATIENCE_NANOS = TimeUnit.MINUTES.toNanos(5);

    public final MiniCluster flink;

    public LocalCluster() throws Exception {
        this(new Configuration());
    }

    public LocalCluster(Configuration extra) throws Exception {
        Configuration config = loopback();
        config.setString("taskmanager.memory.managed.size", "1g");
        config.addAll(extra);
        flink = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setCommonBindAddress(LOOPBACK)
                .setNumSlotsPerTaskManager(SLOTS)
                .build());
        flink.start();
    }

    /** Also for environments that start a cluster of their own, as `execute()` does. */
    public static Configuration loopback() {
        var config = new Configuration();
        List.of("jobmanager.rpc.address", "jobmanager.bind-host", "taskmanager.host", "taskmanager.bind-host",
                        "rest.address", "rest.bind-address")
                .forEach(option -> config.setString(option, LOOPBACK));
        config.setString("rest.bind-port", "0");
        config.setString("classloader.check-leaked-classloader", "false");
        config.setString("heartbeat.timeout", "600000");
        config.setString("pekko.ask.timeout", "5 min");
        return config;
    }

    /** For a job that never restarts and checkpoints to the demo file system. `backend`: heap, rocksdb or forst. */
    public static Configuration jobConfiguration(String backend) {
        Configuration config = loopback();
        config.setString("state.backend.type", backend.equals("heap") ? "hashmap" : backend);
        config.setString("restart-strategy.type", "none");
        config.set(CheckpointingOptions.CHECKPOINT_STORAGE, "filesystem");
        config.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, DemoFileSystem.ROOT + "/checkpoints");
        return config;
    }

    /** Submits what was built on `env`, restoring from `savepoint` unless that is null. */
    public Job submit(StreamExecutionEnvironment env, Path savepoint) throws Exception {
        return submit(env, savepoint == null
                ? SavepointRestoreSettings.none()
                : SavepointRestoreSettings.forPath(savepoint.toUri().toString(), false), getClass().getClassLoader());
    }

    /** The tasks load what a URLClassLoader holds anew, as they would the job's jar. */
    public Job submit(StreamExecutionEnvironment env, SavepointRestoreSettings restore, ClassLoader userCode)
            throws Exception {
        JobGraph graph = env.getStreamGraph().getJobGraph(userCode, new JobID());
        graph.setClasspaths(userCode instanceof URLClassLoader jar ? List.of(jar.getURLs()) : List.<URL>of());
        graph.setSavepointRestoreSettings(restore);
        return new Job(flink.submitJob(graph).get().getJobID());
    }

    @Override
    public void close() throws Exception {
        flink.close();
    }

    /** The job ended before it did what was waited for. The cause is Flink's. */
    public static final class JobFailure extends Exception {
        JobFailure(Throwable cause) {
            super("the job has ended", cause);
        }
    }

    /** A submitted job. Closing it cancels it. */
    public final class Job implements AutoCloseable {
        public final JobID id;
        private final CompletableFuture<JobResult> result;

        private Job(JobID id) {
            this.id = id;
            result = flink.requestJobResult(id);
        }

        /** Polls until the condition holds. Throws JobFailure if the job ends first. */
        public void await(Callable<Boolean> condition) throws Exception {
            long start = System.nanoTime();
            while (!condition.call()) {
                if (result.isDone()) throw new JobFailure(result.get().getSerializedThrowable().orElse(null));
                if (System.nanoTime() - start > PATIENCE_NANOS) throw new TimeoutException("job " + id);
                Thread.sleep(20);
            }
        }

        /** Waits until every task has restored and opened its operators. */
        public void awaitRunning() throws Exception {
            await(() -> {
                var graph = flink.getExecutionGraph(id).get();
                if (graph.getState() != JobStatus.RUNNING) return false;
                for (var task : graph.getAllExecutionVertices()) {
                    ExecutionState state = task.getExecutionState();
                    if (state != ExecutionState.RUNNING && state != ExecutionState.FINISHED) return false;
                }
                return true;
            });
        }

        /** Takes a savepoint whose files end up directly in `target`. */
        public void savepoint(SavepointFormatType format, Path target) throws Exception {
            awaitRunning();
            DemoFileSystem.copy(flink.triggerSavepoint(id, DemoFileSystem.ROOT + "/savepoints", false, format).get(), target);
        }

        /** Takes a checkpoint and gives the name of its folder, such as chk-1. */
        public String checkpoint() throws Exception {
            awaitRunning();
            return DemoFileSystem.onDisk(flink.triggerCheckpoint(id).get()).getFileName().toString();
        }

        /** Flink deletes a superseded checkpoint in the background. */
        public void awaitOneCheckpointLeft() throws Exception {
            var folder = DemoFileSystem.onDisk(DemoFileSystem.ROOT + "/checkpoints/" + id).toFile();
            await(() -> folder.list((parent, name) -> name.startsWith("chk-")).length == 1);
        }

        /** Copies the job's checkpoint folder, with its chk-N and shared, into `target`. */
        public void copyCheckpoints(Path target) throws Exception {
            DemoFileSystem.copy(DemoFileSystem.ROOT + "/checkpoints/" + id, target);
        }

        @Override
        public void close() throws Exception {
            // Cancelling is refused when the job has just ended by itself.
            flink.cancelJob(id).exceptionally(refusal -> null).get();
            result.get();
        }
    }
}
