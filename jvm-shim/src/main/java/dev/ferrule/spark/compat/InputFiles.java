package dev.ferrule.spark.compat;

import dev.ferrule.spark.bridge.Utf8;
import org.apache.spark.rdd.InputFileBlockHolder;

/** What {@code input_file_name} and its kin give. Rust calls it on the thread that reads. */
final class InputFiles {
  private InputFiles() {}

  static void set(byte[] uri, long start, long length) {
    if (uri.length == 0) {
      InputFileBlockHolder.unset();
    } else {
      InputFileBlockHolder.set(Utf8.decode(uri), start, length);
    }
  }
}
