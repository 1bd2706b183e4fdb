package dev.ferrule.spark.compat;

import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.immutable.Map;

/** The settings of the session whose query this thread is planning. */
public final class QuerySettings {
  private QuerySettings() {}

  public static String timeZone() {
    return SQLConf.get().sessionLocalTimeZone();
  }

  public static boolean pushesDomains() {
    String key = "spark.sql.dataSource.native.filterPushdown.enabled";
    return Boolean.parseBoolean(SQLConf.get().getConfString(key, "true").trim());
  }

  static boolean writesColumns() {
    String key = "spark.ferrule.columnarWrites.enabled";
    return Boolean.parseBoolean(SQLConf.get().getConfString(key, "true").trim());
  }

  public static long maxBatchRows() {
    return SQLConf.get().arrowMaxRecordsPerBatch();
  }

  /** Spark 3.5 does not know this setting, but keeps it. */
  public static long maxBatchBytes() {
    return SparkInternals.IS_SPARK_4
        ? (Long) Reflect.call(SQLConf.get(), "arrowMaxBytesPerBatch")
        : JavaUtils.byteStringAsBytes(
            SQLConf.get().getConfString("spark.sql.execution.arrow.maxBytesPerBatch", "64m"));
  }

  public static boolean isContinuous() {
    return Boolean.parseBoolean(
        SparkSession.active().sparkContext().getLocalProperty("__is_continuous_processing"));
  }

  /** Called from Rust: whether Spark would hide this option's value. */
  static boolean isRedacted(String key, String value) {
    return !value.equals(SQLConf.get().redactOptions(new Map.Map1<>(key, value)).apply(key));
  }
}
