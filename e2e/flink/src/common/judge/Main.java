package judge;

import harness.Api;
import harness.DemoFileSystem;
import harness.LocalCluster;
import harness.Sources;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;

/** Runs the jobs described in the file args[0], one after another, and writes their outcomes to the file args[1]. */
public final class Main {
    private static final Pattern CHECKPOINT_FOLDER = Pattern.compile(DemoFileSystem.ROOT + "/checkpoints/[0-9a-f]{32}");

    record Failure(String stage, String message, String trace) {}

    record Outcome(Collection<String> entries, List<Verdicts.Verdict> verdicts, Failure failure) {}

    public static void main(String[] args) throws Exception {
        List<Outcome> outcomes = new ArrayList<>();
        try (var cluster = new LocalCluster()) {
            for (Run run : DumpForm.JSON.readValue(new File(args[0]), Run[].class)) {
                outcomes.add(perform(cluster, run, outcomes.size()));
            }
        }
        DumpForm.JSON.writeValue(new File(args[1]), outcomes);
    }

    private static Outcome perform(LocalCluster cluster, Run run, int number) throws Exception {
        UserCode code = UserCode.of(run);
        Thread.currentThread().setContextClassLoader(code.loader());
        var progress = new Progress(run, code);
        Progress.BY_NUMBER.put(number, progress);
        var env = environment(run.job(), code, number);

        var restore = SavepointRestoreSettings.none();
        List<Verdicts.Verdict> verdicts = List.of();
        if (run.restore() != null) {
            Path folder = Path.of(run.restore());
            relinkSharedFiles(folder);
            restore = SavepointRestoreSettings.forPath(folder.toUri().toString(), run.allowNonRestoredState());
            verdicts = Verdicts.of(folder, run.job(), code, env.getStreamGraph(false));
        }
        String stage = "restore";
        try (var job = cluster.submit(env, restore, code.loader())) {
            job.awaitRunning();
            stage = "save";
            if (run.save() != null) save(job, run);
        } catch (LocalCluster.JobFailure | ExecutionException e) {
            progress.failedAt.compareAndSet(null, stage);
            return new Outcome(List.of(), verdicts, failure(progress.failedAt.get(), e));
        } finally {
            Progress.BY_NUMBER.remove(number);
        }
        int given = run.rounds().stream().mapToInt(List::size).sum();
        if (progress.written.get() != given) {
            throw new IllegalArgumentException("run %d stored %s of %d entries".formatted(number, progress.written, given));
        }
        return new Outcome(progress.entries, verdicts, null);
    }

    @SuppressWarnings("unchecked")
    private static StreamExecutionEnvironment environment(Run.Job job, UserCode code, int number) throws Exception {
        var config = LocalCluster.jobConfiguration(job.backend());
        job.config().forEach(config::setString);
        var env = new StreamExecutionEnvironment(config, code.loader());
        env.disableOperatorChaining();
        for (String name : job.registered()) {
            Api.registerPojo(env.getConfig(), code.loader().loadClass(name));
        }
        var source = code.source() instanceof Source<?, ?, ?> given
                ? env.fromSource((Source<Long, ?, ?>) given, WatermarkStrategy.noWatermarks(), job.source().name(), Types.LONG)
                : (SingleOutputStreamOperator<Long>) Sources.countThenIdle(env, 0);
        source.uid(job.source().uid()).setParallelism(job.source().parallelism());

        KeySelector<Long, Object> noRecordsFlow = record -> null;
        for (int i = 0; i < job.operators().size(); i++) {
            Run.Operator described = job.operators().get(i);
            DataStream<Long> input = described.key() == null ? source : source.keyBy(noRecordsFlow, code.information(described.key()));
            var operator = input.transform(described.name(), Types.LONG, new StatefulOperator(number, i));
            operator.setParallelism(described.parallelism());
            if (described.maxParallelism() != null) operator.setMaxParallelism(described.maxParallelism());
            if (described.uid() != null) operator.uid(described.uid());
            if (described.uidHash() != null) operator.setUidHash(described.uidHash());
        }
        return env;
    }

    private static void save(LocalCluster.Job job, Run run) throws Exception {
        Path target = Path.of(run.save());
        for (int round = 1; round < run.rounds().size(); round++) job.checkpoint();
        switch (run.format()) {
            case "canonical" -> job.savepoint(SavepointFormatType.CANONICAL, target);
            case "native" -> job.savepoint(SavepointFormatType.NATIVE, target);
            default -> {
                job.checkpoint();
                job.awaitOneCheckpointLeft();
                job.copyCheckpoints(target);
            }
        }
    }

    /** A checkpoint names its shared files by address. That address must lead to where they now are. */
    private static void relinkSharedFiles(Path checkpoint) throws IOException {
        var address = CHECKPOINT_FOLDER.matcher(Files.readString(checkpoint.resolve("_metadata"), StandardCharsets.ISO_8859_1));
        if (!address.find() || Files.exists(DemoFileSystem.onDisk(address.group() + "/" + checkpoint.getFileName()))) return;
        Path link = DemoFileSystem.onDisk(address.group());
        Files.createDirectories(link.getParent());
        if (Files.exists(link)) Files.move(link, Files.createTempDirectory("replaced").resolve("job"));
        Files.createSymbolicLink(link, checkpoint.toAbsolutePath().getParent());
    }

    private static Failure failure(String stage, Throwable thrown) {
        Throwable root = thrown;
        while (root.getCause() != null) root = root.getCause();
        return new Failure(stage, root.getMessage() == null ? root.toString() : root.getMessage(), ExceptionUtils.stringifyException(thrown));
    }
}
