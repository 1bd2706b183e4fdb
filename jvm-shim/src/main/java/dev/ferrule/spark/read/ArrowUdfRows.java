package dev.ferrule.spark.read;

import dev.ferrule.spark.bridge.Bridge;
import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.UnaryOperator;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;

/**
 * The rows of Spark's Arrow UDF operator over one partition of a native scan. A row is valid until
 * {@link #hasNext} is called again.
 *
 * <p>The operator holds each input batch until its results return from Python, and never closes it.
 * So a batch is released here, after its last row. The operator also reads ahead as far as its
 * socket allows, however large the columns that it only passes through. So its input ends when too
 * much is held, and another <em>run</em> of it takes the rest.
 */
public final class ArrowUdfRows implements Iterator<InternalRow> {
  private final Iterator<ColumnarBatch> scan;
  private final UnaryOperator<Iterator<ColumnarBatch>> operator;
  private final ArrowLoans loans;
  private Iterator<ColumnarBatch> results;
  private Iterator<InternalRow> rows = Collections.emptyIterator();
  private boolean isInBatch;

  /** {@code operator} gives one batch for each that it is given. */
  public ArrowUdfRows(
      Iterator<ColumnarBatch> scan,
      StructType schema,
      String zone,
      UnaryOperator<Iterator<ColumnarBatch>> operator) {
    this.scan = scan;
    this.operator = operator;
    loans = new ArrowLoans(schema, zone);
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> loans.close());
    results = operator.apply(new Run());
  }

  public static boolean canRead(Scan scan) {
    return scan instanceof NativeScan;
  }

  @Override
  public boolean hasNext() {
    return rows.hasNext() || advance();
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return rows.next();
  }

  private boolean advance() {
    loans.claim();
    if (isInBatch) {
      isInBatch = false;
      loans.endOldest();
    }
    try {
      while (!results.hasNext()) {
        if (!scan.hasNext()) {
          return false;
        }
        results = operator.apply(new Run());
      }
      rows = results.next().rowIterator();
      isInBatch = true;
      return true;
    } finally {
      // The threads that Spark has started for Python meanwhile read no batch.
      loans.claim();
    }
  }

  /** The batches of the scan that are not empty, for as long as there is room to hold them. */
  private final class Run implements Iterator<ColumnarBatch> {
    private ColumnarBatch ready;
    private boolean hasRoom = true;

    @Override
    public boolean hasNext() {
      while (ready == null && hasRoom && scan.hasNext()) {
        ColumnarBatch batch = scan.next();
        if (batch.numRows() > 0) {
          ready = loans.lend(batch);
          hasRoom = Bridge.get().mayHoldMore(NativeColumns.behind(batch).stream(), loans.bytes());
        }
      }
      return ready != null;
    }

    @Override
    public ColumnarBatch next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      ColumnarBatch batch = ready;
      ready = null;
      return batch;
    }
  }
}
