package org.apache.spark.sql.datasource;

/** The JNI interface's batch read, bound by the JVM as in Spark's proposal. */
public final class NativeBridge {
  static {
    System.load(System.getProperty("bench.library"));
  }

  private NativeBridge() {}

  public static native long createDataSource(String name, String[] keys, String[] values);

  public static native void schema(long source, long schemaAddress);

  public static native long createReader(long source, long schemaAddress);

  public static native void closeDataSource(long source);

  public static native byte[][] partitions(long reader);

  public static native void closeReader(long reader);

  public static native void read(byte[] state, byte[] partition, long streamAddress);
}
