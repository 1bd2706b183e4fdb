package dev.ferrule.spark;

import dev.ferrule.spark.compat.ArrowUdfs;
import dev.ferrule.spark.compat.ColumnarWrites;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/**
 * Lets a write to a native source take batches in place of rows, and an Arrow UDF those of a native
 * scan. Spark finds this as a service or in {@code spark.sql.extensions}, and both at once do no
 * harm. It never loads the bridge.
 */
public final class FerruleExtensions implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectColumnar(session -> new ColumnarWrites());
    extensions.injectColumnar(session -> new ArrowUdfs());
    return BoxedUnit.UNIT;
  }
}
