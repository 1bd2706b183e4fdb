package dev.ferrule.spark.compat;

import dev.ferrule.spark.compat.VectorPage.Region;
import dev.ferrule.spark.compat.VectorPage.Unfit;
import org.apache.spark.sql.execution.vectorized.Dictionary;
import org.apache.spark.sql.execution.vectorized.OffHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;

/** The private arrays or addresses of one of Spark's vectors. Each has {@link #capacity} items. */
record VectorArrays(WritableColumnVector vector) {
  static VectorArrays of(WritableColumnVector vector) throws Unfit {
    if (vector instanceof OnHeapColumnVector || vector instanceof OffHeapColumnVector) {
      return new VectorArrays(vector);
    }
    throw new Unfit();
  }

  int capacity() {
    return (Integer) Reflect.field(vector, "capacity");
  }

  Dictionary dictionary() {
    return (Dictionary) Reflect.field(vector, "dictionary");
  }

  Region nulls() throws Unfit {
    return region("nulls", "nulls");
  }

  Region starts() throws Unfit {
    return region("arrayOffsets", "offsetData");
  }

  Region lengths() throws Unfit {
    return region("arrayLengths", "lengthData");
  }

  /** Of a value that has a fixed size. */
  int width() {
    DataType type = vector.dataType();
    return DecimalType.is32BitDecimalType(type) ? Integer.BYTES : type.defaultSize();
  }

  Region values() throws Unfit {
    DataType type = vector.dataType();
    String array =
        switch (width()) {
          case Byte.BYTES -> "byteData";
          case Short.BYTES -> "shortData";
          case Integer.BYTES -> type instanceof FloatType ? "floatData" : "intData";
          case Long.BYTES -> type instanceof DoubleType ? "doubleData" : "longData";
          default -> throw new Unfit();
        };
    return region(array, "data");
  }

  private Region region(String array, String address) throws Unfit {
    Object value = Reflect.field(vector, vector instanceof OnHeapColumnVector ? array : address);
    if (value == null || value.equals(0L)) {
      throw new Unfit();
    }
    return value instanceof Long start ? new Region(null, start) : new Region(value);
  }
}
