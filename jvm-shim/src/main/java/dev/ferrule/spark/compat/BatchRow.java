package dev.ferrule.spark.compat;

import java.io.Serializable;
import java.util.Arrays;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Function1;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * Carries a batch through Spark's writing task, which knows only rows.
 *
 * <p>That task reports how many rows it has passed on, and on most versions nothing can mend the
 * number afterwards. So this one object is passed once for each row of its batch.
 */
@SuppressWarnings("serial")
public final class BatchRow extends GenericInternalRow {
  private final SQLMetric fallbacks;
  private ColumnarBatch batch;

  private BatchRow(SQLMetric fallbacks) {
    super(0);
    this.fallbacks = fallbacks;
  }

  /** Counts a batch that the writer could only read row by row. */
  public void countFallback() {
    fallbacks.add(1);
  }

  /** The batch when its first row is passed, and null for the others. */
  public ColumnarBatch take() {
    ColumnarBatch taken = batch;
    if (taken != null) {
      batch = null;
    }
    return taken;
  }

  /** What each task applies to its batches. */
  static final class Wrapper
      implements Function1<Iterator<ColumnarBatch>, Iterator<InternalRow>>, Serializable {
    private final int[] columns;
    private final SQLMetric rowCount;
    private final SQLMetric batchCount;
    private final SQLMetric fallbacks;

    Wrapper(int[] columns, SQLMetric rowCount, SQLMetric batchCount, SQLMetric fallbacks) {
      this.columns = columns;
      this.rowCount = rowCount;
      this.batchCount = batchCount;
      this.fallbacks = fallbacks;
    }

    @Override
    public Iterator<InternalRow> apply(Iterator<ColumnarBatch> batches) {
      return new AbstractIterator<>() {
        private final BatchRow row = new BatchRow(fallbacks);
        private int rowsLeft;

        @Override
        public boolean hasNext() {
          return rowsLeft > 0 || advance();
        }

        @Override
        public InternalRow next() {
          if (!hasNext()) {
            throw new NoSuchElementException();
          }
          rowsLeft--;
          return row;
        }

        private boolean advance() {
          while (rowsLeft == 0 && batches.hasNext()) {
            row.batch = pick(batches.next());
            rowsLeft = row.batch.numRows();
            rowCount.add(rowsLeft);
            batchCount.add(1);
          }
          return rowsLeft > 0;
        }
      };
    }

    private ColumnarBatch pick(ColumnarBatch all) {
      return new ColumnarBatch(
          Arrays.stream(columns).mapToObj(all::column).toArray(ColumnVector[]::new), all.numRows());
    }
  }
}
