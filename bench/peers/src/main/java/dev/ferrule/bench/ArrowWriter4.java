package dev.ferrule.bench;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.apache.spark.sql.execution.arrow.ArrowWriter;
import org.apache.spark.sql.types.StructType;

/** Spark 4's methods of {@link ArrowWriter}. The JIT makes a constant handle a plain call. */
final class ArrowWriter4 {
  private static final MethodHandle CREATE;
  private static final MethodHandle SIZE_IN_BYTES;

  static {
    try {
      MethodHandles.Lookup lookup = MethodHandles.publicLookup();
      Class<?> type = ArrowWriter.class;
      CREATE =
          lookup.findStatic(
              type,
              "create",
              methodType(type, StructType.class, String.class, boolean.class, boolean.class));
      SIZE_IN_BYTES = lookup.findVirtual(type, "sizeInBytes", methodType(long.class));
    } catch (ReflectiveOperationException e) {
      throw new ExceptionInInitializerError(e);
    }
  }

  private ArrowWriter4() {}

  static ArrowWriter create(StructType schema) {
    try {
      return (ArrowWriter) CREATE.invokeExact(schema, "UTC", true, false);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  static long sizeInBytes(ArrowWriter writer) {
    try {
      return (long) SIZE_IN_BYTES.invokeExact(writer);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }
}
