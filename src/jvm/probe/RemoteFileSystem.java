package savepointexplorer.probe;

import java.io.File;
import java.net.URI;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.local.LocalFileSystem;
import org.apache.flink.core.plugin.PluginManager;

/** Stands in for the plugins that `lib` lacks: a file sink asks for its file system while the graph is built. */
final class RemoteFileSystem extends LocalFileSystem implements FileSystemFactory {
    private final String scheme;

    private RemoteFileSystem(String scheme) {
        this.scheme = scheme;
    }

    static void install() {
        FileSystem.initialize(new Configuration(), Reflect.proxy(PluginManager.class, (method, args) ->
                Stream.of("s3", "s3a", "s3p", "gs", "abfs", "abfss", "wasb", "wasbs", "oss", "hdfs", "viewfs")
                        .map(RemoteFileSystem::new)
                        .iterator()));
    }

    @Override
    public String getScheme() {
        return scheme;
    }

    @Override
    public FileSystem create(URI uri) {
        return this;
    }

    /** Every access to a file starts here. */
    @Override
    public File pathToFile(Path path) {
        throw Guard.kept("use the network (" + path + ")");
    }
}
