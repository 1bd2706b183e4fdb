import java.io.IOException;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;

/** An operator that has all of its task's off-heap memory, and fails to spill it. */
public final class FullDisk extends MemoryConsumer {
  private FullDisk() {
    super(TaskContext.get().taskMemoryManager(), 1 << 20, MemoryMode.OFF_HEAP);
    acquireMemory(1L << 40);
  }

  public static <T> void readBeside(JavaRDD<T> rdd) {
    rdd.foreachPartition(
        rows -> {
          FullDisk operator = new FullDisk();
          rows.forEachRemaining(row -> {});
          operator.freeMemory(operator.getUsed());
        });
  }

  @Override
  public long spill(long size, MemoryConsumer trigger) throws IOException {
    if (trigger == this) {
      return 0;
    }
    throw new IOException("the disk is full");
  }
}
