package dev.ferrule.spark.compat;

import dev.ferrule.spark.bridge.FerruleException;
import dev.ferrule.spark.bridge.TableHandle;
import dev.ferrule.spark.bridge.TableIdentity;
import dev.ferrule.spark.lookup.NativeSession;
import dev.ferrule.spark.lookup.ShortNames;
import dev.ferrule.spark.read.NativeScanBuilder;
import java.util.Map;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Strategy$;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CatalystScan;
import org.apache.spark.sql.sources.InsertableRelation;
import org.apache.spark.sql.types.StructType;

/**
 * A catalog table where Spark reads those through its V1 interfaces: on 3.5, and under another
 * session catalog such as Delta's. Each scan or insert is an ordinary one with {@code
 * format("ferrule")}.
 */
public final class V1Relation extends BaseRelation
    implements CatalystScan, InsertableRelation, Caches.Native {
  private final SQLContext context;
  private final String name;
  private final TableIdentity identity;
  private final Map<String, String> options;
  private final StructType schema;

  public V1Relation(
      SQLContext context, TableHandle table, Map<String, String> options, StructType schema) {
    this.context = context;
    this.name = table.name();
    this.identity = new TableIdentity(table, schema);
    this.options = options;
    this.schema = schema;
  }

  public static Map<String, String> toJava(scala.collection.Map<String, String> options) {
    return SparkInternals.toMap(Reflect.toList(options));
  }

  @Override
  public SQLContext sqlContext() {
    return context;
  }

  @Override
  public StructType schema() {
    return schema;
  }

  /** Not kept, because Spark keeps this relation while the table's data changes. */
  @Override
  public long sizeInBytes() {
    try (TableHandle table =
        new NativeSession(context.sparkSession()).findTable(NativeSession.GENERAL, options)) {
      return NativeScanBuilder.estimate(table, schema).sizeInBytes().orElseGet(super::sizeInBytes);
    } catch (FerruleException reportedByTheScan) {
      return super.sizeInBytes();
    }
  }

  /** The rows are Spark's internal ones, whatever the type of {@link #buildScan} says. */
  @Override
  public boolean needConversion() {
    return false;
  }

  /** Not {@code PrunedFilteredScan}, whose filters have dates and times in a lossy calendar. */
  @SuppressWarnings("unchecked")
  public RDD<Row> buildScan(
      scala.collection.Seq<Attribute> columns, scala.collection.Seq<Expression> filters) {
    Predicate[] predicates =
        Reflect.toList(filters).stream()
            .map(DataSourceV2Strategy$.MODULE$::translateFilterV2)
            .filter(scala.Option::isDefined)
            .map(scala.Option::get)
            .toArray(Predicate[]::new);
    Dataset<Row> selected =
        context
            .sparkSession()
            .read()
            .format(ShortNames.GENERAL_FORMAT)
            .options(options)
            .schema(schema)
            .load()
            .select(
                Reflect.toList(columns).stream()
                    .map(it -> column(it.name()))
                    .toArray(Column[]::new));
    return (RDD<Row>)
        (RDD<?>) NativeScanBuilder.offering(predicates, selected.queryExecution()::toRdd);
  }

  /** The same method under Scala 2.13. */
  public RDD<Row> buildScan(
      scala.collection.immutable.Seq<Attribute> columns,
      scala.collection.immutable.Seq<Expression> filters) {
    return buildScan((scala.collection.Seq<Attribute>) columns, filters);
  }

  @Override
  public void insert(Dataset<Row> rows, boolean overwrite) {
    try (TableHandle table =
        new NativeSession(rows.sparkSession()).findTable(NativeSession.GENERAL, options)) {
      table.checkPartitioning(V1Write.partitioning(rows.sparkSession()));
    }
    rows.write()
        .format(ShortNames.GENERAL_FORMAT)
        .options(V1Write.options(rows.sparkSession()))
        .options(options)
        .mode(overwrite ? SaveMode.Overwrite : SaveMode.Append)
        .save();
  }

  private static Column column(String name) {
    return functions.col("`" + name.replace("`", "``") + "`");
  }

  @Override
  public TableIdentity identity() {
    return identity;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof V1Relation that && identity.equals(that.identity);
  }

  @Override
  public int hashCode() {
    return identity.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }
}
