package dev.ferrule.spark.read;

import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Names columns of a stream's current batch to the bridge. The name holds until the reader is asked
 * for more, and while the vectors are reachable.
 *
 * @param stream the handle of the stream
 * @param ordinals the position of each column in the scan's schema
 */
public record NativeColumns(long stream, int[] ordinals) {
  /** Returns null unless {@code batch} is whole columns, at least one, of one native batch. */
  public static NativeColumns behind(ColumnarBatch batch) {
    if (batch.numCols() == 0
        || !(batch.column(0) instanceof NativeVector first)
        || batch.numRows() != first.owner.columns().numRows()) {
      return null;
    }
    int[] ordinals = new int[batch.numCols()];
    for (int i = 0; i < ordinals.length; i++) {
      ordinals[i] = first.owner.ordinalOf(batch.column(i), i);
      if (ordinals[i] < 0) {
        return null;
      }
    }
    return new NativeColumns(first.owner.stream(), ordinals);
  }
}
