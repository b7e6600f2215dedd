package values;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigDecimal;
import java.time.*;
import java.util.*;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshotSerializationUtil;
import org.apache.flink.api.common.typeutils.base.*;
import org.apache.flink.api.java.typeutils.runtime.kryo.KryoSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.JavaSerializer;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.*;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.*;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.dataview.NullAwareMapSerializer;
import org.apache.flink.table.runtime.operators.window.CountWindow;
import org.apache.flink.table.runtime.typeutils.*;
import org.apache.flink.table.runtime.util.WindowKey;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.types.variant.Variant;

/** Prints a line of JSON for each of a range of serializers: its snapshot, and values that it wrote. */
@SuppressWarnings({"unchecked", "rawtypes"})
public final class Main {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** Flink compares each of these with each other. */
    private static final List<String> COMPARED = List.of(
            "ROW<a VARCHAR(5) NOT NULL>", "ROW<b VARCHAR(5) NOT NULL>", "ROW<a VARCHAR(5)>", "ROW<a VARCHAR(9)>",
            "ROW<a VARCHAR(5), b INT>", "ROW<a ROW<x INT>>", "ROW<a ROW<y INT>>", "ROW<a ROW<x INT 'remark'>>",
            "ROW<a MAP<INT, ARRAY<VARCHAR(5)>>>", "ROW<a MAP<INT, ARRAY<STRING>>>", "ROW<a MULTISET<VARCHAR(5)>>",
            "ROW<a MULTISET<STRING>>", "DECIMAL(10, 2)", "DECIMAL(11, 2)", "TIMESTAMP(3)", "TIMESTAMP_LTZ(3)");

    public static void main(String[] args) throws Exception {
        for (var sample : Samples.byName().entrySet()) print("java " + sample.getKey(), new JavaSerializer<>(), (Object) sample.getValue());
        printRows();
        printOthers();
        for (String text : COMPARED) {
            var verdicts = new ArrayList<String>();
            for (String old : COMPARED) {
                var result = internal(type(text)).snapshotConfiguration().resolveSchemaCompatibility(internal(type(old)).snapshotConfiguration());
                if (result.isCompatibleAsIs()) verdicts.add(old);
                else if (!result.isIncompatible()) throw new IllegalStateException(result.toString());
            }
            var line = describe(text, internal(type(text)));
            line.put("restores", verdicts);
            System.out.println(JSON.writeValueAsString(line));
        }
    }

    private static void printRows() throws Exception {
        var time = LocalDateTime.of(1969, 12, 31, 23, 59, 59, 123_456_789);
        var millis = time.withNano(123_000_000);
        sql("numbers", type("ROW<a BOOLEAN, b TINYINT, c SMALLINT, d INT, e BIGINT, f FLOAT, g DOUBLE, h DECIMAL(18, 2), i DECIMAL(38, 4)>"),
                Row.ofKind(RowKind.UPDATE_BEFORE, true, (byte) -1, (short) -2, -3, Long.MIN_VALUE, 0.1f, Double.NaN,
                        new BigDecimal("-12.50"), new BigDecimal("-12345678901234567890.5")));
        sql("strings", type("ROW<a CHAR(2), b STRING, c STRING, d STRING, e BINARY(2), f BYTES, g STRING>"),
                Row.of("NL", "", "7 bytes", "\ufeff山田 🛒", new byte[] {1, -1}, new byte[8], null));
        sql("times", type("ROW<a DATE, b TIME(3), c TIMESTAMP(3), d TIMESTAMP(9), e TIMESTAMP_LTZ(3), f TIMESTAMP_LTZ(9),"
                        + " g INTERVAL YEAR TO MONTH, h INTERVAL DAY TO SECOND(3)>"),
                Row.of(time.toLocalDate(), millis.toLocalTime(), millis, time, millis.toInstant(ZoneOffset.UTC),
                        time.toInstant(ZoneOffset.UTC), Period.ofMonths(14), Duration.ofSeconds(90)));
        sql("nested", type("ROW<a ROW<city STRING, `zip code` INT NOT NULL>, b ARRAY<SMALLINT>, c ARRAY<ARRAY<STRING>>,"
                        + " d MAP<STRING, DECIMAL(20, 1)>, e MULTISET<BOOLEAN>, f ARRAY<TIMESTAMP(9)>>"),
                Row.of(Row.of("Amsterdam", 1011), new Short[] {1, null, 3}, new String[][] {{"a", "a longer one"}, null, {}},
                        Map.of("k", new BigDecimal("1.5")), Map.of(true, 2), new LocalDateTime[] {null, time}));
        sql("raw and structured", DataTypes.ROW(
                        DataTypes.RAW(Long.class, LongSerializer.INSTANCE),
                        DataTypes.ARRAY(DataTypes.RAW(Long.class, LongSerializer.INSTANCE)),
                        DataTypes.STRUCTURED("com.acme.Point", DataTypes.FIELD("x", DataTypes.INT())).bridgedTo(Row.class)),
                Row.of(7L, new Long[] {8L}, Row.of(9)));
        var kryo = DataTypes.RAW(UUID.class, new KryoSerializer<>(UUID.class, new SerializerConfigImpl()));
        sql("kryo in an array", DataTypes.ROW(DataTypes.ARRAY(kryo)), Row.of((Object) new UUID[0]));
        var wide = new Row(57);
        wide.setField(56, 1);
        var anInt = DataTypes.INT();
        sql("57 columns", DataTypes.ROW(Collections.nCopies(57, anInt).toArray(DataType[]::new)), wide);
        sql("no columns", type("ROW<>"), Row.of());
        sql("array", type("ARRAY<BOOLEAN>"), (Object) Collections.nCopies(33, true).toArray(Boolean[]::new));
        sql("map", type("MAP<INT, STRING>"), Map.of(1, "one"));
        sql("string", type("STRING"), "é");
        sql("short decimal", type("DECIMAL(5, 2)"), new BigDecimal("-0.05"));
        sql("long decimal", type("DECIMAL(19, 0)"), new BigDecimal("9999999999999999999"));
        sql("timestamp", type("TIMESTAMP(9)"), time);
        print("external date", ExternalSerializer.of(type("DATE")), time.toLocalDate());
        print("external instant", ExternalSerializer.of(type("TIMESTAMP_LTZ(3)")), Instant.ofEpochMilli(1500));
        print("external row", ExternalSerializer.of(type("ROW<name VARCHAR(5)>")), Row.of("Ada"));

        var of = Variant.newBuilder();
        var variant = of.object()
                .add("z", of.array().add(of.of((byte) -1)).add(of.of((short) 300)).add(of.of(70000)).add(of.of(1L << 60)).add(of.ofNull()).build())
                .add("decimals", of.array().add(of.of(new BigDecimal("-1.5"))).add(of.of(new BigDecimal("12345678901234567890.5"))).build())
                .add("times", of.array().add(of.of(time.toLocalDate())).add(of.of(millis)).add(of.of(Instant.ofEpochMilli(1500))).build())
                .add("a", of.object().add("f", of.of(0.1f)).add("d", of.of(0.25)).add("b", of.of(true)).add("bytes", of.of(new byte[] {1})).build())
                .add("short", of.of("é")).add("long", of.of("x".repeat(64))).build();
        print("variant", VariantSerializer.INSTANCE, variant);
        sql("variant column", DataTypes.ROW(DataTypes.VARIANT()), Row.of(of.object().add("n", of.of("v")).build()));
    }

