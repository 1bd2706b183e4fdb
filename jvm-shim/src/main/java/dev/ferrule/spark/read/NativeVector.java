package dev.ferrule.spark.read;

import dev.ferrule.spark.compat.Memory;
import dev.ferrule.spark.compat.SparkInternals;
import dev.ferrule.spark.compat.StringViews;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * A column that reads a library's Arrow buffers in place, with no checks: Rust has made them all.
 *
 * <p>One final class serves every type, so that the JIT inlines each getter even at the call sites
 * that all types share, such as those of {@link ColumnarArray}.
 */
final class NativeVector extends ColumnVector {
  /** The numbers that the loader's table has for each vector. */
  static final int TABLE_WIDTH = 5;

  // The loader's string encodings. The third is views.
  private static final int OFFSETS_32 = 0;
  private static final int OFFSETS_64 = 1;

  private static final int INLINE_VIEW_BYTES = 12;
  private static final int MAX_LONG_DIGITS = 18;

  /** Where the low half of a 128-bit decimal is. */
  private static final int LOW_HALF = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN ? 0 : 8;

  /** The buffers are freed at the latest when the batch is unreachable. */
  final NativeBatch owner;

  private final NativeVector[] children;

  /** 0 if nothing is null. */
  private long validity;

  private int nullCount;

  /** The bits, values, offsets or views. */
  private long values;

  /** The bytes of strings, or for views the list of the buffers that hold them. */
  private long data;

  private int encoding;

  private NativeVector(DataType type, NativeBatch owner) {
    super(type);
    this.owner = owner;
    children = childrenOf(dataType(), owner);
  }

  static NativeVector[] childrenOf(DataType type, NativeBatch owner) {
    return Arrays.stream(childTypes(type))
        .map(child -> new NativeVector(child, owner))
        .toArray(NativeVector[]::new);
  }

  private static DataType[] childTypes(DataType type) {
    if (type instanceof ArrayType array) {
      return new DataType[] {array.elementType()};
    } else if (type instanceof MapType map) {
      return new DataType[] {map.keyType(), map.valueType()};
    } else if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields()).map(StructField::dataType).toArray(DataType[]::new);
    }
    return SparkInternals.storageTypes(type);
  }

  /** Adds this vector and then those beneath it. */
  void collect(List<NativeVector> vectors) {
    vectors.add(this);
    for (NativeVector child : children) {
      child.collect(vectors);
    }
  }

  void bind(long[] table, int at) {
    validity = table[at];
    nullCount = (int) table[at + 1];
    values = table[at + 2];
    data = table[at + 3];
    encoding = (int) table[at + 4];
  }

  /** Spark closes vectors between batches. The buffers are the reader's to free. */
  @Override
  public void close() {}

  @Override
  public boolean hasNull() {
    return nullCount > 0;
  }

  @Override
  public int numNulls() {
    return nullCount;
  }

  @Override
  public boolean isNullAt(int row) {
    return validity != 0 && !bit(validity, row);
  }

  private static boolean bit(long bitmap, int row) {
    return (Memory.getByte(bitmap + (row >>> 3)) & (1 << (row & 7))) != 0;
  }

  @Override
  public boolean getBoolean(int row) {
    return bit(values, row);
  }

  @Override
  public byte getByte(int row) {
    return Memory.getByte(values + row);
  }

  @Override
  public short getShort(int row) {
    return Memory.getShort(values + 2L * row);
  }

  @Override
  public int getInt(int row) {
    return Memory.getInt(values + 4L * row);
  }

  @Override
  public long getLong(int row) {
    return Memory.getLong(values + 8L * row);
  }

  @Override
  public float getFloat(int row) {
    return Memory.getFloat(values + 4L * row);
  }

  @Override
  public double getDouble(int row) {
    return Memory.getDouble(values + 8L * row);
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    }
    long address = values + 16L * row;
    long low = Memory.getLong(address + LOW_HALF);
    if (precision <= MAX_LONG_DIGITS) {
      return Decimal.createUnsafe(low, precision, scale);
    }
    return wideDecimal(Memory.getLong(address + 8 - LOW_HALF), low, precision, scale);
  }

  /** Never Spark's compact form, parts of which fail on a scale above 18. */
  private static Decimal wideDecimal(long high, long low, int precision, int scale) {
    BigDecimal value =
        high == low >> 63
            ? BigDecimal.valueOf(low, scale)
            : new BigDecimal(
                new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array()), scale);
    return Decimal.apply(value, precision, scale);
  }

  /** A view of the library's bytes. Spark copies the strings that it keeps. */
  @Override
  public UTF8String getUTF8String(int row) {
    if (isNullAt(row)) {
      return null;
    }
    long address;
    int length;
    if (encoding == OFFSETS_32) {
      int start = getInt(row);
      address = data + start;
      length = getInt(row + 1) - start;
    } else if (encoding == OFFSETS_64) {
      long start = getLong(row);
      address = data + start;
      length = (int) (getLong(row + 1) - start);
    } else {
      long view = values + 16L * row;
      length = Memory.getInt(view);
      address = length <= INLINE_VIEW_BYTES ? view + 4 : viewTarget(view);
    }
    // One allocation site, which lets the JIT remove the allocation.
    return StringViews.of(address, length);
  }

  private long viewTarget(long view) {
    return Memory.getLong(data + 8L * Memory.getInt(view + 8)) + Memory.getInt(view + 12);
  }

  @Override
  public byte[] getBinary(int row) {
    UTF8String bytes = getUTF8String(row);
    return bytes == null ? null : bytes.getBytes();
  }

  @Override
  public ColumnarArray getArray(int row) {
    if (isNullAt(row)) {
      return null;
    }
    int start = getInt(row);
    return new ColumnarArray(children[0], start, getInt(row + 1) - start);
  }

  @Override
  public ColumnarMap getMap(int row) {
    if (isNullAt(row)) {
      return null;
    }
    int start = getInt(row);
    return new ColumnarMap(children[0], children[1], start, getInt(row + 1) - start);
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return children[ordinal];
  }
}
