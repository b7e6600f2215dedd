package judge;

/** In type text, a Row whose fields have the types of a tuple's: {@code RowOf<Tuple2<Integer, String>>}. */
public interface RowOf<T> {}
