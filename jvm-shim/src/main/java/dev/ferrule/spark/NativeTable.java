package dev.ferrule.spark;

import static org.apache.spark.sql.connector.catalog.TableCapability.BATCH_READ;
import static org.apache.spark.sql.connector.catalog.TableCapability.BATCH_WRITE;
import static org.apache.spark.sql.connector.catalog.TableCapability.MICRO_BATCH_READ;
import static org.apache.spark.sql.connector.catalog.TableCapability.STREAMING_WRITE;
import static org.apache.spark.sql.connector.catalog.TableCapability.TRUNCATE;

import dev.ferrule.spark.bridge.TableHandle;
import dev.ferrule.spark.lookup.NativeSession;
import dev.ferrule.spark.read.NativeScanBuilder;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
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

  private final TableHandle table;
  private final Map<String, String> generalProperties;
  private final StructType schema;

  /** A scan of nothing, which has the build and the options. */
  private final byte[] identity;

  NativeTable(TableHandle table, Map<String, String> generalProperties, StructType schema) {
    this.table = table;
    this.generalProperties = generalProperties;
    this.schema = schema;
    identity = table.describeScan(Map.of(), new StructType(), new String[0], "");
  }

  @Override
  public String name() {
    return table.name();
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
    return new NativeScanBuilder(table, schema, options);
  }

  /** Only now is the writing session sure to be the active one, so the source is sought again. */
  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    NativeSession session = new NativeSession(SparkSession.active());
    return new RefusedWrite(session.findTable(NativeProvider.GENERAL, generalProperties));
  }

  /** Spark's cache serves the plans of equal tables. */
  @Override
  public boolean equals(Object other) {
    return other instanceof NativeTable that
        && Arrays.equals(identity, that.identity)
        && schema.equals(that.schema);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(identity);
  }

  @Override
  public String toString() {
    return table.name();
  }

  private record RefusedWrite(TableHandle table) implements SupportsTruncate, Write {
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
      throw table.unsupported(BATCH_WRITE);
    }

    @Override
    public StreamingWrite toStreaming() {
      throw table.unsupported(STREAMING_WRITE);
    }
  }
}
