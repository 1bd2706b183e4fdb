package dev.ferrule.spark.accounting;

import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.TableHandle;
import java.util.Arrays;
import java.util.function.Supplier;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** What a library has counted on the driver for the latest plan of a scan. */
public final class DriverMeters {
  private final TableHandle table;
  private volatile CustomTaskMetric[] counted = {};

  public DriverMeters(TableHandle table) {
    this.table = table;
  }

  /** The metrics that a scan of the table has, or a write to it. */
  public static CustomMetric[] supported(TableHandle table, boolean isWrite) {
    try (Meters meters = open(table, isWrite)) {
      return meters.metrics;
    }
  }

  private static Meters open(TableHandle table, boolean isWrite) {
    long meters = table.call(handle -> Bridge.get().openDriverMeters(handle, isWrite));
    return new Meters(meters, isWrite);
  }

  public <T> T whilePlanning(Supplier<T> plan) {
    try (Meters meters = open(table, false)) {
      T planned = meters.call(handle -> Bridge.get().whilePlanning(handle, plan));
      meters.refresh();
      counted =
          Arrays.stream(meters.values)
              .filter(metric -> metric.value() > 0)
              .toArray(CustomTaskMetric[]::new);
      return planned;
    }
  }

  public CustomTaskMetric[] counted() {
    return counted;
  }
}
