package savepointexplorer.probe;

import java.lang.reflect.Method;
import java.util.Map;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.accumulators.AccumulatorRegistry;
import org.apache.flink.runtime.checkpoint.PrioritizedOperatorSubtaskState;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.externalresource.ExternalResourceInfoProvider;
import org.apache.flink.runtime.io.disk.iomanager.IOManager;
import org.apache.flink.runtime.io.disk.iomanager.IOManagerAsync;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.runtime.memory.MemoryManager;
import org.apache.flink.runtime.metrics.groups.UnregisteredMetricGroups;
import org.apache.flink.runtime.query.KvStateRegistry;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.LocalRecoveryConfig;
import org.apache.flink.runtime.state.TaskStateManager;
import org.apache.flink.runtime.taskmanager.TaskManagerRuntimeInfo;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.util.SimpleUserCodeClassLoader;

/** The first subtask of a vertex, with as much of a task manager around it as opening an operator takes. */
final class Subtask {
    private static final String FOLDER = System.getProperty("java.io.tmpdir");
    private static final long MANAGED_BYTES = 256L << 20;
    private static IOManager ioManager;

    private final JobGraph job;
    private final JobVertex vertex;
    private final int parallelism;
    private final Configuration settings;
    private final JobLoader loader;

    Subtask(JobGraph job, JobVertex vertex, int parallelism, Configuration settings, JobLoader loader) {
        this.job = job;
        this.vertex = vertex;
        this.parallelism = parallelism;
        this.settings = settings;
        this.loader = loader;
    }

    /** A task that is never invoked: no mail runs, so no timer fires and no record flows. */
    StreamTask<Object, StreamOperator<Object>> newTask(boolean isRestored) throws Exception {
        Surroundings surroundings = new Surroundings(isRestored);
        var task = new StreamTask<Object, StreamOperator<Object>>(Reflect.proxy(Environment.class, surroundings)) {
            @Override
            protected void init() {}
        };
        // Only now, since a task's constructor would reach for the checkpoint storage and backend that they name.
        surroundings.clusterConfig.addAll(settings);
        surroundings.jobConfig.addAll(job.getJobConfiguration());
        return task;
    }

    private static synchronized IOManager ioManager() throws Exception {
        if (ioManager == null) ioManager = new IOManagerAsync();
        return ioManager;
    }

    private final class Surroundings implements Reflect.Answers {
        final Configuration clusterConfig = new Configuration();
        final Configuration jobConfig = new Configuration();
        private final ExecutionConfig executionConfig = job.getSerializedExecutionConfig().deserializeValue(loader);
        private final ExecutionAttemptID attempt = ExecutionAttemptID.randomId();
        private final Object metrics = UnregisteredMetricGroups.createUnregisteredTaskMetricGroup();
        private final MemoryManager memory = MemoryManager.create(MANAGED_BYTES, MemoryManager.DEFAULT_PAGE_SIZE);
        private final boolean isRestored;

        Surroundings(boolean isRestored) throws Exception {
            this.isRestored = isRestored;
        }

        @Override
        public Object answer(Method method, Object[] args) throws Exception {
            Class<?> type = method.getReturnType();
            switch (method.getName()) {
                case "getExecutionConfig": return executionConfig;
                case "getJobID": return job.getJobID();
                case "getJobType": return job.getJobType();
                case "getJobVertexId": return vertex.getID();
                case "getExecutionId": return attempt;
                case "getTaskConfiguration": return new Configuration();
                case "getJobConfiguration": return jobConfig;
                case "getMetricGroup": return metrics;
                case "getMemoryManager": return memory;
                case "getIOManager": return ioManager();
                case "getUserCodeClassLoader": return SimpleUserCodeClassLoader.create(loader);
                case "getDistributedCacheEntries": return Map.of();
                case "getExternalResourceInfoProvider": return ExternalResourceInfoProvider.NO_EXTERNAL_RESOURCES;
                case "getAccumulatorRegistry": return new AccumulatorRegistry(job.getJobID(), attempt);
                case "getTaskKvStateRegistry": return new KvStateRegistry().createTaskRegistry(job.getJobID(), vertex.getID());
                case "getJobInfo": return Reflect.create(implementationOf(type), job.getJobID(), job.getName());
                case "getTaskInfo":
                    int keyGroups = vertex.getMaxParallelism() > 0
                            ? Math.max(vertex.getMaxParallelism(), parallelism)
                            : KeyGroupRangeAssignment.computeDefaultMaxParallelism(parallelism);
                    return Reflect.create(implementationOf(type), vertex.getName(), keyGroups, 0, parallelism, 0);
                case "getTaskManagerInfo": return Reflect.proxy(TaskManagerRuntimeInfo.class, this);
                case "getConfiguration": return clusterConfig;
                case "getTmpDirectories": return new String[] {FOLDER};
                case "getTmpWorkingDirectory": return new java.io.File(FOLDER);
                case "getTaskManagerExternalAddress":
                case "getTaskManagerBindAddress": return "localhost";
                case "getTaskStateManager": return Reflect.proxy(TaskStateManager.class, this);
                case "prioritizedOperatorState":
                    return isRestored ? PrioritizedOperatorSubtaskState.empty(1) : PrioritizedOperatorSubtaskState.emptyNotRestored();
                case "createLocalRecoveryConfig":
                    return LocalRecoveryConfig.class.getConstructors()[0].getParameterCount() == 1
                            ? Reflect.create(type, (Object) null)
                            : Reflect.create(type, false, false, null);
                default: return type.isArray() ? java.lang.reflect.Array.newInstance(type.getComponentType(), 0) : Reflect.nothing(method);
            }
        }

        /** TaskInfo became an interface in 1.19. */
        private Class<?> implementationOf(Class<?> type) throws ClassNotFoundException {
            return type.isInterface() ? Class.forName(type.getName() + "Impl") : type;
        }
    }
}
