package checkpoints;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ReducingState;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/** A record is a key and a command: the seed of one random change, or READ or WAIT. */
final class RandomState extends KeyedProcessFunction<String, Tuple2<String, Long>, Long> {
    private static final long serialVersionUID = 1L;
    private static final ObjectMapper JSON = new ObjectMapper();
    static final long READ = -1;
    static final long WAIT = -2;

    static final AtomicInteger DONE = new AtomicInteger();
    static final AtomicInteger WAITED = new AtomicInteger();
    static volatile boolean slow;
    static final Queue<String> LINES = new ConcurrentLinkedQueue<>();
    /** A function cannot list its timers, so they are noted as they are set and deleted. */
    static final Set<String> TIMERS = ConcurrentHashMap.newKeySet();

    private transient ValueState<String> value;
    private transient ListState<String> list;
    private transient MapState<Integer, String> map;
    private transient ReducingState<Long> sum;

    @Override
    public void open(OpenContext ignored) {
        var context = getRuntimeContext();
        value = context.getState(new ValueStateDescriptor<>("value", Types.STRING));
        list = context.getListState(new ListStateDescriptor<>("list", Types.STRING));
        map = context.getMapState(new MapStateDescriptor<>("map", Types.INT, Types.STRING));
        sum = context.getReducingState(new ReducingStateDescriptor<>("sum", Long::sum, Types.LONG));
    }

    @Override
    public void processElement(Tuple2<String, Long> command, Context context, Collector<Long> out) throws Exception {
        if (command.f1 == WAIT) {
            if (slow) Thread.sleep(20);
            WAITED.incrementAndGet();
            return;
        }
        if (command.f1 == READ) read(command.f0);
        else change(new Random(command.f1), context);
        DONE.incrementAndGet();
    }

    private void change(Random random, Context context) throws Exception {
        // The comma is also what joins a list's elements in RocksDB.
        String text = random.nextInt(1000) + ",".repeat(random.nextInt(3));
        int mapKey = random.nextInt(5);
        long time = 1000L * random.nextInt(-1, 3) - 1;
        String timer = line("_timer_state/event_user-timers", "timer", context.getCurrentKey(), null, time);
        switch (random.nextInt(20)) {
            case 0, 1, 2 -> value.update(text);
            case 3 -> value.clear();
            case 4, 5, 6 -> list.add(text);
            case 7 -> list.addAll(List.of(text, ""));
            case 8 -> list.update(mapKey == 0 ? List.of() : List.of("", text));
            case 9 -> list.clear();
            case 10, 11 -> map.put(mapKey, random.nextInt(8) == 0 ? null : text);
            case 12 -> map.putAll(Map.of(mapKey, text, mapKey + 1, text));
            case 13 -> map.remove(mapKey);
            case 14 -> map.clear();
            case 15, 16 -> sum.add((long) random.nextInt());
            case 17 -> sum.clear();
            case 18 -> {
                context.timerService().registerEventTimeTimer(time);
                TIMERS.add(timer);
            }
            default -> {
                context.timerService().deleteEventTimeTimer(time);
                TIMERS.remove(timer);
            }
        }
    }

    private void read(String key) throws Exception {
        List<String> elements = new ArrayList<>();
        list.get().forEach(elements::add);
        if (value.value() != null) LINES.add(line("value", "value", key, null, value.value()));
        if (!elements.isEmpty()) LINES.add(line("list", "list", key, null, elements));
        for (var entry : map.entries()) LINES.add(line("map", "map", key, entry.getKey(), entry.getValue()));
        if (sum.get() != null) LINES.add(line("sum", "reducing", key, null, sum.get()));
    }

    private static String line(String state, String kind, String key, Integer mapKey, Object value)
            throws JsonProcessingException {
        var line = JSON.createObjectNode().put("state", state).put("kind", kind).put("key", key);
        if (mapKey != null) line.put("mapKey", mapKey);
        return JSON.writeValueAsString(line.putPOJO("value", value));
    }
}
