package dev.ferrule.spark;

import static dev.ferrule.spark.lookup.NativeSession.GENERAL;

import dev.ferrule.spark.bridge.TableHandle;
import dev.ferrule.spark.compat.CallerSettings;
import dev.ferrule.spark.compat.Callers;
import dev.ferrule.spark.compat.PythonSources;
import dev.ferrule.spark.compat.SparkInternals;
import dev.ferrule.spark.compat.V1Relation;
import dev.ferrule.spark.lookup.NativeSession;
import dev.ferrule.spark.lookup.ShortNames;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SessionConfigSupport;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.RelationProvider;
import org.apache.spark.sql.sources.SchemaRelationProvider;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * One entry of the provider pool. Spark never tells a provider which name it is looking for, so the
 * jar holds many generated subclasses, each of which answers to one name that the registry gave it.
 */
public abstract class NativeProvider
    implements SessionConfigSupport,
        RelationProvider,
        CreatableRelationProvider,
        SchemaRelationProvider,
        DataSourceRegister,
        ShortNames.Pooled {
  /**
   * The option by which {@code format("ferrule")} reaches a source whose own options include {@code
   * source}.
   */
  private static final String CHOSEN_SOURCE = "ferrule.source";

  private final int entry;

  /** Set if an installed Python source, which the lookup could not know of, has this name. */
  private TableProvider python;

  /** Spark passes this very object on to {@link #getTable}, where any other was given by a user. */
  private StructType inferred;

  NativeProvider(int entry) {
    this.entry = entry;
  }

  @Override
  public String shortName() {
    return ShortNames.of(entry);
  }

  @Override
  public final String keyPrefix() {
    if (entry == GENERAL) {
      return CallerSettings.keyPrefix(null);
    }
    return isPython() ? CallerSettings.NOTHING : CallerSettings.keyPrefix(shortName());
  }

  @Override
  public final boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public final StructType inferSchema(CaseInsensitiveStringMap options) {
    if (isPython()) {
      return python.inferSchema(options);
    }
    try (TableHandle table = find(SparkSession.active(), options)) {
      inferred = inferSchema(table);
      return inferred;
    }
  }

  @Override
  public final Table getTable(
      StructType schema, Transform[] partitioning, Map<String, String> properties) {
    if (isPython()) {
      return python.getTable(schema, partitioning, properties);
    }
    TableHandle table = find(SparkSession.active(), properties);
    table.checkPartitioning(partitioning);
    if (Callers.isStreamingToV1Table()) {
      table.refuseV1Sink();
    }
    boolean isGiven = schema != inferred && Callers.isLoading();
    StructType complete = isGiven ? table.completeSchema(schema) : schema;
    return new NativeTable(table, forGeneralFormat(table, properties), complete);
  }

  @Override
  public final BaseRelation createRelation(
      SQLContext context, scala.collection.immutable.Map<String, String> options) {
    return createRelation(context, options, null);
  }

  @Override
  public final V1Relation createRelation(
      SQLContext context,
      scala.collection.immutable.Map<String, String> options,
      StructType given) {
    Map<String, String> properties = V1Relation.toJava(options);
    try (TableHandle table = find(context.sparkSession(), properties)) {
      StructType schema = given != null ? given : inferSchema(table);
      return new V1Relation(context, table, forGeneralFormat(table, properties), schema);
    }
  }

  /** For {@code saveAsTable}, which has by now dealt with the modes other than these two. */
  @Override
  public final BaseRelation createRelation(
      SQLContext context,
      SaveMode mode,
      scala.collection.immutable.Map<String, String> options,
      Dataset<Row> rows) {
    V1Relation relation = createRelation(context, options, rows.schema());
    relation.insert(rows, mode == SaveMode.Overwrite);
    return relation;
  }

  private boolean isPython() {
    if (python == null && entry != GENERAL) {
      python = PythonSources.provider(SparkSession.active(), shortName());
    }
    return python != null;
  }

  private TableHandle find(SparkSession session, Map<String, String> properties) {
    return new NativeSession(session).findTable(entry, properties);
  }

  private static StructType inferSchema(TableHandle table) {
    StructType schema = table.inferSchema();
    if (schema == null) {
      throw SparkInternals.cannotInferSchema(table.name());
    }
    return schema;
  }

  /** Properties that find this source again, whatever the entry has come to mean by then. */
  private Map<String, String> forGeneralFormat(TableHandle table, Map<String, String> properties) {
    Map<String, String> general = new HashMap<>(properties);
    if (entry != GENERAL) {
      general.put(CHOSEN_SOURCE, table.name());
    }
    return general;
  }
}
