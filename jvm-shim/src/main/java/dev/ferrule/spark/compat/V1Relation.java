package dev.ferrule.spark.compat;

import java.util.Arrays;
import java.util.Map;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.PrunedScan;
import org.apache.spark.sql.types.StructType;

/**
 * A catalog table where Spark reads those through its V1 interfaces: on 3.5, and under another
 * session catalog such as Delta's. Each scan is an ordinary read with {@code format("ferrule")}.
 */
public final class V1Relation extends BaseRelation implements PrunedScan {
  private final SQLContext context;
  private final String name;
  private final Map<String, String> options;
  private final StructType schema;

  public V1Relation(
      SQLContext context, String name, Map<String, String> options, StructType schema) {
    this.context = context;
    this.name = name;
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

  /** The rows are Spark's internal ones, whatever the type of {@link #buildScan} says. */
  @Override
  public boolean needConversion() {
    return false;
  }

  @Override
  @SuppressWarnings("unchecked")
  public RDD<Row> buildScan(String[] columns) {
    Dataset<Row> table =
        context.sparkSession().read().format("ferrule").options(options).schema(schema).load();
    Column[] selected = Arrays.stream(columns).map(V1Relation::column).toArray(Column[]::new);
    return (RDD<Row>) (RDD<?>) table.select(selected).queryExecution().toRdd();
  }

  private static Column column(String name) {
    return functions.col("`" + name.replace("`", "``") + "`");
  }

  @Override
  public String toString() {
    return name;
  }
}
