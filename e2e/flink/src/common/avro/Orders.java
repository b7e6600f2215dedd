package avro;

import harness.LocalCluster;
import harness.Sources;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.reflect.ReflectData;
import org.apache.avro.reflect.ReflectDatumReader;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.formats.avro.typeutils.AvroSerializer;
import org.apache.flink.formats.avro.typeutils.GenericRecordAvroTypeInfo;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/**
 * A job with a specific, a generic and a reflect record in its state. Arguments: the fixture's folder, then for each
 * run a backend, the savepoint to restore or `-` to write the fixture's values, and the folder to save into. Prints a
 * line for each run: its values as Avro prints them, or `fails`.
 */
public final class Orders {
    private static final int KEYS = 3;
    private static final Queue<String> SEEN = new ConcurrentLinkedQueue<>();

    public static void main(String[] args) throws Exception {
        List<String> orders = Files.readAllLines(Path.of(args[0], "orders.avro.jsonl"));
        List<String> notes = Files.readAllLines(Path.of(args[0], "notes.avro.jsonl"));
        try (var cluster = new LocalCluster()) {
            for (int at = 1; at < args.length; at += 3) {
                boolean writes = args[at + 1].equals("-");
                var env = new StreamExecutionEnvironment(LocalCluster.jobConfiguration(args[at]));
                env.setParallelism(1);
                Sources.countThenIdle(env, KEYS)
                        .keyBy(key -> key, Types.LONG)
                        .process(new Keep(writes ? orders : null, notes))
                        .uid("orders");
                SEEN.clear();
                try (var job = cluster.submit(env, writes ? null : Path.of(args[at + 1]))) {
                    job.await(() -> SEEN.size() == KEYS);
                    job.savepoint(SavepointFormatType.CANONICAL, Path.of(args[at + 2]));
                    System.out.println(SEEN);
                } catch (LocalCluster.JobFailure | ExecutionException failure) {
                    if (writes) throw failure;
                    System.out.println("\"fails\"");
                }
            }
        }
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    private static final class Keep extends KeyedProcessFunction<Long, Long, Long> {
        private static final long serialVersionUID = 1L;
        private final List<String> orders;
        private final List<String> notes;

        Keep(List<String> orders, List<String> notes) {
            this.orders = orders;
            this.notes = notes;
        }

        @Override
        public void processElement(Long key, Context context, Collector<Long> out) throws Exception {
            Class order = Class.forName("com.acme.shop.Order");
            Class note = Class.forName("com.acme.shop.Note");
            Schema schema = (Schema) order.getField("SCHEMA$").get(null);
            var runtime = getRuntimeContext();
            var specific = runtime.getState(new ValueStateDescriptor<Object>("specific", TypeInformation.of(order)));
            var generic = runtime.getState(new ValueStateDescriptor<Object>("generic", (TypeInformation) new GenericRecordAvroTypeInfo(schema)));
            var reflect = runtime.getState(new ValueStateDescriptor<Object>("reflect", new AvroSerializer<Object>(note)));
            if (orders != null) {
                String line = orders.get(key.intValue());
                specific.update(parse(new SpecificDatumReader<>(order), schema, line));
                generic.update(parse(new GenericDatumReader<>(schema), schema, line));
                reflect.update(parse(new ReflectDatumReader<>(note), ReflectData.get().getSchema(note), notes.get(key.intValue())));
            }
            SEEN.add(String.format("{\"specific\": %s, \"generic\": %s}", specific.value(), generic.value()));
            reflect.value();
        }

        private static Object parse(DatumReader<Object> reader, Schema schema, String json) throws Exception {
            return reader.read(null, DecoderFactory.get().jsonDecoder(schema, json));
        }
    }
}
