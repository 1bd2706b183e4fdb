import dev.ferrule.spark.SupportsArrowStreamRead;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.util.TransferPair;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ArrowColumnVector;

/** An engine in a local session, which a test drives step by step. */
public final class Engine {
  private static volatile Engine latest;
  private static final List<ValueVector> KEPT = new ArrayList<>();

  private final long address = create();
  private final CompletableFuture<AutoCloseable> opened = new CompletableFuture<>();
  private final CompletableFuture<Void> mayEnd = new CompletableFuture<>();
  private final JavaFutureAction<Void> job;

  public static void load(String library) {
    System.load(library);
  }

  /** Starts a task that opens the partition and then waits. */
  public Engine(JavaSparkContext spark, SupportsArrowStreamRead factory, InputPartition partition) {
    latest = this;
    job = spark.parallelize(List.of(0), 1).foreachAsync(one -> latest.run(factory, partition));
  }

  private void run(SupportsArrowStreamRead factory, InputPartition partition) {
    try {
      opened.complete(factory.openArrowStream(partition, address));
    } catch (RuntimeException e) {
      opened.completeExceptionally(e);
    }
    mayEnd.join();
  }

  /** Returns the message of a failure, or null. */
  public String awaitOpen() {
    return opened.handle((stream, failure) -> failure == null ? null : failure.getMessage()).join();
  }

  public long address() {
    return address;
  }

  public void close() throws Exception {
    opened.join().close();
  }

  public void endTask() throws Exception {
    mayEnd.complete(null);
    job.get();
  }

  public void closeWhileTheTaskEnds() throws Exception {
    mayEnd.complete(null);
    close();
    job.get();
  }

  /** Takes over the first Arrow vector of each batch of a scan. */
  public static List<ValueVector> keepVectors(SparkPlan scan) {
    KEPT.clear();
    scan.executeColumnar()
        .toJavaRDD()
        .foreach(
            batch -> {
              ValueVector lent = ((ArrowColumnVector) batch.column(0)).getValueVector();
              TransferPair pair = lent.getTransferPair(lent.getAllocator());
              pair.transfer();
              KEPT.add(pair.getTo());
            });
    return KEPT;
  }

  private static native long create();

  public static native boolean isReleased(long engine);

  public static native void startReading(long engine);

  /** Waits until the stream is released. The text is empty if it gave its end marker. */
  public static native String awaitError(long engine);

  /** Returns what the kept batches hold, and frees all. */
  public static native String consume(long engine);
}
