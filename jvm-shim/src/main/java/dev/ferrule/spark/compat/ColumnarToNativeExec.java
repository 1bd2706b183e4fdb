package dev.ferrule.spark.compat;

import java.util.HashMap;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag$;

/** Gives a native write some columns of its child's batches, inside {@link BatchRow}s. */
@SuppressWarnings("serial")
public final class ColumnarToNativeExec extends OneChildExec {
  private final Seq<Attribute> columns;
  private final SQLMetric rows = metric("number of output rows");
  private final SQLMetric batches = metric("number of input batches");
  private final SQLMetric fallbacks = metric("number of batches read row by row");

  public ColumnarToNativeExec(Seq<Attribute> columns, SparkPlan child) {
    super(child);
    this.columns = columns;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    int[] picked = positions(Reflect.toList(columns), Reflect.list(child, "output"));
    return child
        .executeColumnar()
        .mapPartitions(
            new BatchRow.Wrapper(picked, rows, batches, fallbacks),
            false,
            ClassTag$.MODULE$.apply(InternalRow.class));
  }

  @Override
  public Map<String, SQLMetric> metrics() {
    return new Map.Map3<>(
        "numOutputRows", rows, "numInputBatches", batches, "numFallbacks", fallbacks);
  }

  private SQLMetric metric(String name) {
    return SQLMetrics.createMetric(sparkContext(), name);
  }

  @Override
  public Seq<Attribute> output() {
    return columns;
  }

  @Override
  SparkPlan withChild(SparkPlan other) {
    return new ColumnarToNativeExec(columns, other);
  }

  @Override
  List<Object> arguments() {
    return List.of(columns, child);
  }

  static int[] positions(List<Attribute> wanted, List<? extends NamedExpression> among) {
    HashMap<ExprId, Integer> byId = new HashMap<>();
    for (int i = 0; i < among.size(); i++) {
      byId.putIfAbsent(among.get(i).exprId(), i);
    }
    return wanted.stream().mapToInt(column -> byId.get(column.exprId())).toArray();
  }
}
