package dev.ferrule.spark.write;

import dev.ferrule.spark.accounting.TaskMeters;
import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.NativeObject;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.types.StructType;

/** What the driver sends to every task of a write. */
final class NativeWriterFactory implements DataWriterFactory, StreamingDataWriterFactory {
  private static final long serialVersionUID = 1L;

  private final byte[] write;
  private final byte[] state;
  private final StructType schema;

  NativeWriterFactory(byte[] write, byte[] state, StructType schema) {
    this.write = write;
    this.state = state;
    this.schema = schema;
  }

  @Override
  public DataWriter<InternalRow> createWriter(int partition, long taskId) {
    return createWriter(partition, taskId, NativeWrite.BATCH_EPOCH);
  }

  @Override
  public DataWriter<InternalRow> createWriter(int partition, long taskId, long epoch) {
    TaskMeters meters = TaskMeters.ofWrite(this, write);
    TaskContext task = TaskContext.get();
    long handle =
        meters.call(it -> Bridge.get().openDataWriter(write, state, epoch, partition, task, it));
    return new NativeDataWriter(new NativeObject(handle), schema, meters);
  }
}
