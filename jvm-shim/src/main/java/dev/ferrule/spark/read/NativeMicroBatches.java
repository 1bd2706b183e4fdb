package dev.ferrule.spark.read;

import dev.ferrule.spark.accounting.DriverMeters;
import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.NativeObject;
import dev.ferrule.spark.bridge.TableHandle;
import dev.ferrule.spark.bridge.Utf8;
import dev.ferrule.spark.compat.Checkpoints;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.connector.read.streaming.ReadMaxRows;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;
import org.apache.spark.sql.types.StructType;

/** A source in one run of a streaming query. Only that query's thread calls it. */
final class NativeMicroBatches implements MicroBatchStream, SupportsTriggerAvailableNow {
  /** Where Spark's proposal saves it too. */
  private static final String INITIAL_OFFSET = "_spark_initial_offset/0";

  private final TableHandle table;
  private final byte[] scan;
  private final StructType readSchema;
  private final String checkpoint;
  private final DriverMeters counters;

  /** Opened on first use, because Spark stops no source if another fails to be made. */
  private NativeObject run;

  private Offset initial;
  private Offset latest;

  NativeMicroBatches(
      TableHandle table,
      byte[] scan,
      StructType readSchema,
      String checkpoint,
      DriverMeters counters) {
    this.counters = counters;
    this.table = table;
    this.scan = scan;
    this.readSchema = readSchema;
    this.checkpoint = checkpoint;
  }

  private NativeObject run() {
    if (run == null) {
      run = new NativeObject(Bridge.get().openMicroBatches(scan, Utf8.encode(checkpoint)));
    }
    return run;
  }

  @Override
  public void prepareForTriggerAvailableNow() {
    run().run(Bridge.get()::endAtAvailable);
  }

  @Override
  public ReadLimit getDefaultReadLimit() {
    long rows = run().call(Bridge.get()::defaultMaxRows);
    return rows > 0 ? ReadLimit.maxRows(rows) : ReadLimit.allAvailable();
  }

  @Override
  public Offset initialOffset() {
    if (initial == null) {
      try {
        Path file = new Path(checkpoint, INITIAL_OFFSET);
        byte[] saved = Checkpoints.read(file);
        byte[][] answer = run().call(handle -> Bridge.get().initialOffset(handle, saved));
        if (answer[1].length > 0) {
          Checkpoints.create(file, answer[1]);
        }
        initial = deserializeOffset(Utf8.decode(answer[0]));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return initial;
  }

  @Override
  public Offset latestOffset(Offset start, ReadLimit limit) {
    long maxRows = limit instanceof ReadMaxRows rows ? rows.maxRows() : 0;
    byte[][] answer = run().call(handle -> Bridge.get().latestOffset(handle, json(start), maxRows));
    latest = deserializeOffset(Utf8.decode(answer[1]));
    return deserializeOffset(Utf8.decode(answer[0]));
  }

  @Override
  public Offset latestOffset() {
    throw new UnsupportedOperationException("Spark passes this source a start and a limit");
  }

  @Override
  public Offset reportLatestOffset() {
    return latest;
  }

  @Override
  public InputPartition[] planInputPartitions(Offset start, Offset end) {
    byte[][] plan =
        counters.whilePlanning(
            () ->
                run().call(handle -> Bridge.get().planMicroBatch(handle, json(start), json(end))));
    // Spark does not say which micro-batch a factory is for, so the state goes with the partitions.
    return NativePartition.listFrom(plan, 0, null, plan[1]);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new NativeReaderFactory(
        table, run().call(Bridge.get()::describeMicroBatches), null, readSchema);
  }

  @Override
  public void commit(Offset end) {
    run().run(handle -> Bridge.get().commitOffset(handle, json(end)));
  }

  @Override
  public Offset deserializeOffset(String json) {
    return new Offset() {
      @Override
      public String json() {
        return json;
      }
    };
  }

  private static byte[] json(Offset offset) {
    return Utf8.encode(offset.json());
  }

  @Override
  public void stop() {
    if (run != null) {
      run.close();
    }
  }

  @Override
  public String toString() {
    return table.name();
  }
}
