package dev.ferrule.spark.bridge;

import java.lang.ref.Reference;
import java.util.Map;
import java.util.function.LongFunction;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * One build of a data source with a table's options, on the driver. Executors can fetch its package
 * for as long as this object is reachable.
 */
public final class TableHandle implements AutoCloseable {
  private final NativeHandle handle;
  private final String name;

  public TableHandle(long table) {
    handle = new NativeHandle(this, table);
    name = Utf8.decode(call(Bridge.get()::tableName));
  }

  /** The name of the data source. */
  public String name() {
    return name;
  }

  /** Returns null if the source does not infer a schema. */
  public StructType inferSchema() {
    byte[] json = call(Bridge.get()::inferSchema);
    return json == null ? null : (StructType) DataType.fromJson(Utf8.decode(json));
  }

  public byte[] describeScan(
      Map<String, String> options, StructType schema, String[] columns, String zone) {
    return call(
        table ->
            Bridge.get()
                .describeScan(
                    table,
                    Utf8.encode(options),
                    Utf8.encode(schema.json()),
                    Utf8.encode(columns),
                    Utf8.encode(zone)));
  }

  public FerruleException unsupported(TableCapability operation) {
    return call(table -> Bridge.get().unsupported(table, Utf8.encode(operation.name())));
  }

  @Override
  public void close() {
    handle.close();
  }

  private <T> T call(LongFunction<T> method) {
    try {
      return method.apply(handle.value());
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
