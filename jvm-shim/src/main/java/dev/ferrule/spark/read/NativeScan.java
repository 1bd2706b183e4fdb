package dev.ferrule.spark.read;

import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.FerruleException;
import dev.ferrule.spark.bridge.TableHandle;
import java.util.Arrays;
import org.apache.spark.sql.connector.catalog.TableCapability;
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

  private byte[][] plan;
  private FerruleException failure;

  NativeScan(TableHandle table, byte[] scan, StructType readSchema) {
    this.table = table;
    this.scan = scan;
    this.readSchema = readSchema;
  }

  @Override
  public StructType readSchema() {
    return readSchema;
  }

  @Override
  public String description() {
    return "NativeScan " + table.name();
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
    throw table.unsupported(TableCapability.MICRO_BATCH_READ);
  }

  @Override
  public InputPartition[] planInputPartitions() {
    byte[][] parts = plan();
    InputPartition[] partitions = new InputPartition[parts.length - 2];
    Arrays.setAll(partitions, index -> new NativePartition(index, parts[index + 2]));
    return partitions;
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    byte[][] parts = plan();
    return new NativeReaderFactory(table, parts[0], parts[1], readSchema);
  }

  private synchronized byte[][] plan() {
    if (plan == null && failure == null) {
      try {
        plan = Bridge.get().planScan(scan);
      } catch (FerruleException e) {
        failure = e;
      }
    }
    if (failure != null) {
      throw failure;
    }
    return plan;
  }

  /** Spark computes equal scans of one query only once. */
  @Override
  public boolean equals(Object other) {
    return other instanceof NativeScan that && Arrays.equals(scan, that.scan);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(scan);
  }

  @Override
  public String toString() {
    return description();
  }
}
