package dev.ferrule.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** A JVM source at its best: its {@link OnHeapColumnVector}s are filled before any query runs. */
public final class OnHeapSource extends PeerSource {
  private record Loaded(String file, StructType schema, List<ColumnarBatch> batches) {}

  private static Loaded latest;

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    return load(options.get("path")).schema();
  }

  @Override
  Partition plan(String path) {
    int passes = Integer.parseInt(path.substring(path.lastIndexOf('#') + 1));
    return () -> new Reader(Collections.nCopies(passes, load(path).batches()));
  }

  private static synchronized Loaded load(String path) {
    String file = path.substring(0, path.lastIndexOf('#'));
    if (latest == null || !latest.file().equals(file)) {
      latest = null;
      latest = read(file);
      // So that no timed run pays for moving the new vectors.
      System.gc();
    }
    return latest;
  }

  private static Loaded read(String file) {
    try (ArrowFileReader reader =
        new ArrowFileReader(FileChannel.open(Path.of(file)), ArrowUtils.rootAllocator())) {
      VectorSchemaRoot root = reader.getVectorSchemaRoot();
      StructType schema = ArrowUtils.fromArrowSchema(root.getSchema());
      RowToColumnConverter converter = new RowToColumnConverter(schema);
      List<ColumnarBatch> batches = new ArrayList<>();
      while (reader.loadNextBatch()) {
        OnHeapColumnVector[] columns =
            OnHeapColumnVector.allocateColumns(root.getRowCount(), schema);
        ProposalSource.wrap(root)
            .rowIterator()
            .forEachRemaining(row -> converter.convert(row, columns));
        batches.add(new ColumnarBatch(columns, root.getRowCount()));
      }
      return new Loaded(file, schema, batches);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class Reader implements PartitionReader<ColumnarBatch> {
    private final Iterator<ColumnarBatch> batches;
    private ColumnarBatch current;

    Reader(List<List<ColumnarBatch>> passes) {
      batches = passes.stream().flatMap(List::stream).iterator();
    }

    @Override
    public boolean next() {
      current = batches.hasNext() ? batches.next() : null;
      return current != null;
    }

    @Override
    public ColumnarBatch get() {
      return current;
    }

    @Override
    public void close() {}
  }
}
