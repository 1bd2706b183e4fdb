package dev.ferrule.spark.compat;

import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.ArrowUtils;

/** Spark's own use of Arrow Java. Nothing loads this class until Arrow vectors are wanted. */
public final class SparkArrow {
  private SparkArrow() {}

  /** Arrow moves buffers only between allocators that have the same root. */
  public static BufferAllocator allocator() {
    return ArrowUtils.rootAllocator();
  }

  /** The field that the running Spark has for each column, with 32-bit offsets. */
  public static List<Field> fields(StructType schema, String zone) {
    return ArrowUtils.toArrowSchema(schema, zone, true, false).getFields();
  }
}
