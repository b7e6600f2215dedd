package added;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.LinkedHashMap;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshotSerializationUtil;
import org.apache.flink.api.common.typeutils.base.BitmapSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.runtime.operators.sink.SortedLongSerializer;
import org.apache.flink.table.runtime.typeutils.InternalSerializers;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.types.bitmap.Bitmap;

/** Prints a line of JSON for each serializer that Flink 2.3 adds: its snapshot, and values that it wrote. */
@SuppressWarnings({"unchecked", "rawtypes"})
public final class Main {
    public static void main(String[] args) throws Exception {
        print("sorted long", SortedLongSerializer.INSTANCE, Long.MIN_VALUE, -1L, 0L, Long.MAX_VALUE);
        Bitmap few = Bitmap.fromArray(new int[] {-1, 0, 70_000});
        print("bitmap", BitmapSerializer.INSTANCE, Bitmap.empty(), few, stepping(5, 3, 1), stepping(5, 4, 1),
                stepping(65_000, 1000, 1), stepping(0, 300_000, 1), stepping(1, 4097, 2));
        print("huge bitmap", BitmapSerializer.INSTANCE, stepping(0, 2_000_000, 1));
        var row = LogicalTypeParser.parse("ROW<a BITMAP, b BITMAP, c ARRAY<BITMAP>>", Main.class.getClassLoader());
        print("bitmap row", InternalSerializers.create(row),
                GenericRowData.of(few, null, new GenericArrayData(new Object[] {Bitmap.empty(), null})));
    }

    private static Bitmap stepping(int first, int count, int step) {
        Bitmap bitmap = Bitmap.empty();
        for (int i = 0; i < count; i++) bitmap.add(first + i * step);
        return bitmap;
    }

    private static void print(String name, TypeSerializer serializer, Object... values) throws Exception {
        var snapshot = new DataOutputSerializer(256);
        TypeSerializerSnapshotSerializationUtil.writeSerializerSnapshot(snapshot, serializer.snapshotConfiguration());
        var out = new DataOutputSerializer(256);
        for (Object value : values) serializer.serialize(value, out);
        var line = new LinkedHashMap<String, Object>();
        line.put("name", name);
        line.put("length", serializer.getLength());
        line.put("snapshot", snapshot.getCopyOfBuffer());
        line.put("values", out.getCopyOfBuffer());
        System.out.println(new ObjectMapper().writeValueAsString(line));
    }
}
