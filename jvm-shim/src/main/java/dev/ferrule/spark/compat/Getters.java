package dev.ferrule.spark.compat;

import dev.ferrule.spark.compat.VectorPage.Kind;
import dev.ferrule.spark.compat.VectorPage.Region;
import dev.ferrule.spark.compat.VectorPage.Unfit;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Asks a vector for each value that it keeps in no array: a constant, a dictionary's entries, and
 * what ORC's vectors compute.
 */
final class Getters {
  private Getters() {}

  static boolean isBytes(DataType type) {
    return type instanceof StringType
        || type instanceof BinaryType
        || DecimalType.isByteArrayDecimalType(type);
  }

  static void add(VectorPage page, ColumnVector vector, int count, Region nulls) throws Unfit {
    if (isBytes(vector.dataType())) {
      IntFunction<UTF8String> bytes = bytes(vector);
      page.start(Kind.BYTES, count, nulls);
      page.strings(count, slot -> vector.isNullAt(slot) ? null : bytes.apply(slot));
    } else {
      IntToLongFunction bits = bits(vector);
      page.start(Kind.NUMBERS, count, nulls);
      page.numbers(count, slot -> vector.isNullAt(slot) ? 0 : bits.applyAsLong(slot));
    }
  }

  private static IntFunction<UTF8String> bytes(ColumnVector vector) {
    if (vector.dataType() instanceof DecimalType type) {
      return slot -> {
        Decimal decimal = vector.getDecimal(slot, type.precision(), type.scale());
        return UTF8String.fromBytes(decimal.toJavaBigDecimal().unscaledValue().toByteArray());
      };
    }
    return vector.dataType() instanceof StringType
        ? vector::getUTF8String
        : slot -> UTF8String.fromBytes(vector.getBinary(slot));
  }

  private static IntToLongFunction bits(ColumnVector vector) throws Unfit {
    DataType type = vector.dataType();
    if (type instanceof DecimalType decimal) {
      return slot -> vector.getDecimal(slot, decimal.precision(), decimal.scale()).toUnscaledLong();
    } else if (type instanceof BooleanType) {
      return slot -> vector.getBoolean(slot) ? 1 : 0;
    } else if (type instanceof FloatType) {
      return slot -> Float.floatToRawIntBits(vector.getFloat(slot));
    } else if (type instanceof DoubleType) {
      return slot -> Double.doubleToRawLongBits(vector.getDouble(slot));
    } else if (!(type instanceof AtomicType)) {
      throw new Unfit();
    }
    return switch (type.defaultSize()) {
      case Byte.BYTES -> vector::getByte;
      case Short.BYTES -> vector::getShort;
      case Integer.BYTES -> vector::getInt;
      case Long.BYTES -> vector::getLong;
      default -> throw new Unfit();
    };
  }
}
