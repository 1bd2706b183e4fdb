package dev.ferrule.spark.bridge;

import dev.ferrule.spark.compat.OffHeapPool;
import dev.ferrule.spark.compat.SparkInternals;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;

/**
 * The way into Rust. Any method may throw {@link FerruleException}.
 *
 * <p>Text crosses as UTF-8, and options and settings as keys and values in turn. A <em>scan</em>, a
 * <em>read</em> and a <em>write</em> are documents that only Rust looks into.
 */
public final class Bridge {
  private static final Bridge INSTANCE = new Bridge();

  private static volatile boolean failed;

  /** The environment of the Spark context whose settings Rust has; null until it is loaded. */
  private static volatile SparkEnv configured;

  private Bridge() {}

  /**
   * Loads the bridge library on first use. This is no static initialiser, so that a failure shows
   * its cause every time and can be retried.
   */
  public static Bridge get() {
    SparkEnv env = SparkEnv.get();
    if (env != null && env != configured) {
      prepare(env);
    }
    return INSTANCE;
  }

  public static boolean hasFailedToLoad() {
    return failed;
  }

  private static synchronized void prepare(SparkEnv env) {
    if (configured == null) {
      load(env);
    }
    if (env != configured) {
      INSTANCE.configure(
          Utf8.encode(SparkInternals.staticSettings(env)),
          Utf8.encode(SparkFiles.getRootDirectory()));
      configured = env;
    }
  }

  private static void load(SparkEnv env) {
    String tempFolder = null;
    try {
      tempFolder = BridgeLibrary.load(env);
    } finally {
      failed = tempFolder == null;
    }
    INSTANCE.start(
        Utf8.encode(SparkInternals.version()),
        property("os.name"),
        property("os.arch"),
        property("java.library.path"),
        Utf8.encode(tempFolder));
    SparkInternals.afterShutdown(INSTANCE::removeFiles);
  }

  private static byte[] property(String key) {
    return Utf8.encode(System.getProperty(key, ""));
  }

  private native void start(
      byte[] sparkVersion, byte[] os, byte[] arch, byte[] libraryPath, byte[] tempFolder);

  private native void configure(byte[][] sparkConf, byte[] sparkFilesRoot);

  private native void removeFiles();

  /** Frees what a handle names. See {@link NativeHandle}. */
  native void close(long handle);

  /** Returns the handle of a new session's cache and short names. */
  public native long openSession();

  /** Returns the name of each entry of the provider pool, possibly empty, separated by U+0000. */
  public native byte[] shortNames(long session, byte[][] settings, byte[][] facts);

  /** Returns the cells of the listing of sources, row by row. */
  public native byte[][] listSources(
      long session, byte[][] settings, byte[][] facts, byte[][] rivals);

  /**
   * Returns the handle of the table that a pool entry, or -1 for the general format, stands for.
   */
  public native long findTable(
      long session, byte[][] settings, byte[][] facts, int entry, byte[][] properties);

  /** Returns the name of a table's data source. */
  native byte[] tableName(long table);

  /** Returns the schema as Spark's JSON, or null if the source does not infer one. */
  native byte[] inferSchema(long table);

  /** Takes a user's schema, and returns the source's completion of it, or null for none. */
  native byte[] completeSchema(long table, byte[] given, byte[] zone);

  native byte[] tableIdentity(long table);

  /** Takes the identities of two tables. */
  native boolean maySeeWrite(byte[] read, byte[] written);

  /** Always throws. */
  native void refuseV1Sink(long table);

  /** Throws if the source cannot be given these transforms. */
  native void checkPartitioning(long table, byte[][] transforms);

  /**
   * Returns a scan, with its settings as of now. With equal filters, equal ones have equal rows.
   * After it come its schema, which is empty if the columns are read whole, and one byte that says
   * whether its plan has advice for the optimizer.
   */
  native byte[][] describeScan(
      long table,
      byte[][] options,
      byte[] schema,
      byte[][] columns,
      byte[] required,
      int limit,
      byte[] zone,
      boolean pushDomains);

  /**
   * Returns the read, what the plan shows as pushed, the most rows and the size as two longs (-1 if
   * unknown), the columns for runtime filters with U+0000 after each, and then the partitions as
   * {@link #planMicroBatch} does.
   */
  public native byte[][] planScan(byte[] scan, byte[] filters);

  /** Returns the handle of a partition's stream. */
  public native long openStream(
      byte[] read, byte[] state, byte[] partition, int index, TaskContext task, long meters);