    private static void printOthers() throws Exception {
        var key = new RowDataSerializer(type("INT").getLogicalType());
        var binary = key.toBinaryRow(GenericRowData.of(5)).copy();
        print("binary row", new BinaryRowDataSerializer(1), binary);
        print("window key", new WindowKeySerializer(key), new WindowKey(1000, binary));
        print("count window", new CountWindow.Serializer(), new CountWindow(3));
        print("linked list", new LinkedListSerializer<>(IntSerializer.INSTANCE),
                new LinkedList<>(Arrays.asList(1, null, 3, 4, 5, 6, 7, 8, null)));
        print("null-aware map", new NullAwareMapSerializer<>(IntSerializer.INSTANCE, IntSerializer.INSTANCE), Collections.singletonMap(null, 1));
        print("stream elements", new StreamElementSerializer<>(StringSerializer.INSTANCE), new StreamRecord<>("a", 1), new StreamRecord<>("b"),
                new Watermark(2), new LatencyMarker(3, new OperatorID(4, 5), 6), WatermarkStatus.IDLE, new RecordAttributes(true));
    }

    private static DataType type(String text) {
        return TypeConversions.fromLogicalToDataType(LogicalTypeParser.parse(text, Main.class.getClassLoader()));
    }

    private static TypeSerializer<Object> internal(DataType type) {
        return InternalSerializers.create(type.getLogicalType());
    }

    private static void sql(String name, DataType type, Object external) throws Exception {
        var converter = DataStructureConverters.getConverter(type);
        converter.open(Main.class.getClassLoader());
        print(name, internal(type), converter.toInternal(external));
    }

    private static Map<String, Object> describe(String name, TypeSerializer<?> serializer) throws Exception {
        var out = new DataOutputSerializer(256);
        TypeSerializerSnapshotSerializationUtil.writeSerializerSnapshot(out, serializer.snapshotConfiguration());
        var line = new LinkedHashMap<String, Object>();
        line.put("name", name);
        line.put("length", serializer.getLength());
        line.put("snapshot", out.getCopyOfBuffer());
        return line;
    }

    private static void print(String name, TypeSerializer serializer, Object... values) throws Exception {
        var out = new DataOutputSerializer(256);
        for (Object value : values) serializer.serialize(value, out);
        var line = describe(name, serializer);
        line.put("values", out.getCopyOfBuffer());
        System.out.println(JSON.writeValueAsString(line));
    }
}
