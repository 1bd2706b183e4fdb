package dev.ferrule.spark;

import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.Utf8;
import dev.ferrule.spark.compat.SparkInternals;
import java.util.Map;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * One entry of the provider pool. Spark never tells a provider which name it is looking for, so the
 * jar holds many generated subclasses, each of which answers to one name that the registry gave it.
 */
public abstract class NativeProvider implements TableProvider, DataSourceRegister {
  private final int entry;

  NativeProvider(int entry) {
    this.entry = entry;
  }

  @Override
  public String shortName() {
    return ShortNames.of(entry);
  }

  @Override
  public final boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public final StructType inferSchema(CaseInsensitiveStringMap options) {
    byte[] table = NativeSession.active().findTable(entry, options);
    byte[] schema = Bridge.get().inferSchema(table);
    if (schema == null) {
      throw SparkInternals.cannotInferSchema(Utf8.decode(Bridge.get().tableName(table)));
    }
    return (StructType) DataType.fromJson(Utf8.decode(schema));
  }

  @Override
  public final Table getTable(
      StructType schema, Transform[] partitioning, Map<String, String> properties) {
    return new NativeTable(NativeSession.active().findTable(entry, properties), schema);
  }
}
