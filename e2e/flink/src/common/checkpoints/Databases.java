package checkpoints;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import org.rocksdb.*;

/**
 * Has the RocksDB that Flink ships write databases in the formats that an options factory can choose, with the
 * operations that a job cannot ask for. args: FOLDER KEYS, then VERSION-COMPRESSION-CHECKSUM-INDEX for each database.
 * Beside each one's files, expected.txt holds what RocksDB's own iterator gives, in hex.
 */
public final class Databases {
    private static final int KEY_GROUPS = 8;

    private final Random random = new Random(6);
    private final int keys;

    private Databases(int keys) {
        this.keys = keys;
    }

    public static void main(String[] args) throws Exception {
        RocksDB.loadLibrary();
        for (String format : List.of(args).subList(2, args.length)) {
            new Databases(Integer.parseInt(args[1])).write(format.split("-"), Path.of(args[0], format));
        }
    }

    private static Options options(String[] format) {
        int version = Integer.parseInt(format[0]);
        var table = new BlockBasedTableConfig()
                .setFormatVersion(version)
                .setChecksumType(ChecksumType.valueOf(format[2]))
                .setIndexType(IndexType.valueOf(format[3]))
                .setBlockSize(128)
                .setMetadataBlockSize(64)
                .setBlockRestartInterval(3)
                .setIndexBlockRestartInterval(4);
        if (version % 2 == 0) table.setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash);
        var options = new Options()
                .setCreateIfMissing(true)
                .setCompressionType(CompressionType.valueOf(format[1] + "_COMPRESSION"))
                .setTableFormatConfig(table)
                .setTargetFileSizeBase(2048)
                .setDisableAutoCompactions(true)
                .useFixedLengthPrefixExtractor(1);
        options.setMergeOperatorName("stringappendtest");
        return options;
    }

    private void write(String[] format, Path target) throws Exception {
        Path work = Files.createTempDirectory("rocksdb");
        try (var options = options(format); var db = RocksDB.open(options, work.resolve("db").toString())) {
            for (int round = 0; round < 6; round++) {
                change(db, round);
                db.flush(new FlushOptions());
                // What a snapshot still sees is kept by compaction: dead versions and tombstones reach the deep levels.
                if (round == 1) db.getSnapshot();
                if (round == 0 || round == 2) db.compactRange();
                if (round == 3 || round == 4) ingest(db, options, work.resolve("ingested" + round), round == 3);
            }
            Files.createDirectories(target.getParent());
            Checkpoint.create(db).createCheckpoint(target.toString());
            List<String> lines = new ArrayList<>();
            try (var entries = db.newIterator(new ReadOptions().setTotalOrderSeek(true))) {
                for (entries.seekToFirst(); entries.isValid(); entries.next()) {
                    lines.add(HexFormat.of().formatHex(entries.key()) + " " + HexFormat.of().formatHex(entries.value()));
                }
                entries.status();
            }
            Files.write(target.resolve("expected.txt"), lines);
        }
    }

    private void change(RocksDB db, int round) throws RocksDBException {
        for (int i = 0; i < keys; i++) {
            int number = random.nextInt(keys);
            switch (random.nextInt(6)) {
                case 0, 1 -> db.put(key(number), value());
                case 2 -> db.delete(key(number));
                default -> db.merge(key(number), value());
            }
            if (i == keys / 2 && round > 0) db.deleteRange(key(number), key(number + keys / 8 + 1));
        }
        // A single delete is defined only for a key that was put once.
        db.put(key(2 * keys + round), value());
        if (round % 2 == 1) db.singleDelete(key(2 * keys + round - 1));
    }

    @SuppressWarnings("deprecation")
    private void ingest(RocksDB db, Options options, Path file, boolean writeSequence) throws RocksDBException {
        var numbers = new TreeSet<Integer>();
        while (numbers.size() < keys / 10) numbers.add(random.nextInt(keys));
        try (var writer = new SstFileWriter(new EnvOptions(), options)) {
            writer.open(file.toString());
            for (int number : numbers) {
                if (number % 3 == 0) writer.merge(key(number), value());
                else writer.put(key(number), value());
            }
            writer.finish();
        }
        db.ingestExternalFile(List.of(file.toString()), new IngestExternalFileOptions().setWriteGlobalSeqno(writeSequence));
    }

    /** Keys sort as their numbers do, and start with a key group. */
    private byte[] key(int number) {
        return "%c%06d".formatted(Math.min(KEY_GROUPS - 1, number * KEY_GROUPS / keys), number).getBytes();
    }

    private byte[] value() {
        return ("v" + random.nextInt(100)).repeat(random.nextInt(8)).getBytes();
    }
}
