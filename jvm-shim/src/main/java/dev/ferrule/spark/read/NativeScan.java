package dev.ferrule.spark.read;

import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.FerruleException;
import dev.ferrule.spark.bridge.TableHandle;
import dev.ferrule.spark.bridge.Utf8;
import java.util.Arrays;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;

/** A scan on the driver. It is planned when first needed, once, whether that succeeds or fails. */
final class NativeScan implements Scan, Batch {
  private final TableHandle table;
  private final byte[] scan;
  private final StructType readSchema;
  private final byte[] filters;
  private final boolean hasLimit;

  private byte[][] plan;
  private FerruleException failure;

  NativeScan(
      TableHandle table,
      byte[] scan,
      StructType readSchema,
      Predicate[] predicates,
      boolean hasLimit) {
    this.table = table;
    this.scan = scan;
    this.readSchema = readSchema;
    this.filters = PredicateWriter.write(predicates);
    this.hasLimit = hasLimit;
  }

  @Override
  public StructType readSchema() {
    return readSchema;
  }

  /** Only the library knows what it uses of a filter or a limit, so those make this plan it. */
  @Override
  public String description() {
    byte[][] parts = filters.length > 0 || hasLimit ? tryToPlan() : null;
    return (this + " " + (parts == null ? "" : Utf8.decode(parts[1]))).strip();
  }

  /** Otherwise Spark plans the partitions just to ask them. */
  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public MicroBatchStream toMicroBatchStream(String checkpointLocation) {
    return new NativeMicroBatches(table, scan, readSchema, checkpointLocation);
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return NativePartition.listFrom(plan(), 3, null);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    byte[][] parts = plan();
    return new NativeReaderFactory(table, parts[0], parts[2], readSchema);
  }

  private synchronized byte[][] plan() {
    if (tryToPlan() == null) {
      throw failure;
    }
    return plan;
  }

  private synchronized byte[][] tryToPlan() {
    if (plan == null && failure == null) {
      try {
        plan = Bridge.get().planScan(scan, filters);
      } catch (FerruleException e) {
        failure = e;
      }
    }
    return plan;
  }

  /** Spark computes equal scans of one query only once. */
  @Override
  public boolean equals(Object other) {
    return other instanceof NativeScan that
        && Arrays.equals(scan, that.scan)
        && Arrays.equals(filters, that.filters);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(scan);
  }

  @Override
  public String toString() {
    return "NativeScan " + table.name();
  }
}
