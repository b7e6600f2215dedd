package bench;

import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.local.LocalFileSystem;

/** Local files as buffered:/path. Flink's own file: scheme makes a system call for every few bytes that it reads. */
public final class BufferedFileSystem extends LocalFileSystem {
    private static final int BUFFER_BYTES = 64 * 1024;

    @Override
    public URI getUri() {
        return URI.create("buffered:///");
    }

    @Override
    public FSDataInputStream open(Path path) throws IOException {
        var file = FileChannel.open(pathToFile(path).toPath());
        var ahead = ByteBuffer.allocate(BUFFER_BYTES).limit(0);
        return new FSDataInputStream() {
            private boolean atEnd() throws IOException {
                if (ahead.hasRemaining()) return false;
                file.read(ahead.clear());
                return !ahead.flip().hasRemaining();
            }

            @Override
            public int read() throws IOException {
                return atEnd() ? -1 : Byte.toUnsignedInt(ahead.get());
            }

            @Override
            public int read(byte[] into, int at, int most) throws IOException {
                if (most == 0) return 0;
                if (atEnd()) return -1;
                int given = Math.min(most, ahead.remaining());
                ahead.get(into, at, given);
                return given;
            }

            @Override
            public long getPos() throws IOException {
                return file.position() - ahead.remaining();
            }

            @Override
            public void seek(long to) throws IOException {
                ahead.limit(0);
                file.position(to);
            }

            @Override
            public void close() throws IOException {
                file.close();
            }
        };
    }

    public static final class Factory implements FileSystemFactory {
        @Override
        public String getScheme() {
            return "buffered";
        }

        @Override
        public FileSystem create(URI uri) {
            return new BufferedFileSystem();
        }
    }
}
