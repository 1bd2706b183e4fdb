package dev.ferrule.spark.compat;

import java.util.function.Predicate;

/** Tells why Spark is calling, where its interfaces do not. */
public final class Callers {
  /** Deep enough to get out of Spark's lookup, or its check of a capability. */
  private static final int FRAMES = 24;

  private Callers() {}

  /** Whether this lookup is Spark's check that a name is free for a new Python source. */
  public static boolean isRegisteringPython() {
    return SparkInternals.IS_SPARK_4 && includes(".DataSourceRegistration");
  }

  /** Whether the analyzer is checking that a table can do what the query asks of it. */
  public static boolean isCheckingCapabilities() {
    return includes(".TableCapabilityCheck$");
  }

  /** Whether this is {@code writeStream.toTable} on Spark's V1 path. */
  public static boolean isStreamingToV1Table() {
    return any(frame -> frame.getMethodName().startsWith("writeToV1Table"));
  }

  /** Whether this is a batch reader's {@code load}, and not a write or a catalog's table. */
  public static boolean isLoading() {
    return any(frame -> frame.getMethodName().equals("loadV2Source"));
  }

  /** Whether Spark's Arrow UDF operator is asking for its first batch. */
  public static boolean isFeedingArrowUdf() {
    return includes(".python.PeekableIterator");
  }

  private static boolean includes(String classSuffix) {
    return any(frame -> frame.getClassName().endsWith(classSuffix));
  }

  private static boolean any(Predicate<StackWalker.StackFrame> test) {
    return StackWalker.getInstance().walk(frames -> frames.limit(FRAMES).anyMatch(test));
  }
}
