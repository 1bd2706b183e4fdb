package dev.ferrule.spark.read;

import dev.ferrule.spark.accounting.TaskMeters;
import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.TableHandle;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** What the driver sends to every task of a scan. */
final class NativeReaderFactory implements PartitionReaderFactory {
  private static final long serialVersionUID = 1L;

  /** Keeps the package available to executors while an RDD outlives its DataFrame. */
  @SuppressWarnings("unused")
  private final transient TableHandle table;

  private final byte[] read;
  private final byte[] state;
  private final StructType schema;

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
