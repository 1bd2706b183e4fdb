package dev.ferrule.spark.compat;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;

/** Gives rows of any class as bytes in Spark's own row format, which is all that Rust reads. */
public final class UnsafeRows {
  private final StructType schema;

  /** Made on first need: nearly all rows are in that format already. */
  private UnsafeProjection projection;

  public UnsafeRows(StructType schema) {
    this.schema = schema;
  }

  /** The result is valid until the next call. */
  public InternalRow convert(InternalRow row) {
    if (row instanceof UnsafeRow) {
      return row;
    }
    if (projection == null) {
      projection = UnsafeProjection.create(schema);
    }
    return projection.apply(row);
  }

  public static int size(InternalRow converted) {
    return ((UnsafeRow) converted).getSizeInBytes();
  }

  /** Unchecked: the target must have room for the row's {@link #size}. */
  public static void copy(InternalRow converted, byte[] target, int at) {
    UnsafeRow row = (UnsafeRow) converted;
    if (row.getBaseObject() instanceof byte[] bytes) {
      // The JIT makes less work of this than of Spark's general copy.
      int start = (int) (row.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET);
      System.arraycopy(bytes, start, target, at, row.getSizeInBytes());
    } else {
      row.writeToMemory(target, (long) Platform.BYTE_ARRAY_OFFSET + at);
    }
  }
}
