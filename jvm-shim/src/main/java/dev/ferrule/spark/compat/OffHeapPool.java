package dev.ferrule.spark.compat;

import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.memory.SparkOutOfMemoryError;
import org.apache.spark.memory.TaskMemoryManager;

/** A task's native memory as its memory manager sees it. Rust calls it, from any thread. */
public final class OffHeapPool extends MemoryConsumer {
  private volatile long held;
  private volatile boolean closed;
  private volatile Throwable failure;

  public OffHeapPool(TaskContext task) {
    this(task.taskMemoryManager());
  }

  private OffHeapPool(TaskMemoryManager manager) {
    super(manager, manager.pageSizeBytes(), MemoryMode.OFF_HEAP);
  }

  /** Returns the bytes granted. Spark may wait for other tasks, so this holds no lock meanwhile. */
  long acquire(long bytes) {
    if (closed) {
      return 0;
    }
    long granted;
    try {
      granted = taskMemoryManager.acquireExecutionMemory(bytes, this);
    } catch (RuntimeException | SparkOutOfMemoryError e) {
      failure = e;
      throw e;
    }
    synchronized (this) {
      if (!closed) {
        held += granted;
        return granted;
      }
    }
    taskMemoryManager.releaseExecutionMemory(granted, this);
    return 0;
  }

  /** Returns the bytes released, which are none after the close. */
  synchronized long release(long bytes) {
    long released = Math.min(bytes, held);
    if (released > 0) {
      held -= released;
      taskMemoryManager.releaseExecutionMemory(released, this);
    }
    return released;
  }

  /** Gives everything back, also for batches that outlive the task: Spark would call it a leak. */
  public synchronized void close() {
    closed = true;
    release(held);
  }

  /**
   * A library only hears that it was refused, and may go on. But an operator whose spill has failed
   * may have lost rows, so the task must not succeed.
   */
  public void throwIfASpillFailed() {
    if (failure != null) {
      throw new IllegalStateException(
          "Spark failed to make room for a native data source: " + failure.getMessage(), failure);
    }
  }

  @Override
  public long getUsed() {
    return held;
  }

  @Override
  public long spill(long size, MemoryConsumer trigger) {
    return 0;
  }
}
