package dev.ferrule.bench;

import java.io.IOException;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.datasource.NativeBridge;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Spark's proposal: a native stream imported with {@code arrow-c-data} into {@link
 * ArrowColumnVector}. It leaves out the proposal's lookup and its checks of each batch.
 */
public final class ProposalSource extends PeerSource {
  private static final BufferAllocator ALLOCATOR = ArrowUtils.rootAllocator();

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    long source = create(options.get("path"));
    try (ArrowSchema schema = ArrowSchema.allocateNew(ALLOCATOR)) {
      NativeBridge.schema(source, schema.memoryAddress());
      return ArrowUtils.fromArrowSchema(Data.importSchema(ALLOCATOR, schema, null));
    } finally {
      NativeBridge.closeDataSource(source);
    }
  }

  @Override
  Partition plan(String path) {
    long source = create(path);
    // This library does not look at the schema.
    long reader = NativeBridge.createReader(source, 0);
    NativeBridge.closeDataSource(source);
    byte[] partition = NativeBridge.partitions(reader)[0];
    NativeBridge.closeReader(reader);
    return () -> new Reader(partition);
  }

  static long create(String path) {
    return NativeBridge.createDataSource("bench_jni", new String[] {"path"}, new String[] {path});
  }

  static ColumnarBatch wrap(VectorSchemaRoot root) {
    return new ColumnarBatch(
        root.getFieldVectors().stream().map(Borrowed::new).toArray(ColumnVector[]::new),
        root.getRowCount());
  }

  /** Spark closes vectors between batches, but these are the reader's, which loads them again. */
  private static final class Borrowed extends ArrowColumnVector {
    Borrowed(ValueVector vector) {
      super(vector);
    }

    @Override
    public void closeIfFreeable() {}
  }

  private static final class Reader implements PartitionReader<ColumnarBatch> {
    private final ArrowReader batches;
    private ColumnarBatch current;

    Reader(byte[] partition) {
      try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(ALLOCATOR)) {
        NativeBridge.read(new byte[0], partition, stream.memoryAddress());
        batches = Data.importArrayStream(ALLOCATOR, stream);
      }
    }

    @Override
    public boolean next() throws IOException {
      if (!batches.loadNextBatch()) {
        return false;
      }
      if (current == null) {
        current = wrap(batches.getVectorSchemaRoot());
      }
      current.setNumRows(batches.getVectorSchemaRoot().getRowCount());
      return true;
    }

    @Override
    public ColumnarBatch get() {
      return current;
    }

    @Override
    public void close() throws IOException {
      batches.close();
    }
  }
}
