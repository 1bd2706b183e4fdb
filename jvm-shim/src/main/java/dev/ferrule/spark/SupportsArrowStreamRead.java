package dev.ferrule.spark;

import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;

/**
 * A reader factory whose partitions a native engine can read as Arrow C streams, with no Java in
 * between. The factories of Ferrule's batch and micro-batch scans implement it.
 */
public interface SupportsArrowStreamRead extends PartitionReaderFactory {
  /**
   * Opens a partition as an {@code ArrowArrayStream} with the columns of the scan's read schema.
   * Call this on the thread of a running task.
   *
   * <p>The caller owns the stream and must release it. It may move the stream, call it on any
   * thread, one call at a time, and keep its arrays after the release and after the task. The
   * arrays are the library's own, and are not checked.
   *
   * @param partition one that this factory's scan has planned
   * @param streamAddress of a {@code struct ArrowArrayStream} that holds no live stream. It is left
   *     released if this throws.
   * @return a way to stop the stream, which the end of the task also takes. Any thread may close
   *     it, at any time and more than once, and never waits for a read. Unless the stream had
   *     ended, its {@code get_next} then fails.
   */
  AutoCloseable openArrowStream(InputPartition partition, long streamAddress);
}
