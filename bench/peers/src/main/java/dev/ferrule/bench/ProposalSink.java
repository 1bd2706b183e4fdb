package dev.ferrule.bench;

import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.datasource.NativeBridge;
import org.apache.spark.sql.execution.arrow.ArrowWriter;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Spark's proposal: rows go through {@link ArrowWriter}, whose size is checked after each, and
 * batches are exported with {@code arrow-c-data}.
 */
public final class ProposalSink implements TableProvider {
  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    throw new UnsupportedOperationException("A sink takes the schema of its rows");
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    return new Sink(schema, options.get("path"));
  }

  private record Sink(StructType schema, String path) implements SupportsWrite, Write, BatchWrite {
    @Override
    public String name() {
      return "peer";
    }

    @Override
    @SuppressWarnings("deprecation")
    public StructType schema() {
      return schema;
    }

    @Override
    public Set<TableCapability> capabilities() {
      return Set.of(TableCapability.BATCH_WRITE);
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
      return new WriteBuilder() {
        @Override
        public Write build() {
          return Sink.this;
        }
      };
    }

    @Override
    public BatchWrite toBatch() {
      return this;
    }

    @Override
    public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
      StructType rows = schema;
      return (partition, task) ->
          new Writer(rows, NativeBridge.createDataWriter(new byte[0], partition, task, -1));
    }

    @Override
    public void commit(WriterCommitMessage[] messages) {
      long source = ProposalSource.create(path);
      long writer = NativeBridge.createWriter(source, 0, false);
      NativeBridge.closeDataSource(source);
      NativeBridge.commit(
          writer, -1, Arrays.stream(messages).map(it -> ((Count) it).bytes).toArray(byte[][]::new));
      NativeBridge.closeWriter(writer);
    }

    @Override
    public void abort(WriterCommitMessage[] messages) {}
  }

  private record Count(byte[] bytes) implements WriterCommitMessage {}

  private static final class Writer implements DataWriter<InternalRow> {
    private static final BufferAllocator ALLOCATOR = ArrowUtils.rootAllocator();

    /** The default of {@code maxBytesPerBatch}, which Spark 3.5's API lacks. */
    private static final int MAX_BYTES = 64 << 20;

    private final int maxRows = SQLConf.get().arrowMaxRecordsPerBatch();
    private final long handle;
    private final ArrowWriter batch;
    private int rows;

    Writer(StructType schema, long handle) {
      this.handle = handle;
      batch = ArrowWriter4.create(schema);
    }

    @Override
    public void write(InternalRow row) {
      batch.write(row);
      if (++rows == maxRows || ArrowWriter4.sizeInBytes(batch) >= MAX_BYTES) {
        flush();
      }
    }

    private void flush() {
      batch.finish();
      try (ArrowArray array = ArrowArray.allocateNew(ALLOCATOR);
          ArrowSchema schema = ArrowSchema.allocateNew(ALLOCATOR)) {
        Data.exportVectorSchemaRoot(ALLOCATOR, batch.root(), null, array, schema);
        NativeBridge.write(handle, array.memoryAddress(), schema.memoryAddress());
        schema.release();
      }
      // A library may keep a batch, so its buffers cannot be used again.
      batch.root().clear();
      batch.reset();
      batch.root().allocateNew();
      rows = 0;
    }

    @Override
    public WriterCommitMessage commit() {
      if (rows > 0) {
        flush();
      }
      return new Count(NativeBridge.commitDataWriter(handle));
    }

    @Override
    public void abort() {
      NativeBridge.abortDataWriter(handle);
    }

    @Override
    public void close() {
      batch.root().close();
    }
  }
}
