package dev.ferrule.spark.compat;

import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/** The arrays of column vectors, as they are and back to back. Rust's {@code handed} reads them. */
final class VectorPage {
  /** Java and Rust each hold the page, beside Spark's vectors. A larger batch goes by rows. */
  private static final int MAX_BYTES = 64 << 20;

  enum Kind {
    MISSING,
    NUMBERS,
    DOUBLES,
    BYTES,
    LISTS,
    FIELDS,
    REPEATED,
    DICTIONARY
  }

  /** The start of a primitive array, or an address if that is null. */
  record Region(Object array, long offset) {
    Region(Object array) {
      this(array, offsetOf(array));
    }

    private static int offsetOf(Object array) {
      if (array instanceof long[] || array instanceof double[]) {
        return Platform.LONG_ARRAY_OFFSET;
      } else if (array instanceof int[] || array instanceof float[]) {
        return Platform.INT_ARRAY_OFFSET;
      }
      return array instanceof short[] ? Platform.SHORT_ARRAY_OFFSET : Platform.BYTE_ARRAY_OFFSET;
    }
  }

  /** Says that a batch has to go by rows. */
  @SuppressWarnings("serial")
  static final class Unfit extends Exception {
    Unfit() {
      super(null, null, false, false);
    }
  }

  byte[] bytes = new byte[0];
  int size;

  /** Starts a vector. {@code nulls} has a byte for each slot, or is null if none is. */
  void start(Kind kind, int length, Region nulls) throws Unfit {
    number(kind.ordinal());
    number(length);
    array(nulls, nulls == null ? 0 : length, 1);
  }

  void number(int value) throws Unfit {
    long at = claim(Integer.BYTES);
    Platform.putInt(bytes, at, value);
  }

  /** Unchecked: the region must have that many items. */
  void array(Region region, int count, int width) throws Unfit {
    long at = claimArray(count, width);
    if (count > 0) {
      Platform.copyMemory(region.array, region.offset, bytes, at, (long) count * width);
    }
  }

  void spans(Region starts, Region lengths, int count, int width) throws Unfit {
    number(width);
    array(starts, count, width);
    array(lengths, count, width);
  }

  /** The rest of a vector of numbers that are in no array. */
  void numbers(int count, IntToLongFunction value) throws Unfit {
    number(Long.BYTES);
    long at = claimArray(count, Long.BYTES);
    for (int i = 0; i < count; i++) {
      Platform.putLong(bytes, at + (long) Long.BYTES * i, value.applyAsLong(i));
    }
  }

  /** The rest of a vector of bytes that are in no one array. A null is given as null. */
  void strings(int count, IntFunction<UTF8String> value) throws Unfit {
    number(Integer.BYTES);
    long starts = claimArray(count, Integer.BYTES);
    long lengths = claimArray(count, Integer.BYTES);
    long total = claim(Integer.BYTES);
    int first = size;
    for (int i = 0; i < count; i++) {
      UTF8String string = value.apply(i);
      int length = string == null ? 0 : string.numBytes();
      Platform.putInt(bytes, starts + (long) Integer.BYTES * i, size - first);
      Platform.putInt(bytes, lengths + (long) Integer.BYTES * i, length);
      if (length > 0) {
        long at = claim(length);
        string.writeToMemory(bytes, at);
      }
    }
    Platform.putInt(bytes, total, size - first);
  }

  private long claimArray(int count, int width) throws Unfit {
    long length = (long) count * width;
    number((int) length);
    return claim(length);
  }

  /** Returns the offset of the new bytes. It may replace the array, so call it first. */
  private long claim(long length) throws Unfit {
    if (length < 0 || length > MAX_BYTES - size) {
      throw new Unfit();
    }
    long at = (long) Platform.BYTE_ARRAY_OFFSET + size;
    size += (int) length;
    if (size > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.min(2 * size, MAX_BYTES));
    }
    return at;
  }
}
