package dev.ferrule.spark.compat;

import dev.ferrule.spark.read.ArrowUdfRows;
import java.util.List;
import java.util.Set;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanExecBase;
import org.apache.spark.sql.execution.python.ArrowEvalPythonExec;
import org.apache.spark.sql.internal.SQLConf;

/** Finds the Arrow UDF operators that can take the batches of a native scan as they are. */
public final class ArrowUdfs extends ColumnarRule {
  /** Spark's number for a {@code udf} with {@code useArrow}. */
  private static final int PLAIN_UDF = 101;

  /** That, a scalar {@code pandas_udf} and a scalar {@code arrow_udf}. */
  private static final Set<Integer> BATCH_FOR_BATCH = Set.of(PLAIN_UDF, 200, 250);

  @Override
  public Rule<SparkPlan> preColumnarTransitions() {
    return new Wrap();
  }

  private static final class Wrap extends Rule<SparkPlan> {
    @Override
    public SparkPlan apply(SparkPlan plan) {
      if (plan instanceof NativeArrowUdfExec) {
        // The extension is installed twice.
        return plan;
      }
      if (!isOverNativeScan(plan)) {
        return plan.mapChildren(this::apply);
      }
      ArrowEvalPythonExec operator = (ArrowEvalPythonExec) plan;
      if (operator.evalType() == PLAIN_UDF && SparkInternals.version().startsWith("4.2.0")) {
        // Given any columns, that release breaks its protocol with Python, and the task hangs.
        return plan.mapChildren(ColumnarToRowExec::new);
      }
      return isSafe(operator) ? new NativeArrowUdfExec(plan) : plan;
    }
  }

  /** The operator takes columns from Spark 4.2 on, unless a setting of Spark's forbids it. */
  static boolean isOverNativeScan(SparkPlan plan) {
    return plan instanceof ArrowEvalPythonExec operator
        && operator.child() instanceof DataSourceV2ScanExecBase scan
        && ArrowUdfRows.canRead(scan.scan())
        && operator.supportsColumnar();
  }

  /**
   * Given Arrow, Spark fails unless each batch comes back as one, which an iterator UDF and a limit
   * on results need not do. It also sends 32-bit offsets where it has announced large ones, and
   * shares its queue between threads without a lock.
   */
  private static boolean isSafe(ArrowEvalPythonExec operator) {
    SQLConf conf = SQLConf.get();
    return ArrowVectors.wanted() != ArrowVectors.NEVER
        && BATCH_FOR_BATCH.contains(operator.evalType())
        && Reflect.<Expression>list(operator, "udfs").stream().allMatch(ArrowUdfs::takesColumns)
        && !limitsResults(conf, "arrowMaxRecordsPerOutputBatch")
        && !limitsResults(conf, "arrowMaxBytesPerOutputBatch")
        && !conf.arrowUseLargeVarTypes()
        && !SparkEnv.get().conf().getBoolean("spark.python.udf.pipelined.enabled", false);
  }

  private static boolean limitsResults(SQLConf conf, String getter) {
    return ((Number) Reflect.call(conf, getter)).longValue() > 0;
  }

  /** Spark computes any other argument row by row. */
  private static boolean takesColumns(Expression call) {
    if (!(call instanceof PythonUDF || call instanceof NamedArgumentExpression)) {
      return call instanceof Attribute;
    }
    List<Expression> arguments = Reflect.list(call, "children");
    return !arguments.isEmpty() && arguments.stream().allMatch(ArrowUdfs::takesColumns);
  }
}
