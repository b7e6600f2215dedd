package harness;

import org.apache.flink.streaming.api.functions.source.SourceFunction;

/** SourceFunction, whose package differs between Flink 1 and 2. */
public abstract class LegacySource<T> implements SourceFunction<T> {
    private static final long serialVersionUID = 1L;
}
