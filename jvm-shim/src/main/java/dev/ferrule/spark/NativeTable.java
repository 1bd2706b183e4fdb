package dev.ferrule.spark;

import static org.apache.spark.sql.connector.catalog.TableCapability.BATCH_READ;
import static org.apache.spark.sql.connector.catalog.TableCapability.BATCH_WRITE;
import static org.apache.spark.sql.connector.catalog.TableCapability.MICRO_BATCH_READ;
import static org.apache.spark.sql.connector.catalog.TableCapability.STREAMING_WRITE;
import static org.apache.spark.sql.connector.catalog.TableCapability.TRUNCATE;

import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.Utf8;
import dev.ferrule.spark.read.NativeScanBuilder;
import java.util.Arrays;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** One build of a native data source, with a table's options and schema. */
final class NativeTable implements SupportsRead, SupportsWrite {
  /** Without a capability Spark falls back to its V1 path, whose error does not name the cause. */
  private static final Set<TableCapability> CAPABILITIES =
      Set.of(BATCH_READ, MICRO_BATCH_READ, BATCH_WRITE, STREAMING_WRITE, TRUNCATE);

  private final byte[] table;
  private final String name;
  private final StructType schema;

  NativeTable(byte[] table, StructType schema) {
    this.table = table;
    this.name = Utf8.decode(Bridge.get().tableName(table));
    this.schema = schema;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  @SuppressWarnings("deprecation")
  public StructType schema() {
    return schema;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return CAPABILITIES;
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new NativeScanBuilder(table, name, schema, options);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new RefusedWrite();
  }

  /** Spark's cache serves the plans of equal tables. */
  @Override
  public boolean equals(Object other) {
    return other instanceof NativeTable that
        && Arrays.equals(table, that.table)
        && schema.equals(that.schema);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(table);
  }

  @Override
  public String toString() {
    return name;
  }

  private final class RefusedWrite implements SupportsTruncate, Write {
    @Override
    public WriteBuilder truncate() {
      return this;
    }

    @Override
    public Write build() {
      return this;
    }

    @Override
    public BatchWrite toBatch() {
      throw Bridge.get().unsupported(table, Utf8.encode(BATCH_WRITE.name()));
    }

    @Override
    public StreamingWrite toStreaming() {
      throw Bridge.get().unsupported(table, Utf8.encode(STREAMING_WRITE.name()));
    }
  }
}
