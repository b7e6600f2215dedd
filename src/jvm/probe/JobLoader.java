package savepointexplorer.probe;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.core.execution.PipelineExecutorFactory;

/** Resolves classes in the order of Flink's ChildFirstClassLoader, and knows which of the job's it has loaded. */
final class JobLoader extends URLClassLoader {
    private static final String EXECUTORS = "META-INF/services/" + PipelineExecutorFactory.class.getName();

    static {
        registerAsParallelCapable();
    }

    final Set<Class<?>> loaded = ConcurrentHashMap.newKeySet();
    private final String[] parentFirst;

    JobLoader(List<URL> classPath, Configuration settings) {
        super(classPath.toArray(new URL[0]), JobLoader.class.getClassLoader());
        boolean childFirst = settings.get(CoreOptions.CLASSLOADER_RESOLVE_ORDER).equalsIgnoreCase("child-first");
        parentFirst = childFirst ? CoreOptions.getParentFirstLoaderPatterns(settings) : new String[] {""};
    }

    /** The class without running its initializer, or null if it cannot be loaded. */
    Class<?> find(String name) {
        try {
            return Class.forName(name.replace('/', '.'), false, this);
        } catch (ClassNotFoundException | LinkageError missing) {
            return null;
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            if (findLoadedClass(name) != null || Arrays.stream(parentFirst).anyMatch(name::startsWith)) {
                return super.loadClass(name, resolve);
            }
            try {
                return findClass(name);
            } catch (ClassNotFoundException absent) {
                return getParent().loadClass(name);
            }
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        Class<?> found = super.findClass(name);
        loaded.add(found);
        return found;
    }

    @Override
    public URL getResource(String name) {
        URL own = findResource(name);
        return own != null ? own : super.getResource(name);
    }

    /** Ours is the only executor, so a job that asks for a local or a remote environment starts nothing either. */
    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        if (name.equals(EXECUTORS)) {
            Path list = Files.writeString(Files.createTempFile("executors", ""), Submission.class.getName());
            return Collections.enumeration(List.of(list.toUri().toURL()));
        }
        List<URL> all = Collections.list(findResources(name));
        all.addAll(Collections.list(getParent().getResources(name)));
        return Collections.enumeration(all);
    }
}
