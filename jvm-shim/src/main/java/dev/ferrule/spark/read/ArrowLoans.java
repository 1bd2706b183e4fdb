package dev.ferrule.spark.read;

import dev.ferrule.spark.compat.SparkArrow;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** The Arrow batches that a consumer has been given and may still read, oldest first. */
final class ArrowLoans implements AutoCloseable {
  private final List<Field> fields;
  private final Queue<ArrowBatch> batches = new ArrayDeque<>();
  private long bytes;
  private Consumer consumer = new Consumer();
  private boolean closed;

  ArrowLoans(StructType schema, String zone) {
    fields = SparkArrow.fields(schema, zone);
  }

  /** Returns a reader's current batch as Arrow vectors. */
  synchronized ColumnarBatch lend(ColumnarBatch source) {
    claim();
    ArrowBatch batch = new ArrowBatch(source, fields);
    batches.add(batch);
    bytes += batch.bytes();
    return batch.columns();
  }

  synchronized long bytes() {
    return bytes;
  }

  /** Does nothing if no batch is lent. */
  synchronized void endOldest() {
    ArrowBatch batch = batches.poll();
    if (batch != null) {
      bytes -= batch.bytes();
      batch.close();
    }
  }

  /** Says that the calling thread reads the batches from now on. */
  synchronized void claim() {
    consumer = new Consumer();
    if (closed) {
      close();
      throw new IllegalStateException("The task has ended, so the rest of its rows were not read");
    }
  }

  /** Batches that another thread may be reading stay until it asks for more or drops them. */
  @Override
  public synchronized void close() {
    closed = true;
    boolean isIdle = consumer.thread == Thread.currentThread() || !consumer.thread.isAlive();
    if (isIdle && !consumer.mayHavePassedOn()) {
      while (!batches.isEmpty()) {
        endOldest();
      }
    }
  }
}
