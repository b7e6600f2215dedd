package savepointexplorer.probe;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.JsonNodeFactory;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;

/** What kept the probe from an answer, as a code with its place in the job's source. */
final class Problems {
    /** Where Flink judges a job's graph and types, which it does the same on any machine. */
    private static final Pattern VALIDATION = Pattern.compile(
            "org\\.apache\\.flink\\.(streaming\\.api\\.(graph|datastream|transformations)|api\\.(dag|java\\.typeutils|common\\.operators))\\..*");
    private static final Pattern PLUMBING = Pattern.compile("(java|jdk|sun)\\..*|org\\.apache\\.flink\\.util\\.Preconditions");
    private static final int MAX_MESSAGE = 1000;

    static ObjectNode of(String code) {
        return JsonNodeFactory.instance.objectNode().put("code", code);
    }

    static ObjectNode at(ObjectNode problem, StackTraceElement frame) {
        problem.putObject("at").put("className", frame.getClassName()).put("file", frame.getFileName()).put("line", frame.getLineNumber());
        return problem;
    }

    /** After a refusal, what Flink finds invalid may be only the job's fallback. */
    static void addRefusal(ArrayNode problems, JobLoader loader) {
        Guard.Refusal refusal = Guard.takeRefusal();
        if (refusal == null) return;
        problems.removeAll();
        problems.add(thrown(refusal, loader));
    }

    static ObjectNode thrown(Throwable error, JobLoader loader) {
        List<Throwable> causes = new ArrayList<>();
        for (Throwable one = error; one != null && !causes.contains(one); one = one.getCause()) causes.add(0, one);
        Throwable root = causes.get(0);
        String message = root.getMessage() == null ? "" : root.getMessage();
        ObjectNode problem = of(codeOf(causes))
                .put("exception", root.getClass().getName())
                .put("message", message.substring(0, Math.min(message.length(), MAX_MESSAGE)));
        for (Throwable cause : causes) {
            for (StackTraceElement frame : cause.getStackTrace()) {
                Class<?> type = loader.find(frame.getClassName());
                if (type != null && type.getClassLoader() == loader) return at(problem, frame);
            }
        }
        return problem;
    }

    private static String codeOf(List<Throwable> causes) {
        Throwable root = causes.get(0);
        if (root instanceof Deadline.Overrun) return "time";
        if (root instanceof Guard.Refusal) return "refused";
        if (root instanceof ClassNotFoundException || root instanceof LinkageError) return "linkage";
        if (root instanceof Error || causes.stream().anyMatch(IOException.class::isInstance)) return "thrown";
        for (StackTraceElement frame : root.getStackTrace()) {
            if (PLUMBING.matcher(frame.getClassName()).matches()) continue;
            return VALIDATION.matcher(frame.getClassName()).matches() ? "invalid" : "thrown";
        }
        return "thrown";
    }
}
