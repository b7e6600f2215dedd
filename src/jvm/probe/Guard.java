package savepointexplorer.probe;

import java.io.File;
import java.io.FilePermission;
import java.io.IOException;
import java.net.SocketPermission;
import java.net.URLPermission;
import java.nio.file.Files;
import java.nio.file.LinkPermission;
import java.nio.file.Path;
import java.security.Permission;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Keeps the job's code from the network, from other processes, and from writing outside one folder. It stops what a job
 * does in good faith. Flink needs deep reflection, with which code that means to escape can.
 */
@SuppressWarnings("removal")
final class Guard extends SecurityManager {
    static final class Refusal extends SecurityException {
        private static final long serialVersionUID = 1;

        Refusal(String what) {
            super("The job may not " + what + " while it is probed");
        }
    }

    /** A job that catches a refusal may go another way than on a cluster, so those that withhold an answer are kept. */
    private static final AtomicReference<Refusal> FIRST_REFUSAL = new AtomicReference<>();

    private final Path writable;
    private final Path jdk;
    private volatile Thread halting;

    private Guard(Path writable) throws IOException {
        this.writable = writable.toRealPath();
        jdk = Path.of(System.getProperty("sun.boot.library.path").split(File.pathSeparator)[0]);
    }

    static Guard install(Path writable) throws IOException {
        Guard guard = new Guard(writable);
        // Loading a class checks permissions itself, so those that a check needs are loaded first.
        guard.checkPermission(new FilePermission(writable.toString(), "write"));
        guard.checkPermission(new RuntimePermission("getClassLoader"));
        calledFrom("", "");
        System.setSecurityManager(guard);
        // Standard input ends with the process that started this one, which then cannot enforce the time limit.
        var parent = System.in;
        System.setIn(java.io.InputStream.nullInputStream());
        Thread orphaned = new Thread(() -> {
            try {
                parent.read();
            } catch (IOException closed) {
                // The same as its end.
            }
            guard.halt(1);
        });
        orphaned.setDaemon(true);
        orphaned.start();
        return guard;
    }

    static Refusal takeRefusal() {
        return FIRST_REFUSAL.getAndSet(null);
    }

    synchronized void halt(int status) {
        halting = Thread.currentThread();
        Runtime.getRuntime().halt(status);
    }

    static Refusal kept(String what) {
        Refusal refusal = new Refusal(what);
        FIRST_REFUSAL.compareAndSet(null, refusal);
        return refusal;
    }

    private static boolean calledFrom(String className, String method) {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getClassName().equals(className) && frame.getMethodName().equals(method)) return true;
        }
        return false;
    }

    @Override
    public void checkPermission(Permission permission, Object context) {
        checkPermission(permission);
    }

    @Override
    public void checkPermission(Permission permission) {
        String name = permission.getName();
        if (permission instanceof FilePermission) {
            String actions = permission.getActions();
            if (actions.contains("write") || actions.contains("delete")) checkWritable(name);
        } else if (permission instanceof SocketPermission || permission instanceof URLPermission) {
            // getLocalHost answers a refusal with the loopback address, and asks no name server.
            if (calledFrom("java.net.InetAddress", "getLocalHost")) throw new Refusal("look up this host");
            throw kept("use the network (" + name + ")");
        } else if (permission instanceof LinkPermission) {
            throw new Refusal("make a link");
        } else if (name.equals("accessUnixDomainSocket")) {
            throw kept("use a socket");
        } else if (name.equals("setSecurityManager")) {
            throw new Refusal("replace the security manager");
        } else if (name.equals("attachVirtualMachine")
                || name.equals("manageProcess") && !calledFrom("java.lang.ProcessHandleImpl", "current")) {
            throw kept("reach another process");
        }
    }

    private void checkWritable(String file) {
        try {
            if (file.equals("/dev/null") || new File(file).getCanonicalFile().toPath().startsWith(writable)) return;
        } catch (IOException unresolved) {
            // Refused, like any path that is not known to be inside.
        }
        throw new Refusal("write to " + file);
    }

    @Override
    public void checkRead(String file) {}

    @Override
    public void checkPackageAccess(String name) {}

    @Override
    public void checkExec(String command) {
        throw kept("start a process (" + command + ")");
    }

    @Override
    public void checkExit(int status) {
        if (Thread.currentThread() != halting) throw new Refusal("exit (with status " + status + ")");
    }

    /** Native code is past every check, so only the JDK's own is loaded. */
    @Override
    public void checkLink(String library) {
        Path file = Path.of(library).isAbsolute() ? Path.of(library) : jdk.resolve(System.mapLibraryName(library));
        if (!file.normalize().startsWith(jdk) || !Files.exists(file)) throw new Refusal("load native code (" + library + ")");
    }
}
