package dev.ferrule.spark.accounting;

import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.NativeObject;
import dev.ferrule.spark.bridge.Utf8;
import dev.ferrule.spark.compat.OffHeapPool;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.util.TaskCompletionListener;

/** The native memory that a task's scans and its write share, and the meters of each. */
final class TaskAccount implements TaskCompletionListener {
  private static final String LIMIT = "spark.ferrule.taskMemoryLimit";

  private static final Map<TaskContext, TaskAccount> RUNNING = new ConcurrentHashMap<>();

  private final TaskContext task;
  private final OffHeapPool pool;
  private final NativeObject memory;
  private final Map<Object, TaskMeters> meters = new IdentityHashMap<>();
  private boolean listens;
  private boolean ended;

  private TaskAccount(TaskContext task) {
    this.task = task;
    pool = new OffHeapPool(task);
    // Spark sends a session's settings to its tasks as local properties.
    String limit = task.getLocalProperty(LIMIT);
    memory =
        new NativeObject(
            Bridge.get().openTaskMemory(limit == null ? null : Utf8.encode(limit), pool));
  }

  static TaskAccount current() {
    TaskAccount account = RUNNING.computeIfAbsent(TaskContext.get(), TaskAccount::new);
    account.listen();
    return account;
  }

  /** Not in the constructor, since a task that has ended calls its listener at once. */
  private synchronized void listen() {
    if (!listens) {
      listens = true;
      task.addTaskCompletionListener(this);
    }
  }

  synchronized TaskMeters meters(Object factory, byte[] document, boolean isWrite) {
    if (ended) {
      // A thread that feeds a pipe or a Python worker can outlive its task.
      throw new TaskKilledException("the task has ended");
    }
    return meters.computeIfAbsent(
        factory,
        key ->
            new TaskMeters(
                task,
                memory.call(handle -> Bridge.get().openTaskMeters(handle, document, isWrite)),
                isWrite));
  }

  @Override
  public synchronized void onTaskCompletion(TaskContext context) {
    ended = true;
    RUNNING.remove(task);
    pool.close();
    memory.close();
    meters.values().forEach(TaskMeters::close);
    pool.throwIfASpillFailed();
  }
}
