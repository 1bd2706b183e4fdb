package dev.ferrule.spark.read;

import dev.ferrule.spark.bridge.TableHandle;
import dev.ferrule.spark.compat.SparkInternals;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Collects what Spark pushes into a scan. The library hears of it when the scan is planned. */
public final class NativeScanBuilder implements SupportsPushDownRequiredColumns {
  private final TableHandle table;
  private final StructType schema;
  private final Map<String, String> options;
  private StructType readSchema;

  public NativeScanBuilder(TableHandle table, StructType schema, Map<String, String> options) {
    this.table = table;
    this.schema = schema;
    this.options = options;
    this.readSchema = schema;
  }

  /** Spark also prunes inside structs, which the interfaces cannot say: columns stay whole. */
  @Override
  public void pruneColumns(StructType required) {
    Set<String> names = new HashSet<>(Arrays.asList(required.fieldNames()));
    readSchema =
        new StructType(
            Arrays.stream(schema.fields())
                .filter(column -> names.contains(column.name()))
                .toArray(StructField[]::new));
  }

  @Override
  public Scan build() {
    String zone = SparkInternals.sessionTimeZone();
    byte[] scan = table.describeScan(options, schema, readSchema.fieldNames(), zone);
    return new NativeScan(table, scan, readSchema);
  }
}
