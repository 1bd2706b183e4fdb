package dev.ferrule.spark.compat;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.UUID;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** Small files in a checkpoint. Spark's own class for them has moved between versions. */
public final class Checkpoints {
  private Checkpoints() {}

  /** Returns null if there is no such file. */
  public static byte[] read(Path file) throws IOException {
    try (InputStream bytes = fileSystem(file).open(file)) {
      return bytes.readAllBytes();
    } catch (FileNotFoundException e) {
      return null;
    }
  }

  /** The file appears whole or not at all. */
  public static void create(Path file, byte[] content) throws IOException {
    FileSystem system = fileSystem(file);
    Path partial = new Path(file.getParent(), "." + UUID.randomUUID() + ".tmp");
    try (OutputStream bytes = system.create(partial, false)) {
      bytes.write(content);
    }
    if (!system.rename(partial, file)) {
      throw new IOException("Cannot create " + file + ". Is another query using this checkpoint?");
    }
  }

  private static FileSystem fileSystem(Path file) throws IOException {
    return file.getFileSystem(SparkSession.active().sessionState().newHadoopConf());
  }
}
