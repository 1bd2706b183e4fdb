package dev.ferrule.spark.bridge;

import dev.ferrule.spark.compat.SparkInternals;

/**
 * The way into Rust. Any method may throw {@link FerruleException}.
 *
 * <p>Text crosses as UTF-8, and options as keys and values in turn. A <em>table</em>, a
 * <em>scan</em> and a <em>read</em> are documents that only Rust looks into.
 */
public final class Bridge {
  private static volatile Bridge instance;

  private Bridge() {}

  /**
   * Loads the bridge library on first use. This is no static initialiser, so that a failure shows
   * its cause every time and can be retried.
   */
  public static Bridge get() {
    Bridge bridge = instance;
    return bridge != null ? bridge : load();
  }

  private static synchronized Bridge load() {
    if (instance == null) {
      BridgeLibrary.load();
      Bridge bridge = new Bridge();
      bridge.start(
          Utf8.encode(SparkInternals.version()),
          property("os.name"),
          property("os.arch"),
          property("java.library.path"),
          property("java.io.tmpdir"));
      SparkInternals.afterShutdown(bridge::removeFiles);
      instance = bridge;
    }
    return instance;
  }

  private static byte[] property(String key) {
    return Utf8.encode(System.getProperty(key, ""));
  }

  private native void start(
      byte[] sparkVersion, byte[] os, byte[] arch, byte[] libraryPath, byte[] tempFolder);

  private native void removeFiles();

  /** Frees what a handle names. See {@link NativeHandle}. */
  native void close(long handle);

  /** Returns the handle of a new session's cache and short names. */
  public native long openSession();

  /** Returns the name of each entry of the provider pool, possibly empty, separated by U+0000. */
  public native byte[] shortNames(long session, byte[] paths);

  /** Returns the table that a pool entry, or -1 for {@code format("ferrule")}, stands for. */
  public native byte[] findTable(long session, byte[] paths, int entry, byte[][] properties);

  /** Returns the name of a table's data source. */
  public native byte[] tableName(byte[] table);

  /** Returns the schema as Spark's JSON, or null if the source does not infer one. */
  public native byte[] inferSchema(byte[] table);

  /** Always throws: the error for an operation, given as the name of its table capability. */
  public native FerruleException unsupported(byte[] table, byte[] operation);

  /** Returns a scan without calling the library. Scans with equal bytes have equal rows. */
  public native byte[] describeScan(
      byte[] table, byte[][] options, byte[] schema, byte[][] columns, byte[] zone);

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
