package savepointexplorer.probe;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.util.function.ThrowingRunnable;

/** The time that is left for a job. Its code runs on other threads, which are left behind when they overrun. */
final class Deadline {
    static final class Overrun extends Exception {
        private static final long serialVersionUID = 1;

        Overrun(StackTraceElement[] where) {
            setStackTrace(where);
        }
    }

    private final long millis;
    private final long end;

    Deadline(long millis) {
        this.millis = millis;
        end = System.nanoTime() / 1_000_000 + millis;
    }

    private long left() {
        return end - System.nanoTime() / 1_000_000;
    }

    /** For one step, so that an operator that hangs leaves time for the others. */
    Deadline share() {
        return new Deadline(Math.min(left(), millis / 4));
    }

    void run(ClassLoader loader, ThrowingRunnable<Throwable> work) throws Throwable {
        CompletableFuture<Void> done = new CompletableFuture<>();
        await(done, start(loader, work, done));
    }

    Thread start(ClassLoader loader, ThrowingRunnable<Throwable> work, CompletableFuture<Void> done) throws Overrun {
        if (left() <= 0) throw new Overrun(new StackTraceElement[0]);
        Thread thread = new Thread(() -> {
            try {
                work.run();
                done.complete(null);
            } catch (Throwable error) {
                done.completeExceptionally(new ExecutionException(error));
            }
        });
        thread.setContextClassLoader(loader);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    void await(CompletableFuture<?> done, Thread thread) throws Throwable {
        try {
            done.get(left(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException failed) {
            throw failed.getCause().getCause();
        } catch (TimeoutException late) {
            throw new Overrun(thread.getStackTrace());
        }
    }
}
