package dev.ferrule.spark.accounting;

import dev.ferrule.spark.compat.SqlMetrics;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** The totals of one scan or write in one task. They outlive its readers and its writer. */
public final class TaskMeters {
  private static final long REPORT_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final CustomTaskMetric[] NO_NEWS = {};

  private final TaskContext task;
  private final Meters meters;
  private final boolean isWrite;
  private long reported = System.nanoTime();
  private boolean closed;

  TaskMeters(TaskContext task, long handle, boolean isWrite) {
    this.task = task;
    this.meters = new Meters(handle, isWrite);
    this.isWrite = isWrite;
  }

  /** For the running task. A scan has one factory, however many partitions the task reads. */
  public static TaskMeters ofScan(Object factory, byte[] read) {
    return TaskAccount.current().meters(factory, read, false);
  }

  public static TaskMeters ofWrite(Object factory, byte[] write) {
    return TaskAccount.current().meters(factory, write, true);
  }

  /** Lends the handle to a method of the bridge. */
  public <T> T call(LongFunction<T> method) {
    return meters.call(method);
  }

  /**
   * Spark asks for each batch or each 100 rows, and is slow to take the answer in. So it gets one
   * only now and then, and when it may not ask again.
   */
  public CustomTaskMetric[] report(boolean isLast) {
    long now = System.nanoTime();
    if (!isLast && now - reported < REPORT_NANOS && (isWrite || !task.isCompleted())) {
      return NO_NEWS;
    }
    reported = now;
    refresh();
    return meters.values;
  }

  private synchronized void refresh() {
    if (!closed) {
      meters.refresh();
    }
  }

  /** At the end of the task. */
  synchronized void close() {
    refresh();
    closed = true;
    meters.close();
    if (isWrite) {
      // Spark last asks a writer before its commit, which is when many libraries do their work.
      SqlMetrics.set(task, NativeMetric.OfWrite.class, meters.byDescription());
    }
  }
}
