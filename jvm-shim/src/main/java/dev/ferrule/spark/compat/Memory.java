package dev.ferrule.spark.compat;

import org.apache.spark.unsafe.Platform;

/** Unchecked reads of native memory. The JIT turns each into one load. */
public final class Memory {
  private Memory() {}

  public static byte getByte(long address) {
    return Platform.getByte(null, address);
  }

  public static short getShort(long address) {
    return Platform.getShort(null, address);
  }

  public static int getInt(long address) {
    return Platform.getInt(null, address);
  }

  public static long getLong(long address) {
    return Platform.getLong(null, address);
  }

  public static float getFloat(long address) {
    return Platform.getFloat(null, address);
  }

  public static double getDouble(long address) {
    return Platform.getDouble(null, address);
  }
}
