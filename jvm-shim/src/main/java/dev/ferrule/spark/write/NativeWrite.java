package dev.ferrule.spark.write;

import dev.ferrule.spark.accounting.DriverMeters;
import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.NativeObject;
import dev.ferrule.spark.bridge.TableHandle;
import dev.ferrule.spark.compat.Caches;
import java.util.Arrays;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;

/**
 * A batch write or one micro-batch, on the driver. The library hears of it when its tasks start.
 */
public final class NativeWrite implements Write {
  static final long BATCH_EPOCH = -1;

  /** Finds the source, for a batch or a stream. Called while the writing session is active. */
  public interface Target {
    TableHandle find(boolean isStreaming);
  }

  private final String name;
  private final Target target;
  private final LogicalWriteInfo info;
  private final boolean overwrite;
  private boolean isStream;

  public NativeWrite(String name, Target target, LogicalWriteInfo info, boolean overwrite) {
    this.name = name;
    this.target = target;
    this.info = info;
    this.overwrite = overwrite;
  }

  /** Whether a native write has made this, which is all that a stream's plan keeps of it. */
  public static boolean isJob(StreamingWrite write) {
    return write instanceof Job;
  }

  @Override
  public BatchWrite toBatch() {
    return new Job(target.find(false));
  }

  @Override
  public StreamingWrite toStreaming() {
    isStream = true;
    return new Job(target.find(true));
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    if (isStream) {
      return DriverMeters.supported(target.find(true), true);
    }
    try (TableHandle table = target.find(false)) {
      return DriverMeters.supported(table, true);
    }
  }

  @Override
  public String description() {
    return "NativeWrite " + name;
  }

  @Override
  public String toString() {
    return description();
  }

  private final class Job implements BatchWrite, StreamingWrite {
    private final TableHandle table;

    /** Open from the start of the tasks until the commit or the abort. */
    private NativeObject writer;

    Job(TableHandle table) {
      this.table = table;
    }

    @Override
    public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo tasks) {
      return start(false);
    }

    @Override
    public StreamingDataWriterFactory createStreamingWriterFactory(PhysicalWriteInfo tasks) {
      return start(true);
    }

    private NativeWriterFactory start(boolean isStreaming) {
      writer = table.startWrite(info, overwrite, isStreaming);
      byte[][] parts = writer.call(Bridge.get()::describeWrite);
      return new NativeWriterFactory(parts[0], parts[1], info.schema());
    }

    /** Both interfaces have this default, so Java wants it said. */
    @Override
    public boolean useCommitCoordinator() {
      return true;
    }

    @Override
    public void commit(WriterCommitMessage[] messages) {
      commit(BATCH_EPOCH, messages);
      Caches.refreshReadersOf(table.identity());
    }

    @Override
    public void abort(WriterCommitMessage[] messages) {
      abort(BATCH_EPOCH, messages);
    }

    @Override
    public void commit(long epoch, WriterCommitMessage[] messages) {
      writer.run(handle -> Bridge.get().commitWrite(handle, epoch, bytes(messages)));
      writer.close();
      writer = null;
    }

    @Override
    public void abort(long epoch, WriterCommitMessage[] messages) {
      try (NativeObject open = writer) {
        writer = null;
        if (open != null) {
          open.run(handle -> Bridge.get().abortWrite(handle, epoch, bytes(messages)));
        }
      }
    }

    @Override
    public String toString() {
      return description();
    }
  }

  private static byte[][] bytes(WriterCommitMessage[] messages) {
    return Arrays.stream(messages)
        .map(message -> message == null ? null : ((NativeDataWriter.Message) message).bytes)
        .toArray(byte[][]::new);
  }
}
