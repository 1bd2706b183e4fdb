package dev.ferrule.spark.bridge;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Loads the bridge library out of the jar. */
final class BridgeLibrary {
  private static final String FILE_NAME = System.mapLibraryName("ferrule_bridge");

  private BridgeLibrary() {}

  static void load() {
    // The file name tells the operating system, so the folder needs only the processor.
    String arch = System.getProperty("os.arch").toLowerCase(Locale.ROOT).replace("amd64", "x86_64");
    String resource = "native/" + arch + "/" + FILE_NAME;
    try (InputStream library = BridgeLibrary.class.getResourceAsStream(resource)) {
      if (library == null) {
        throw new IOException("this jar has no " + resource + "; build it for this platform");
      }
      loadCopy(library);
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new IllegalStateException("Cannot load Ferrule's bridge library: " + e, e);
    }
  }

  /** The copy is new and private, so that no other user or class loader can have touched it. */
  @SuppressWarnings("restricted")
  private static void loadCopy(InputStream library) throws IOException {
    Path folder = Files.createTempDirectory("ferrule-").toAbsolutePath();
    Path copy = folder.resolve(FILE_NAME);
    try {
      Files.copy(library, copy);
      System.load(copy.toString());
    } finally {
      // Windows does not delete a loaded library.
      for (File file : new File[] {copy.toFile(), folder.toFile()}) {
        if (!file.delete()) {
          file.deleteOnExit();
        }
      }
    }
  }
}
