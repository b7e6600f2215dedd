package judge;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** What a run shares with its tasks, which live in the same JVM and find it by its number. */
final class Progress {
    static final Map<Integer, Progress> BY_NUMBER = new ConcurrentHashMap<>();

    final Run run;
    final UserCode code;
    final List<List<JsonNode>> rounds = new ArrayList<>();
    final AtomicInteger written = new AtomicInteger();
    final Queue<String> entries = new ConcurrentLinkedQueue<>();
    /** Where the first task failed, if that was in the job's own code. */
    final AtomicReference<String> failedAt = new AtomicReference<>();

    Progress(Run run, UserCode code) throws Exception {
        this.run = run;
        this.code = code;
        for (List<String> lines : run.rounds()) {
            List<JsonNode> round = new ArrayList<>();
            for (String line : lines) round.add(DumpForm.JSON.readTree(line));
            rounds.add(round);
        }
    }
}
