package dev.ferrule.spark.read;

import dev.ferrule.spark.bridge.Bridge;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** One set of column vectors, pointed at each batch of a stream in turn. */
final class NativeBatch {
  /** Parents before their children, as in the table. */
  private final List<NativeVector> vectors = new ArrayList<>();

  private final long[] table;
  private final ColumnarBatch columns;

  /** The stream whose current batch this shows. */
  private long stream;

  NativeBatch(StructType schema) {
    NativeVector[] top = NativeVector.childrenOf(schema, this);
    for (NativeVector column : top) {
      column.collect(vectors);
    }
    columns = new ColumnarBatch(Arrays.copyOf(top, top.length, ColumnVector[].class));
    table = new long[vectors.size() * NativeVector.TABLE_WIDTH];
  }

  ColumnarBatch columns() {
    return columns;
  }

  long stream() {
    return stream;
  }

  /** Returns -1 for a vector that is not one of the columns, such as a field of one. */
  int ordinalOf(ColumnVector vector, int likely) {
    for (int i = 0; i < columns.numCols(); i++) {
      int ordinal = (likely + i) % columns.numCols();
      if (columns.column(ordinal) == vector) {
        return ordinal;
      }
    }
    return -1;
  }

  /** Returns false at the end of the stream. */
  boolean advance(long stream) {
    this.stream = stream;
    // The addresses die with this call, also if it throws.
    columns.setNumRows(0);
    int rows = Bridge.get().nextBatch(stream, table);
    if (rows < 0) {
      return false;
    }
    for (int i = 0; i < vectors.size(); i++) {
      vectors.get(i).bind(table, i * NativeVector.TABLE_WIDTH);
    }
    columns.setNumRows(rows);
    return true;
  }
}
