package dev.ferrule.bench;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.internal.SQLConf;

/** Times the lookup behind {@code format(name)}, which is too short to time from Python. */
public final class LookupTimer {
  private LookupTimer() {}

  public static double millis(String source, int count) {
    SQLConf conf = SparkSession.active().sessionState().conf();
    long start = System.nanoTime();
    for (int i = 0; i < count; i++) {
      DataSource.lookupDataSource(source, conf);
    }
    return (System.nanoTime() - start) / 1e6 / count;
  }
}
