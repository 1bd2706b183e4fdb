package dev.ferrule.spark.compat;

import dev.ferrule.spark.bridge.Utf8;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.channels.Channels;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext$;
import org.apache.spark.SparkEnv;

/** Moves files between nodes for Rust, over Spark's own authenticated connections. */
final class Transfers {
  private Transfers() {}

  /** On the driver. Returns the folder's URL. */
  static byte[] serve(byte[] path) {
    File folder = new File(Utf8.decode(path));
    return Utf8.encode(
        SparkEnv.get().rpcEnv().fileServer().addDirectory("/" + folder.getName(), folder));
  }

  static void fetch(byte[] url, byte[] path) throws IOException {
    try (InputStream bytes = open(Utf8.decode(url))) {
      Files.copy(bytes, new File(Utf8.decode(path)).toPath());
    }
  }

  /** Only the driver is asked for anything but the driver's own files. */
  private static InputStream open(String url) throws IOException {
    if (url.startsWith("spark:")) {
      return Channels.newInputStream(SparkEnv.get().rpcEnv().openChannel(url));
    }
    Path path = new Path(URI.create(url));
    Configuration hadoop = SparkContext$.MODULE$.getActive().get().hadoopConfiguration();
    // The thread may be one of Rust's, which has no loader in which to find file systems.
    if (Thread.currentThread().getContextClassLoader() == null) {
      Thread.currentThread().setContextClassLoader(hadoop.getClassLoader());
    }
    return path.getFileSystem(hadoop).open(path);
  }
}
