package dev.ferrule.spark.accounting;

import dev.ferrule.spark.compat.SqlMetrics;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.connector.metric.CustomMetric;

/**
 * A line in the SQL tab. To combine the tasks' values, Spark makes a blank instance from the name
 * of the class alone. So each unit has a public class, and the description is only data.
 */
public abstract class NativeMetric implements CustomMetric {
  private String description = "";

  /** Takes the unit as Rust names it. */
  static NativeMetric of(String description, String unit, boolean isWrite) {
    NativeMetric metric =
        switch (unit) {
          case "size" -> isWrite ? new OfWrite.Size() : new Size();
          case "time" -> isWrite ? new OfWrite.Time() : new Time();
          case "peak" -> isWrite ? new OfWrite.Peak() : new Peak();
          default -> isWrite ? new OfWrite.Count() : new Count();
        };
    metric.description = description;
    return metric;
  }

  /** The prefix keeps a library's counter from being taken for one of Spark's. */
  @Override
  public String name() {
    return "native: " + description;
  }

  @Override
  public String description() {
    return description;
  }

  public static class Count extends NativeMetric {
    @Override
    public String aggregateTaskMetrics(long[] values) {
      return String.format(Locale.US, "%,d", Arrays.stream(values).sum());
    }
  }

  public static class Size extends NativeMetric {
    @Override
    public String aggregateTaskMetrics(long[] values) {
      return SqlMetrics.showBytes(Arrays.stream(values).sum());
    }
  }

  public static class Time extends NativeMetric {
    @Override
    public String aggregateTaskMetrics(long[] values) {
      return SqlMetrics.showMillis(TimeUnit.NANOSECONDS.toMillis(Arrays.stream(values).sum()));
    }
  }

  public static class Peak extends NativeMetric {
    @Override
    public String aggregateTaskMetrics(long[] values) {
      return SqlMetrics.showBytes(Arrays.stream(values).max().orElse(0));
    }
  }

  /** Only their classes tell a write's metrics from those of the scans in its task. */
  public interface OfWrite {
    final class Count extends NativeMetric.Count {}

    final class Size extends NativeMetric.Size {}

    final class Time extends NativeMetric.Time {}

    final class Peak extends NativeMetric.Peak {}
  }
}
