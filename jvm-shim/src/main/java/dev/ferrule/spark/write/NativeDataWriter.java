package dev.ferrule.spark.write;

import dev.ferrule.spark.accounting.TaskMeters;
import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.NativeObject;
import dev.ferrule.spark.compat.UnsafeRows;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;

/** Copies one task's rows into a page, and hands each full page to Rust. */
final class NativeDataWriter implements DataWriter<InternalRow> {
  private static final int PAGE_BYTES = 64 << 10;
  private static final int PAGE_ROWS = 2048;

  private final NativeObject writer;
  private final TaskMeters meters;
  private final UnsafeRows format;
  private final int[] ends = new int[PAGE_ROWS];
  private byte[] page = new byte[PAGE_BYTES];
  private int rows;
  private int used;

  NativeDataWriter(NativeObject writer, StructType schema, TaskMeters meters) {
    this.meters = meters;
    this.writer = writer;
    this.format = new UnsafeRows(schema);
  }

  @Override
  public void write(InternalRow any) {
    InternalRow row = format.convert(any);
    int size = UnsafeRows.size(row);
    if (size > page.length - used || rows == PAGE_ROWS) {
      sendPage();
      if (size > page.length) {
        page = new byte[size];
      }
    }
    UnsafeRows.copy(row, page, used);
    used += size;
    ends[rows++] = used;
  }

  /**
   * Spark 4 calls this. The last batch goes out here, because a task that fails after it was given
   * the right to commit may not be retried.
   */
  public void writeAll(Iterator<InternalRow> input) {
    while (input.hasNext()) {
      write(input.next());
    }
    sendPage();
    writer.run(Bridge.get()::flushDataWriter);
  }

  private void sendPage() {
    if (rows > 0) {
      writer.run(handle -> Bridge.get().writeRows(handle, page, ends, rows));
      rows = 0;
      used = 0;
    }
  }

  @Override
  public WriterCommitMessage commit() {
    sendPage();
    return new Message(writer.call(Bridge.get()::commitDataWriter));
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return meters.report(false);
  }

  @Override
  public void abort() {
    writer.run(Bridge.get()::abortDataWriter);
  }

  @Override
  public void close() {
    writer.close();
  }

  /** Not a record, because Kryo fails on those. */
  static final class Message implements WriterCommitMessage {
    private static final long serialVersionUID = 1L;

    final byte[] bytes;

    Message(byte[] bytes) {
      this.bytes = bytes;
    }
  }
}
