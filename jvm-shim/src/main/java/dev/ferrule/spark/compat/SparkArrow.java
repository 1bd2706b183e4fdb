package dev.ferrule.spark.compat;

import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.sql.util.ArrowUtils$;

/** Spark's own use of Arrow Java. Nothing loads this class until Arrow vectors are wanted. */
public final class SparkArrow {
  /** From Spark 4.2 on. The signature that 3.5 has is gone in 4.3. */
  private static final boolean HAS_PLAIN_CONVERSION =
      Arrays.stream(ArrowUtils.class.getMethods())
          .anyMatch(it -> it.getName().equals("toArrowSchema") && it.getParameterCount() == 3);

  private SparkArrow() {}

  /** Arrow moves buffers only between allocators that have the same root. */
  public static BufferAllocator allocator() {
    return ArrowUtils.rootAllocator();
  }

  /** The field that the running Spark has for each column, with 32-bit offsets. */
  public static List<Field> fields(StructType schema, String zone) {
    Object converted =
        HAS_PLAIN_CONVERSION
            ? Reflect.call(ArrowUtils$.MODULE$, "toArrowSchema", schema, zone, false)
            : ArrowUtils.toArrowSchema(schema, zone, true, false);
    return ((Schema) converted).getFields();
  }
}