  /**
   * Frees the current batch, fills {@code table} with the addresses of the next, and returns its
   * rows, or -1 at the end.
   */
  public native int nextBatch(long stream, long[] table);

  /**
   * Stops a stream. Returns false if another thread may still be reading it: the handle must then
   * stay open until that thread has ended or a later call returns true.
   */
  public native boolean finishStream(long stream, boolean passedOn);

  /** Fills an engine's {@code ArrowArrayStream}, and returns a handle whose close stops it. */
  public native long handOffStream(
      byte[] read,
      byte[] state,
      byte[] partition,
      int index,
      TaskContext task,
      long meters,
      long address);

  /**
   * Takes a reference to columns of the current batch. Returns its handle, the batch's size, and
   * for each array the length, the null count, the number of buffers, and the address and size of
   * each.
   */
  public native long[] shareBatch(long stream, int[] ordinals);

  /** Whether one who keeps so many bytes of shared batches should ask for the next. */
  public native boolean mayHoldMore(long stream, long held);

  /** Returns the handle of a source's run in a streaming query. */
  public native long openMicroBatches(byte[] scan, byte[] checkpoint);

  /** Returns the read of the micro-batch that was planned last. */
  public native byte[] describeMicroBatches(long run);

  /** Returns the source's limit for a micro-batch, or 0 for none. */
  public native long defaultMaxRows(long run);

  /** Makes the run end with the data that is there at its start. */
  public native void endAtAvailable(long run);

  /** Takes what was saved, or null. Returns the offset, and what to save unless that is empty. */
  public native byte[][] initialOffset(long run, byte[] saved);

  /** Returns the end of the next micro-batch, and the source's latest offset. */
  public native byte[][] latestOffset(long run, byte[] start, long maxRows);

  /** Returns a line of hosts for each partition, the library's state, and then each partition. */
  public native byte[][] planMicroBatch(long run, byte[] start, byte[] end);

  public native void commitOffset(long run, byte[] end);

  /** Returns the handle of a task's memory. Takes the limit that its session has set, or null. */
  public native long openTaskMemory(byte[] limit, OffHeapPool pool);

  /** Returns the handle of a task's meters for a read or a write. */
  public native long openTaskMeters(long memory, byte[] readOrWrite, boolean isWrite);

  public native long openDriverMeters(long table, boolean isWrite);

  /** Returns the description and the unit of each metric, in turn. */
  public native byte[][] describeMeters(long meters);

  public native void readMeters(long meters, long[] values);

  /** Runs {@code plan}, and adds to the meters what a library counts meanwhile. */
  public native <T> T whilePlanning(long meters, Supplier<T> plan);

  native boolean checkBatchWrite(long table);

  /** Returns the handle of a writer. The query id is null in a batch write. */
  native long startWrite(
      long table,
      byte[][] options,
      byte[] schema,
      byte[] zone,
      long maxBatchRows,
      long maxBatchBytes,
      boolean overwrite,
      byte[] queryId,
      boolean isContinuous);

  /** Returns the write, and the library's state. */
  public native byte[][] describeWrite(long writer);

  public native void commitWrite(long writer, long epoch, byte[][] messages);

  /** The message of a task that did not commit is null. */
  public native void abortWrite(long writer, long epoch, byte[][] messages);

  /** Returns the handle of a task's writer, whose close aborts it unless it has committed. */
  public native long openDataWriter(
      byte[] write, byte[] state, long epoch, int partition, TaskContext task, long meters);

  /** Takes {@code count} rows in Spark's format, which lie back to back and end at {@code ends}. */
  public native void writeRows(long dataWriter, byte[] page, int[] ends, int count);

  /** Takes these columns of a stream's current batch, by reference. */
  public native void writeShared(long dataWriter, long stream, int[] ordinals);

  /** Takes the arrays of Spark's vectors, which fill {@code size} bytes of the page. */
  public native void writeVectors(long dataWriter, byte[] page, int size, int rows);

  /** Takes the entries that later pages mean by this number. */
  public native void setDictionary(long dataWriter, int number, byte[] page);

  /** Throws unless the two schemas, in Spark's JSON, have the same types. */
  public native void checkColumns(long dataWriter, byte[] expected, byte[] actual);

  /** Gives the library the rows that have not filled a batch. */
  public native void flushDataWriter(long dataWriter);

  /** Returns the library's commit message. */
  public native byte[] commitDataWriter(long dataWriter);

  public native void abortDataWriter(long dataWriter);
}
