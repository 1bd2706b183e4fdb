package dev.ferrule.spark.compat;

import dev.ferrule.spark.write.NativeWrite;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.datasources.v2.AppendDataExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.MicroBatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.OverwriteByExpressionExec;
import org.apache.spark.sql.execution.datasources.v2.WriteToDataSourceV2Exec;
import org.apache.spark.sql.execution.streaming.sources.MicroBatchWrite;

/**
 * Replaces the step that makes rows beneath a native write. The write's own operator stays, and
 * with it Spark's commit protocol.
 */
public final class ColumnarWrites extends ColumnarRule {
  @Override
  public Rule<SparkPlan> postColumnarTransitions() {
    return new SkipRows();
  }

  private static final class SkipRows extends Rule<SparkPlan> {
    /** A write is the root of its plan, so no other plan is walked. */
    @Override
    public SparkPlan apply(SparkPlan plan) {
      return isNativeWrite(plan) && QuerySettings.writesColumns()
          ? plan.mapChildren(ColumnarWrites::withoutRows)
          : plan;
    }
  }

  private static boolean isNativeWrite(SparkPlan plan) {
    if (plan instanceof AppendDataExec append) {
      return append.write() instanceof NativeWrite;
    } else if (plan instanceof OverwriteByExpressionExec overwrite) {
      return overwrite.write() instanceof NativeWrite;
    }
    return plan instanceof WriteToDataSourceV2Exec stream
        && stream.batchWrite() instanceof MicroBatchWrite epoch
        && NativeWrite.isJob(epoch.writeSupport());
  }

  /** Returns the query itself unless it only picks columns from batches. */
  private static SparkPlan withoutRows(SparkPlan query) {
    List<Attribute> columns = Reflect.list(query, "output");
    SparkPlan input = query;
    while (columns != null && input instanceof ProjectExec project) {
      columns = origins(columns, Reflect.list(project, "projectList"));
      input = project.child();
    }
    return columns != null && input instanceof ColumnarToRowExec rows && isScan(rows.child())
        ? new ColumnarToNativeExec(OneChildExec.toSeq(columns), rows.child())
        : query;
  }

  /** The input column behind each of these outputs, or null if the projection computes anything. */
  private static List<Attribute> origins(
      List<Attribute> outputs, List<NamedExpression> projection) {
    List<Attribute> inputs = new ArrayList<>();
    for (NamedExpression named : projection) {
      if (!((named instanceof Alias alias ? alias.child() : named) instanceof Attribute input)) {
        return null;
      }
      inputs.add(input);
    }
    return Arrays.stream(ColumnarToNativeExec.positions(outputs, projection))
        .mapToObj(inputs::get)
        .toList();
  }

  /** Only Spark's own: the batches of an engine's operators may have nothing that Java can read. */
  private static boolean isScan(SparkPlan plan) {
    if (plan.getClass() == UnionExec.class) {
      return Reflect.<SparkPlan>list(plan, "children").stream().allMatch(ColumnarWrites::isScan);
    }
    return plan.getClass() == BatchScanExec.class
        || plan.getClass() == MicroBatchScanExec.class
        || plan.getClass() == FileSourceScanExec.class;
  }
}
