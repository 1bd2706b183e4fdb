package dev.ferrule.spark.read;

import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Reads one partition as Arrow vectors, which it closes when the next batch is asked for. */
final class ArrowReader implements PartitionReader<ColumnarBatch> {
  private final NativeReader reader;
  private final ArrowLoans loans;
  private ColumnarBatch current;

  ArrowReader(ArrowLoans loans, NativeReader reader) {
    this.reader = reader;
    this.loans = loans;
  }

  @Override
  public boolean next() {
    loans.endOldest();
    current = null;
    if (reader.next()) {
      current = loans.lend(reader.get());
    }
    return current != null;
  }

  @Override
  public ColumnarBatch get() {
    return current;
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return reader.currentMetricsValues();
  }

  @Override
  public void close() {
    try (reader) {
      loans.close();
    }
  }
}
