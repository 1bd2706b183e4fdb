package dev.ferrule.spark.read;

import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.NativeHandle;
import dev.ferrule.spark.compat.SparkArrow;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * New vectors of Spark's own Arrow Java over the buffers of a native batch. The library gets the
 * batch back when Arrow's count of references to each buffer is zero, so whoever retains or
 * transfers a buffer may keep it after {@link #close}.
 */
final class ArrowBatch implements AutoCloseable {
  private final BufferAllocator allocator = SparkArrow.allocator();
  private final List<FieldVector> vectors = new ArrayList<>();
  private final ColumnarBatch columns;
  private long bytes;

  /** Takes a reader's current batch, and the Arrow field of each of its columns. */
  ArrowBatch(ColumnarBatch source, List<Field> fields) {
    if (!fields.isEmpty()) {
      NativeColumns current = NativeColumns.behind(source);
      loadAll(
          LongBuffer.wrap(Bridge.get().shareBatch(current.stream(), current.ordinals())), fields);
    }
    columns =
        new ColumnarBatch(
            vectors.stream().map(ArrowColumnVector::new).toArray(ColumnVector[]::new),
            source.numRows());
  }

  ColumnarBatch columns() {
    return columns;
  }

  long bytes() {
    return bytes;
  }

  /** Spark may have closed the vectors already, which does no harm. */
  @Override
  public void close() {
    vectors.forEach(FieldVector::close);
  }

  private void loadAll(LongBuffer table, List<Field> fields) {
    Share share = new Share(table.get());
    bytes = table.get();
    try {
      for (Field field : fields) {
        FieldVector vector = field.createVector(allocator);
        vectors.add(vector);
        load(vector, table, share);
      }
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    } finally {
      share.release();
    }
  }

  private void load(FieldVector vector, LongBuffer table, Share share) {
    ArrowFieldNode node = new ArrowFieldNode(table.get(), table.get());
    List<ArrowBuf> buffers = new ArrayList<>();
    try {
      for (long left = table.get(); left > 0; left--) {
        long address = table.get();
        long size = table.get();
        buffers.add(
            size == 0
                ? allocator.getEmpty()
                : allocator.wrapForeignAllocation(share.buffer(address, size)));
      }
      vector.loadFieldBuffers(node, buffers);
    } finally {
      buffers.forEach(ArrowBuf::close);
    }
    for (FieldVector child : vector.getChildrenFromFields()) {
      load(child, table, share);
    }
  }

  /** One reference to the native batch. It also ends when no buffer is reachable. */
  private static final class Share {
    private final AtomicInteger users = new AtomicInteger(1);
    private final NativeHandle handle;

    Share(long handle) {
      this.handle = new NativeHandle(this, handle);
    }

    ForeignAllocation buffer(long address, long size) {
      users.incrementAndGet();
      return new ForeignAllocation(size, address) {
        @Override
        protected void release0() {
          Share.this.release();
        }
      };
    }

    void release() {
      if (users.decrementAndGet() == 0) {
        handle.close();
      }
    }
  }
}
