package dev.ferrule.spark.write;

import dev.ferrule.spark.accounting.TaskMeters;
import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.NativeObject;
import dev.ferrule.spark.bridge.Utf8;
import dev.ferrule.spark.compat.BatchRow;
import dev.ferrule.spark.compat.SparkVectors;
import dev.ferrule.spark.compat.UnsafeRows;
import dev.ferrule.spark.read.NativeColumns;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Hands one task's rows to Rust a page at a time, and its batches whole. */
final class NativeDataWriter implements SupportsColumnarWrite {
  private static final int PAGE_BYTES = 64 << 10;
  private static final int PAGE_ROWS = 2048;

  private final NativeObject writer;
  private final TaskMeters meters;
  private final StructType schema;
  private final UnsafeRows format;
  private final SparkVectors vectors;
  private final int[] ends = new int[PAGE_ROWS];
  private byte[] page = new byte[PAGE_BYTES];
  private int rows;
  private int used;

  /** The columns of an engine's last batch, which Rust has accepted. */
  private StructField[] accepted;

  NativeDataWriter(NativeObject writer, StructType schema, TaskMeters meters) {
    this.meters = meters;
    this.writer = writer;
    this.schema = schema;
    this.format = new UnsafeRows(schema);
    this.vectors =
        new SparkVectors(
            (entries, number) ->
                writer.run(handle -> Bridge.get().setDictionary(handle, number, entries)));
  }

  @Override
  public void write(InternalRow row) {
    if (row instanceof BatchRow carrier) {
      unpack(carrier);
    } else {
      append(row);
    }
  }

  /** Returns how many rows that wrote: all of a batch at its first, and none at the others. */
  private int unpack(BatchRow carrier) {
    ColumnarBatch batch = carrier.take();
    if (batch == null) {
      return 0;
    }
    if (!send(batch)) {
      carrier.countFallback();
    }
    return batch.numRows();
  }

  @Override
  public void writeBatch(ColumnarBatch batch) {
    StructField[] columns = new StructField[batch.numCols()];
    Arrays.setAll(
        columns, i -> new StructField("_" + i, batch.column(i).dataType(), true, Metadata.empty()));
    if (!Arrays.equals(columns, accepted)) {
      byte[] actual = Utf8.encode(new StructType(columns).json());
      writer.run(handle -> Bridge.get().checkColumns(handle, Utf8.encode(schema.json()), actual));
      accepted = columns;
    }
    send(batch);
  }

  /** Returns false if the batch went by rows. */
  private boolean send(ColumnarBatch batch) {
    NativeColumns shared = NativeColumns.behind(batch);
    if (shared != null) {
      sendPage();
      writer.run(handle -> Bridge.get().writeShared(handle, shared.stream(), shared.ordinals()));
      Reference.reachabilityFence(batch);
    } else if (vectors.fill(batch)) {
      sendPage();
      int count = batch.numRows();
      writer.run(
          handle -> Bridge.get().writeVectors(handle, vectors.page(), vectors.size(), count));
    } else {
      batch.rowIterator().forEachRemaining(this::append);
      return false;
    }
    return true;
  }

  private void append(InternalRow any) {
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
      InternalRow row = input.next();
      if (row instanceof BatchRow carrier) {
        // Only so that Spark counts them.
        for (int left = unpack(carrier) - 1; left > 0; left--) {
          input.next();
        }
      } else {
        append(row);
      }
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
