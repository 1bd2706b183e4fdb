package dev.ferrule.spark.read;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The thread that takes a reader's batches. It is not the task's under a pipe, or under a Python
 * UDF on Spark 3.5.
 */
final class Consumer {
  /** How many threads this one has created. The JVM calls {@code childValue} for each. */
  private static final ThreadLocal<AtomicLong> THREADS_CREATED =
      new InheritableThreadLocal<>() {
        @Override
        protected AtomicLong initialValue() {
          return new AtomicLong();
        }

        @Override
        protected AtomicLong childValue(AtomicLong parent) {
          parent.incrementAndGet();
          return new AtomicLong();
        }
      };

  final Thread thread = Thread.currentThread();
  private final AtomicLong created = THREADS_CREATED.get();
  private final long createdBefore = created.get();

  /** {@code TRANSFORM} takes the first batch, and then starts a thread that reads on in it. */
  boolean mayHavePassedOn() {
    return created.get() != createdBefore;
  }
}
