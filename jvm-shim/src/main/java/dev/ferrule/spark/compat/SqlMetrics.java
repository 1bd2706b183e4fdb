package dev.ferrule.spark.compat;

import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.util.Utils;

/** Spark's side of the metrics in its SQL tab. */
public final class SqlMetrics {
  private SqlMetrics() {}

  /** Sets the task's metrics whose class is nested in {@code family}, by their descriptions. */
  public static void set(TaskContext task, Class<?> family, Map<String, Long> values) {
    Object accumulators = Reflect.call(task.taskMetrics(), "accumulators");
    for (Object accumulator : Reflect.toList((scala.collection.Iterable<?>) accumulators)) {
      if (accumulator instanceof SQLMetric metric
          && metric.metricType().contains(family.getName() + "$")) {
        Long value = values.get(metric.name().get());
        if (value != null) {
          metric.set(value.longValue());
        }
      }
    }
  }

  public static String showBytes(long bytes) {
    return Utils.bytesToString(bytes);
  }

  public static String showMillis(long millis) {
    return Utils.msDurationToString(millis);
  }
}
