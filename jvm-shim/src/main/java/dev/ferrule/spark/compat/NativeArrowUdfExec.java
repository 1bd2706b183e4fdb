package dev.ferrule.spark.compat;

import dev.ferrule.spark.read.ArrowUdfRows;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.PartitionEvaluatorFactory;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.python.ArrowEvalPythonExec;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Function1;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;
import scala.collection.JavaConverters;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag$;

/**
 * Runs its child, Spark's Arrow UDF operator, over the batches of a native scan as Arrow vectors.
 * It gives rows, since the operator uses its result vectors again while a parent may hold them.
 */
@SuppressWarnings("serial")
public final class NativeArrowUdfExec extends OneChildExec {
  /** Spark copies a node by calling this with its child. */
  public NativeArrowUdfExec(SparkPlan child) {
    super(child);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    if (!ArrowUdfs.isOverNativeScan(child)) {
      // Another extension has since replaced the operator or the scan.
      return child.execute();
    }
    SparkPlan scan = ((ArrowEvalPythonExec) child).child();
    var operator =
        (PartitionEvaluatorFactory<?, ?>) Reflect.call(child, "columnarEvaluatorFactory");
    Rows rows = new Rows(operator, scan.schema(), schema(), conf().sessionLocalTimeZone());
    return scan.executeColumnar()
        .mapPartitions(rows, false, ClassTag$.MODULE$.apply(InternalRow.class));
  }

  @Override
  public Seq<Attribute> output() {
    return toSeq(Reflect.list(child, "output"));
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return toSeq(Reflect.list(child, "outputOrdering"));
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  SparkPlan withChild(SparkPlan other) {
    return new NativeArrowUdfExec(other);
  }

  @Override
  List<Object> arguments() {
    return List.of(child);
  }

  /** What each task applies to its batches. */
  private static final class Rows
      implements Function1<Iterator<ColumnarBatch>, Iterator<InternalRow>>, Serializable {
    private final PartitionEvaluatorFactory<?, ?> operator;
    private final StructType input;
    private final StructType output;
    private final String zone;

    Rows(
        PartitionEvaluatorFactory<?, ?> operator,
        StructType input,
        StructType output,
        String zone) {
      this.operator = operator;
      this.input = input;
      this.output = output;
      this.zone = zone;
    }

    @Override
    public Iterator<InternalRow> apply(Iterator<ColumnarBatch> batches) {
      var rows = new ArrowUdfRows(JavaConverters.asJavaIterator(batches), input, zone, this::run);
      UnsafeProjection copy = UnsafeProjection.create(output);
      return new AbstractIterator<>() {
        @Override
        public boolean hasNext() {
          return rows.hasNext();
        }

        @Override
        public InternalRow next() {
          return copy.apply(rows.next());
        }
      };
    }

    @SuppressWarnings("unchecked")
    private java.util.Iterator<ColumnarBatch> run(java.util.Iterator<ColumnarBatch> batches) {
      Object inputs = toSeq(List.of(JavaConverters.asScalaIterator(batches)));
      Object results =
          Reflect.call(operator.createEvaluator(), "eval", TaskContext.getPartitionId(), inputs);
      return JavaConverters.asJavaIterator((Iterator<ColumnarBatch>) results);
    }
  }
}
