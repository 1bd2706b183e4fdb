package dev.ferrule.spark.write;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * For engines: a task's writer that also takes whole batches. Every writer of a {@link NativeWrite}
 * is one, in a batch write and in a stream.
 */
public interface SupportsColumnarWrite extends DataWriter<InternalRow> {
  /**
   * Writes the batch's rows, after those that came before. Its columns must have the types of the
   * write, in order. The batch stays the caller's, who may reuse or close it on return.
   *
   * <p>Columns of a native scan are passed on by reference, those of Spark's own readers are copied
   * in bulk, and any others are read row by row. The library gets the same values each way.
   */
  void writeBatch(ColumnarBatch batch);
}
