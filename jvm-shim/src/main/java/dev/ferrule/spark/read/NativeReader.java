package dev.ferrule.spark.read;

import dev.ferrule.spark.accounting.TaskMeters;
import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.NativeHandle;
import java.lang.ref.Reference;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Reads one partition. A batch is valid until the next is asked for. */
final class NativeReader implements PartitionReader<ColumnarBatch> {
  private static final long RETRY_MILLIS = 20;

  /** Has a thread only while a close is waiting. */
  private static final ScheduledThreadPoolExecutor RETRIES =
      new ScheduledThreadPoolExecutor(
          0,
          work -> {
            Thread thread = new Thread(null, work, "ferrule-reader-closer", 0, false);
            thread.setDaemon(true);
            return thread;
          });

  private final NativeBatch batch;
  private final Stream stream;
  private final TaskMeters meters;
  private boolean ended;

  NativeReader(long stream, NativeBatch batch, TaskMeters meters) {
    this.meters = meters;
    this.batch = batch;
    // Spark drops a closed reader, also while a thread still has its vectors.
    this.stream = new Stream(new NativeHandle(batch, stream));
  }

  @Override
  public boolean next() {
    if (stream.consumer.thread != Thread.currentThread()) {
      stream.consumer = new Consumer();
    }
    try {
      ended = !batch.advance(stream.handle.value());
      return !ended;
    } finally {
      Reference.reachabilityFence(batch);
    }
  }

  @Override
  public ColumnarBatch get() {
    return batch.columns();
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return meters.report(ended);
  }

  @Override
  public void close() {
    stream.closeWhenUnused();
  }

  /** Apart from the reader, so that a waiting close does not keep the batch reachable. */
  private static final class Stream {
    final NativeHandle handle;
    volatile Consumer consumer = new Consumer();

    Stream(NativeHandle handle) {
      this.handle = handle;
    }

    synchronized void closeWhenUnused() {
      if (handle.isClosed()) {
        return;
      }
      Consumer last = consumer;
      // In this order: a thread that has ended creates no more.
      boolean ended = !last.thread.isAlive();
      boolean passedOn = last.mayHavePassedOn();
      if (Bridge.get().finishStream(handle.value(), passedOn) || (ended && !passedOn)) {
        handle.close();
      } else if (!passedOn) {
        RETRIES.schedule(this::closeWhenUnused, RETRY_MILLIS, TimeUnit.MILLISECONDS);
      }
      // Else an unknown thread may have the batch, until it asks for more or drops the vectors.
    }
  }
}
