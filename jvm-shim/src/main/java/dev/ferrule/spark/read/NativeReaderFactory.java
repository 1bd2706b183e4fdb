package dev.ferrule.spark.read;

import dev.ferrule.spark.SupportsArrowStreamRead;
import dev.ferrule.spark.accounting.TaskMeters;
import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.NativeHandle;
import dev.ferrule.spark.bridge.TableHandle;
import dev.ferrule.spark.compat.ArrowVectors;
import dev.ferrule.spark.compat.Callers;
import dev.ferrule.spark.compat.QuerySettings;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;

/** What the driver sends to every task of a scan. */
final class NativeReaderFactory implements SupportsArrowStreamRead {
  private static final long serialVersionUID = 1L;

  /** Keeps the package available to executors while an RDD outlives its DataFrame. */
  @SuppressWarnings("unused")
  private final transient TableHandle table;

  private final byte[] read;
  private final byte[] state;
  private final StructType schema;
  private final boolean givesArrow = ArrowVectors.wanted() == ArrowVectors.ALWAYS;
  private final String zone = QuerySettings.timeZone();

  NativeReaderFactory(TableHandle table, byte[] read, byte[] state, StructType schema) {
    this.table = table;
    this.read = read;
    this.state = state;
    this.schema = schema;
  }

  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return true;
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    throw new UnsupportedOperationException("Native data sources are read as columns");
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition input) {
    NativePartition partition = (NativePartition) input;
    // That operator keeps Arrow vectors without retaining them. Only ArrowUdfRows can lend it any.
    return givesArrow && !Callers.isFeedingArrowUdf()
        ? new ArrowReader(new ArrowLoans(schema, zone), open(partition))
        : open(partition);
  }

  @Override
  public AutoCloseable openArrowStream(InputPartition input, long streamAddress) {
    NativePartition partition = (NativePartition) input;
    TaskContext task = TaskContext.get();
    if (task == null) {
      throw new IllegalStateException("Call openArrowStream on the thread of a running task");
    }
    long handOff =
        TaskMeters.ofScan(this, read)
            .call(
                meters ->
                    Bridge.get()
                        .handOffStream(
                            partition.read(read),
                            partition.state(state),
                            partition.bytes,
                            partition.index,
                            task,
                            meters,
                            streamAddress));
    NativeHandle handle = new NativeHandle(task, handOff);
    task.addTaskCompletionListener((TaskCompletionListener) ended -> handle.close());
    return handle;
  }

  private NativeReader open(NativePartition partition) {
    NativeBatch batch = new NativeBatch(schema);
    TaskMeters meters = TaskMeters.ofScan(this, read);
    long stream =
        meters.call(
            handle ->
                Bridge.get()
                    .openStream(
                        partition.read(read),
                        partition.state(state),
                        partition.bytes,
                        partition.index,
                        TaskContext.get(),
                        handle));
    return new NativeReader(stream, batch, meters);
  }
}
