package dev.ferrule.spark.bridge;

import dev.ferrule.spark.compat.SparkInternals;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkFiles;

/**
 * The way into Rust. Any method may throw {@link FerruleException}.
 *
 * <p>Text crosses as UTF-8, and options and settings as keys and values in turn. A <em>scan</em>
 * and a <em>read</em> are documents that only Rust looks into.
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

  /** Always throws: the error for an operation, given as the name of its table capability. */
  native FerruleException unsupported(long table, byte[] operation);

  /** Returns a scan without calling the library. Scans with equal bytes have equal rows. */
  native byte[] describeScan(
      long table, byte[][] options, byte[] schema, byte[][] columns, byte[] zone);

  /** Returns the read, the library's state, and then each partition. */
  public native byte[][] planScan(byte[] scan);

  /** Returns the handle of a partition's stream. */
  public native long openStream(
      byte[] read,
      byte[] state,
      byte[] partition,
      int partitionId,
      int stageId,
      int stageAttemptNumber,
      int attemptNumber,
      long taskAttemptId);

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
}
