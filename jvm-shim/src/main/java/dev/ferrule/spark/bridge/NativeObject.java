package dev.ferrule.spark.bridge;

import java.lang.ref.Reference;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/** Something in Rust that lives until this object is closed or unreachable. */
public class NativeObject implements AutoCloseable {
  private final NativeHandle handle;

  /** Takes over an open handle. */
  @SuppressWarnings("this-escape")
  public NativeObject(long handle) {
    this.handle = new NativeHandle(this, handle);
  }

  /** Lends the handle to a method of the {@link Bridge}. */
  public final <T> T call(LongFunction<T> method) {
    try {
      return method.apply(handle.value());
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  public final void run(LongConsumer method) {
    call(
        value -> {
          method.accept(value);
          return null;
        });
  }

  @Override
  public final void close() {
    handle.close();
  }
}
