package savepointexplorer.probe;

import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.program.PackagedProgram;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;

/**
 * Asks real Flink what jobs declare. It reads a request, and prints a line of JSON for each job into a file, which
 * src/core/job/probed.ts parses. One source serves Flink 1.18 to 2.3, so what differs between them goes by reflection.
 */
public final class Probe {
    public static final class Request {
        public List<String> classPath;
        public List<Launch> launches;
        /** For each job. */
        public long millis;
    }

    public static final class Launch {
        public String mainClass;
        public String[] args;
        public Map<String, String> settings;
    }

    private static final ObjectMapper JSON = new ObjectMapper();

    private final List<URL> classPath;
    private final Configuration settings;
    private final Deadline deadline;
    private final ObjectNode answer = JSON.createObjectNode();
    private final ArrayNode operators = answer.putArray("operators");
    private final ArrayNode problems = answer.putArray("problems");

    private Probe(List<URL> classPath, Configuration settings, Deadline deadline) {
        this.classPath = new ArrayList<>(classPath);
        this.settings = settings;
        this.deadline = deadline;
    }

    /** Takes the request's file and the answers' file. */
    public static void main(String[] files) throws Exception {
        Guard guard = Guard.install(Path.of(System.getProperty("java.io.tmpdir")));
        PrintStream errors = System.err;
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        System.setErr(System.out);
        int status = 0;
        try (OutputStream out = Files.newOutputStream(Path.of(files[1]))) {
            RemoteFileSystem.install();
            Request request = JSON.readValue(Path.of(files[0]).toFile(), Request.class);
            List<URL> classPath = withNestedJars(request.classPath);
            for (Launch launch : request.launches) {
                Probe probe = new Probe(classPath, Configuration.fromMap(launch.settings), new Deadline(request.millis));
                out.write(JSON.writeValueAsBytes(probe.run(launch)));
                out.write('\n');
            }
        } catch (Throwable error) {
            errors.println(error);
            status = 1;
        }
        // The job's threads and shutdown hooks must not keep the JVM alive.
        guard.halt(status);
    }

    private static List<URL> withNestedJars(List<String> paths) throws Exception {
        List<URL> urls = new ArrayList<>();
        for (String path : paths) {
            URL url = Path.of(path).toUri().toURL();
            urls.add(url);
            if (Files.isDirectory(Path.of(path))) continue;
            for (var nested : PackagedProgram.extractContainedLibraries(url)) urls.add(nested.toURI().toURL());
        }
        return urls;
    }

    private ObjectNode run(Launch launch) throws Exception {
        answer.put("mainClass", launch.mainClass);
        JobLoader client = new JobLoader(classPath, settings);
        Guard.takeRefusal();
        JobGraph[] job = new JobGraph[1];
        StreamGraph graph = null;
        try {
            List<Object> submitted = Submission.of(launch, settings, client, deadline);
            if (submitted.isEmpty()) problems.add(Problems.of("no-job"));
            else if (!(submitted.get(0) instanceof StreamGraph)) problems.add(Problems.of("batch"));
            else {
                if (submitted.size() > 1) problems.add(Problems.of("several-jobs"));
                StreamGraph first = (StreamGraph) submitted.get(0);
                deadline.run(client, () -> job[0] = first.getJobGraph(client, new JobID()));
                graph = first;
            }
        } catch (Throwable error) {
            problems.add(Problems.thrown(error, client));
        }
        Problems.addRefusal(problems, client);
        if (graph != null && job[0].getJobType() == JobType.BATCH) problems.add(Problems.of("batch"));
        else if (graph != null) describe(graph, job[0], client);
        return answer;
    }

    private void describe(StreamGraph graph, JobGraph job, JobLoader client) throws Exception {
        for (var jar : job.getUserJars()) {
            if ("file".equals(jar.toUri().getScheme())) classPath.add(jar.toUri().toURL());
        }
        // A task manager has its own copy of the classes, without what main() left in static fields.
        JobLoader tasks = new JobLoader(classPath, settings);
        Map<Integer, JobVertex> vertices = new TreeMap<>();
        Map<Integer, StreamConfig> configs = new HashMap<>();
        for (JobVertex vertex : job.getVertices()) {
            var chain = new StreamConfig(vertex.getConfiguration()).getTransitiveChainedTaskConfigsWithSelf(client);
            configs.putAll(chain);
            for (int id : chain.keySet()) vertices.put(id, vertex);
        }
        Map<Integer, Integer> places = new LinkedHashMap<>();
        for (int id : vertices.keySet()) placeAfterInputs(graph, id, places);
        for (int id : places.keySet()) {
            StreamNode node = graph.getStreamNode(id);
            JobVertex vertex = vertices.get(id);
            int parallelism = parallelismOf(vertex, job);
            ObjectNode operator = operators.addObject()
                    .put("id", configs.get(id).getOperatorID().toHexString())
                    .put("uid", node.getTransformationUID())
                    .put("uidHash", node.getUserHash())
                    .put("name", node.getOperatorName())
                    .put("parallelism", parallelism)
                    .put("maxParallelism", vertex.getMaxParallelism() > 0 ? vertex.getMaxParallelism() : null);
            ArrayNode inputs = operator.putArray("inputs");
            for (StreamEdge edge : node.getInEdges()) inputs.add(places.get(edge.getSourceId()));
            var subtask = new Subtask(job, vertex, parallelism, settings, tasks);
            new OperatorProbe(subtask, configs.get(id), tasks, deadline).describe(node, operator);
        }
    }

    private static void placeAfterInputs(StreamGraph graph, int id, Map<Integer, Integer> places) {
        if (places.containsKey(id)) return;
        for (StreamEdge edge : graph.getStreamNode(id).getInEdges()) placeAfterInputs(graph, edge.getSourceId(), places);
        places.put(id, places.size());
    }

    /** Mirrors Dispatcher.applyParallelismOverrides. */
    private int parallelismOf(JobVertex vertex, JobGraph job) {
        Map<String, String> overrides = new HashMap<>(settings.get(PipelineOptions.PARALLELISM_OVERRIDES));
        overrides.putAll(job.getJobConfiguration().get(PipelineOptions.PARALLELISM_OVERRIDES));
        String override = overrides.get(vertex.getID().toHexString());
        if (override != null) return Integer.parseInt(override);
        return vertex.getParallelism() > 0 ? vertex.getParallelism() : settings.get(CoreOptions.DEFAULT_PARALLELISM);
    }
}
