package dev.ferrule.spark.bridge;

import java.lang.ref.Cleaner;

/** A handle that is closed once: by {@link #close}, or else when its owner is unreachable. */
public final class NativeHandle implements AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();

  private final long value;
  private final Cleaner.Cleanable closer;
  private volatile boolean closed;

  /** Holding this handle does not keep the owner reachable. */
  public NativeHandle(Object owner, long value) {
    this.value = value;
    closer =
        CLEANER.register(
            owner,
            () -> {
              closed = true;
              Bridge.get().close(value);
            });
  }

  public long value() {
    return value;
  }

  public boolean isClosed() {
    return closed;
  }

  @Override
  public void close() {
    closer.clean();
  }
}
