package harness;

import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;

/** Runs a main class and then ends the JVM, which Flink's threads would otherwise keep alive after a failure. */
public final class Launcher {
    public static void main(String[] args) throws ReflectiveOperationException {
        var main = Class.forName(args[0]).getMethod("main", String[].class);
        main.setAccessible(true);
        try {
            main.invoke(null, (Object) Arrays.copyOfRange(args, 1, args.length));
        } catch (InvocationTargetException e) {
            e.getCause().printStackTrace();
            System.exit(1);
        }
        System.out.flush();
        System.exit(0);
    }
}
