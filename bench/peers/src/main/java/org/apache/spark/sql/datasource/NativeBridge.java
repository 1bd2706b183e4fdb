package org.apache.spark.sql.datasource;

/** The JNI interface's batch read and write, bound by the JVM as in Spark's proposal. */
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

  public static native long createWriter(long source, long schemaAddress, boolean overwrite);

  public static native void commit(long writer, long epoch, byte[][] messages);

  public static native void closeWriter(long writer);

  public static native long createDataWriter(byte[] state, int partition, long task, long epoch);

  public static native void write(long dataWriter, long arrayAddress, long schemaAddress);

  public static native byte[] commitDataWriter(long dataWriter);

  public static native void abortDataWriter(long dataWriter);
}
