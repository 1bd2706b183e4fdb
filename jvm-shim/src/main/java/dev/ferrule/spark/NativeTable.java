package dev.ferrule.spark;

import static dev.ferrule.spark.lookup.NativeSession.GENERAL;
import static org.apache.spark.sql.connector.catalog.TableCapability.BATCH_READ;
import static org.apache.spark.sql.connector.catalog.TableCapability.BATCH_WRITE;
import static org.apache.spark.sql.connector.catalog.TableCapability.MICRO_BATCH_READ;
import static org.apache.spark.sql.connector.catalog.TableCapability.STREAMING_WRITE;
import static org.apache.spark.sql.connector.catalog.TableCapability.TRUNCATE;

import dev.ferrule.spark.bridge.TableHandle;
import dev.ferrule.spark.bridge.TableIdentity;
import dev.ferrule.spark.compat.Caches;
import dev.ferrule.spark.compat.Callers;
import dev.ferrule.spark.lookup.NativeSession;
import dev.ferrule.spark.read.NativeScanBuilder;
import dev.ferrule.spark.write.NativeWrite;
import java.util.AbstractSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** One build of a native data source, with a table's options and schema. */
final class NativeTable implements SupportsRead, SupportsWrite, Caches.Native {
  /** Without a capability Spark falls back to its V1 path, whose error does not name the cause. */
  private static final Set<TableCapability> CLAIMED =
      Set.of(BATCH_READ, MICRO_BATCH_READ, BATCH_WRITE, STREAMING_WRITE, TRUNCATE);

  private final TableHandle table;
  private final TableIdentity identity;
  private final Map<String, String> generalProperties;
  private final StructType schema;

  /** Null until the analyzer has checked a batch write. */
  private volatile Boolean canTruncate;

  /** The build that a streaming query writes to, for as long as it runs. */
  private volatile TableHandle streamTarget;

  NativeTable(TableHandle table, Map<String, String> generalProperties, StructType schema) {
    this.table = table;
    this.identity = new TableIdentity(table, schema);
    this.generalProperties = generalProperties;
    this.schema = schema;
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

  /** Asks the library only when the analyzer checks a write, so that no read pays for it. */
  @Override
  public Set<TableCapability> capabilities() {
    return new AbstractSet<>() {
      @Override
      public boolean contains(Object wanted) {
        if ((wanted == BATCH_WRITE || wanted == TRUNCATE) && Callers.isCheckingCapabilities()) {
          return checkBatchWrite() || wanted == BATCH_WRITE;
        }
        return CLAIMED.contains(wanted);
      }

      @Override
      public Iterator<TableCapability> iterator() {
        return CLAIMED.iterator();
      }

      @Override
      public int size() {
        return CLAIMED.size();
      }
    };
  }

  private boolean checkBatchWrite() {
    if (canTruncate == null) {
      try (TableHandle target = findTarget(false)) {
        canTruncate = target.checkBatchWrite();
      }
    }
    return canTruncate;
  }

  /** Spark looks a write's format up in whichever session is active, so it is sought again. */
  private TableHandle findTarget(boolean isStreaming) {
    if (isStreaming && streamTarget != null) {
      return streamTarget;
    }
    TableHandle target =
        new NativeSession(SparkSession.active()).findTable(GENERAL, generalProperties);
    if (isStreaming) {
      streamTarget = target;
    }
    return target;
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new NativeScanBuilder(table, schema, options);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new SupportsTruncate() {
      private boolean overwrite;

      @Override
      public WriteBuilder truncate() {
        overwrite = true;
        return this;
      }

      @Override
      public Write build() {
        return new NativeWrite(name(), NativeTable.this::findTarget, info, overwrite);
      }
    };
  }

  @Override
  public TableIdentity identity() {
    return identity;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof NativeTable that && identity.equals(that.identity);
  }

  @Override
  public int hashCode() {
    return identity.hashCode();
  }

  @Override
  public String toString() {
    return table.name();
  }
}
