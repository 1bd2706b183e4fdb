package dev.ferrule.spark.compat;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.spark.unsafe.types.UTF8String;
import sun.misc.Unsafe;

/**
 * Makes the same strings as {@code UTF8String.fromAddress(null, address, length)}, several times
 * faster.
 *
 * <p>In Spark 4 the constructor resets four volatile caches, and each of those writes is a memory
 * fence. This sets the same fields with plain writes, which is safe for an object that no other
 * thread has seen. Method handles could do that too, but a few of them use up the JIT's budget for
 * inlining in Spark's generated loops.
 */
@SuppressWarnings({"deprecation", "removal"}) // Spark itself cannot run without these methods.
public final class StringViews {
  private static final Unsafe UNSAFE = unsafe();
  private static final Map<String, Long> FIELDS = fields();

  /** Any other class gets its constructor. */
  private static final boolean HAS_CACHES =
      FIELDS
          .keySet()
          .equals(
              Set.of(
                  "base",
                  "offset",
                  "numBytes",
                  "numChars",
                  "isValid",
                  "numBytesValid",
                  "isFullAscii"));

  private static final long OFFSET = field("offset");
  private static final long NUM_BYTES = field("numBytes");
  private static final long NUM_CHARS = field("numChars");
  private static final long IS_VALID = field("isValid");
  private static final long NUM_BYTES_VALID = field("numBytesValid");
  private static final long IS_FULL_ASCII = field("isFullAscii");

  // What the caches hold in a new string.
  private static final UTF8String FRESH = UTF8String.fromAddress(null, 0, 0);
  private static final int NO_CHARS = HAS_CACHES ? UNSAFE.getInt(FRESH, NUM_CHARS) : 0;
  private static final int NO_BYTES_VALID = HAS_CACHES ? UNSAFE.getInt(FRESH, NUM_BYTES_VALID) : 0;
  private static final Object NO_VALIDITY = HAS_CACHES ? UNSAFE.getObject(FRESH, IS_VALID) : null;
  private static final Object NO_ASCII = HAS_CACHES ? UNSAFE.getObject(FRESH, IS_FULL_ASCII) : null;

  private StringViews() {}

  /** The JIT inlines it all, and can remove the allocation. */
  public static UTF8String of(long address, int length) {
    if (!HAS_CACHES) {
      return UTF8String.fromAddress(null, address, length);
    }
    try {
      UTF8String string = (UTF8String) UNSAFE.allocateInstance(UTF8String.class);
      UNSAFE.putObject(string, IS_VALID, NO_VALIDITY);
      UNSAFE.putObject(string, IS_FULL_ASCII, NO_ASCII);
      UNSAFE.putInt(string, NUM_CHARS, NO_CHARS);
      UNSAFE.putInt(string, NUM_BYTES_VALID, NO_BYTES_VALID);
      UNSAFE.putLong(string, OFFSET, address);
      UNSAFE.putInt(string, NUM_BYTES, length);
      return string;
    } catch (InstantiationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static long field(String name) {
    return FIELDS.getOrDefault(name, 0L);
  }

  private static Map<String, Long> fields() {
    Map<String, Long> offsets = new HashMap<>();
    for (Field field : UTF8String.class.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        offsets.put(field.getName(), UNSAFE.objectFieldOffset(field));
      }
    }
    return offsets;
  }

  private static Unsafe unsafe() {
    try {
      Field instance = Unsafe.class.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      return (Unsafe) instance.get(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
