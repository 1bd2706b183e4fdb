package dev.ferrule.spark.compat;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Set;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Makes the same strings as {@code UTF8String.fromAddress(null, address, length)}, several times
 * faster.
 *
 * <p>In Spark 4 the constructor resets four volatile caches, and each of those writes is a memory
 * fence. This sets the same fields with plain writes, which is safe for an object that no other
 * thread has seen.
 */
public final class StringViews {
  /** The fields that start out the same in every string. */
  private static final Set<String> CACHES =
      Set.of("numChars", "isValid", "numBytesValid", "isFullAscii");

  /** {@code (long, int) -> UTF8String}. The JIT inlines it all, and can remove the allocation. */
  private static final MethodHandle FACTORY = factory();

  private StringViews() {}

  public static UTF8String of(long address, int length) {
    try {
      return FACTORY == null
          ? UTF8String.fromAddress(null, address, length)
          : (UTF8String) FACTORY.invokeExact(address, length);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns null if the class is not as known, and so needs its constructor. */
  private static MethodHandle factory() {
    try {
      MethodHandle fill = MethodHandles.identity(UTF8String.class);
      fill = MethodHandles.dropArguments(fill, 1, long.class, int.class);
      UTF8String fresh = UTF8String.fromAddress(null, 0, 0);
      MethodHandles.Lookup lookup =
          MethodHandles.privateLookupIn(UTF8String.class, MethodHandles.lookup());
      for (Field field : UTF8String.class.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers()) || field.getName().equals("base")) {
          continue;
        }
        VarHandle variable = lookup.unreflectVarHandle(field);
        MethodHandle set = variable.toMethodHandle(VarHandle.AccessMode.SET);
        if (field.getName().equals("numBytes")) {
          set = MethodHandles.dropArguments(set, 1, long.class);
        } else if (CACHES.contains(field.getName())) {
          set = MethodHandles.insertArguments(set, 1, (Object) variable.get(fresh));
        } else if (!field.getName().equals("offset")) {
          return null;
        }
        fill = MethodHandles.foldArguments(fill, set);
      }
      return MethodHandles.foldArguments(fill, allocator());
    } catch (ReflectiveOperationException | RuntimeException e) {
      return null;
    }
  }

  private static MethodHandle allocator() throws ReflectiveOperationException {
    Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
    unsafe.setAccessible(true);
    return MethodHandles.publicLookup()
        .bind(unsafe.get(null), "allocateInstance", methodType(Object.class, Class.class))
        .bindTo(UTF8String.class)
        .asType(methodType(UTF8String.class));
  }
}
