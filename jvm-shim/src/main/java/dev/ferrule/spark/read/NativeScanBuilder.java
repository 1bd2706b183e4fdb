package dev.ferrule.spark.read;

import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.Utf8;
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
  private final byte[] table;
  private final String name;
  private final StructType schema;
  private final Map<String, String> options;
  private StructType readSchema;

  public NativeScanBuilder(
      byte[] table, String name, StructType schema, Map<String, String> options) {
    this.table = table;
    this.name = name;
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
    byte[] scan =
        Bridge.get()
            .describeScan(
                table,
                Utf8.encode(options),
                Utf8.encode(schema.json()),
                Utf8.encode(readSchema.fieldNames()),
                Utf8.encode(SparkInternals.sessionTimeZone()));
    return new NativeScan(table, name, scan, readSchema);
  }
}
