package harness;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.local.LocalFileStatus;
import org.apache.flink.core.fs.local.LocalFileSystem;

/** Flink records addresses in _metadata. Writing to demo://flink, a temporary folder, keeps local paths out of it. */
public final class DemoFileSystem extends LocalFileSystem {
    public static final String ROOT = "demo://flink";

    /** Where an address below ROOT is on disk. */
    public static java.nio.file.Path onDisk(String address) {
        return java.nio.file.Path.of(System.getProperty("java.io.tmpdir"), "demo", new Path(address).getPath());
    }

    /** Copies the folder at an address below ROOT. */
    public static void copy(String address, java.nio.file.Path target) throws IOException {
        var source = onDisk(address);
        try (var tree = Files.walk(source)) {
            for (var file : tree.filter(Files::isRegularFile).toList()) {
                var copy = target.resolve(source.relativize(file));
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
    }

    @Override
    public URI getUri() {
        return URI.create(ROOT);
    }

    @Override
    public File pathToFile(Path path) {
        return onDisk(path.toString()).toFile();
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
        if (!exists(path)) throw new FileNotFoundException(path.toString());
        return new LocalFileStatus(pathToFile(path), this) {
            @Override
            public Path getPath() {
                return path;
            }
        };
    }

    public static final class Factory implements FileSystemFactory {
        @Override
        public String getScheme() {
            return "demo";
        }

        @Override
        public FileSystem create(URI uri) {
            return new DemoFileSystem();
        }
    }
}
