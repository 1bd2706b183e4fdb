package dev.ferrule.spark.accounting;

import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.NativeObject;
import dev.ferrule.spark.bridge.Utf8;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** The metrics of a scan or a write in Rust, and their values when they were last fetched. */
final class Meters extends NativeObject {
  final NativeMetric[] metrics;

  /** These follow each refresh, also after Spark has put them aside. */
  final CustomTaskMetric[] values;

  private final long[] fetched;

  Meters(long handle, boolean isWrite) {
    super(handle);
    byte[][] texts = call(Bridge.get()::describeMeters);
    metrics = new NativeMetric[texts.length / 2];
    Arrays.setAll(
        metrics,
        i -> NativeMetric.of(Utf8.decode(texts[2 * i]), Utf8.decode(texts[2 * i + 1]), isWrite));
    fetched = new long[metrics.length];
    values = new CustomTaskMetric[metrics.length];
    Arrays.setAll(values, Value::new);
  }

  void refresh() {
    run(handle -> Bridge.get().readMeters(handle, fetched));
  }

  Map<String, Long> byDescription() {
    Map<String, Long> all = new HashMap<>();
    for (int i = 0; i < metrics.length; i++) {
      all.put(metrics[i].description(), fetched[i]);
    }
    return all;
  }

  private final class Value implements CustomTaskMetric {
    private final int index;
    private final String name;

    private Value(int index) {
      this.index = index;
      this.name = metrics[index].name();
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public long value() {
      return fetched[index];
    }

    /**
     * From 4.2, Spark merges the values of a task's readers; before, the last one wins. So each
     * reader reports the task's total, and there is nothing to add.
     */
    public CustomTaskMetric mergeWith(CustomTaskMetric other) {
      return this;
    }
  }
}
