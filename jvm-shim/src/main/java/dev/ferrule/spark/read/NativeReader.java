package dev.ferrule.spark.read;

import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.NativeHandle;
import java.lang.ref.Reference;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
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

  NativeReader(long stream, NativeBatch batch) {
    this.batch = batch;
    this.stream = new Stream(new NativeHandle(this, stream));
  }

  @Override
  public boolean next() {
    stream.consumer = Thread.currentThread();
    try {
      return batch.advance(stream.handle.value());
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Override
  public ColumnarBatch get() {
    return batch.columns();
  }

  @Override
  public void close() {
    stream.closeWhenUnused();
  }

  /** Apart from the reader, so that a waiting close does not keep the reader reachable. */
  private static final class Stream {
    final NativeHandle handle;

    /** Not the task's thread under a pipe, or under a Python UDF on Spark 3.5. */
    volatile Thread consumer;

    Stream(NativeHandle handle) {
      this.handle = handle;
    }

    synchronized void closeWhenUnused() {
      if (handle.isClosed()) {
        return;
      }
      if (Bridge.get().finishStream(handle.value()) || !consumer.isAlive()) {
        handle.close();
      } else {
        RETRIES.schedule(this::closeWhenUnused, RETRY_MILLIS, TimeUnit.MILLISECONDS);
      }
    }
  }
}
