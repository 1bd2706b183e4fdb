package dev.ferrule.spark.bridge;

import dev.ferrule.spark.compat.SparkInternals;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.spark.SparkEnv;

/** Loads the bridge library out of the jar. */
final class BridgeLibrary {
  private static final String TEMP_FOLDER_SETTING = "spark.ferrule.tempDir";
  private static final String FILE_NAME = System.mapLibraryName("ferrule_bridge");

  private BridgeLibrary() {}

  /** Returns the folder from which that worked, and so will for other libraries. */
  static String load(SparkEnv env) {
    // The file name tells the operating system, so the folder needs only the processor.
    String arch = System.getProperty("os.arch").toLowerCase(Locale.ROOT).replace("amd64", "x86_64");
    URL library = BridgeLibrary.class.getResource("native/" + arch + "/" + FILE_NAME);
    if (library == null) {
      throw new IllegalStateException(
          "Ferrule's jar is for %s, and this is %s on %s. Build it here with `cargo xtask dist`."
              .formatted(platforms(), System.getProperty("os.name"), arch));
    }
    List<String> failures = new ArrayList<>();
    for (String folder : tempFolders(env)) {
      try {
        loadCopy(library, Path.of(folder));
        return folder;
      } catch (IOException | UnsatisfiedLinkError e) {
        failures.add(folder + " (" + e + ")");
      }
    }
    throw new IllegalStateException(
        "Cannot load Ferrule's bridge library from "
            + String.join(" or ", failures)
            + ". It is for "
            + platforms()
            + ", and needs a writable folder that is not mounted noexec; name one in "
            + TEMP_FOLDER_SETTING
            + ".");
  }

  private static String platforms() {
    try (InputStream names = BridgeLibrary.class.getResourceAsStream("native/platforms.txt")) {
      return new String(names.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<String> tempFolders(SparkEnv env) {
    if (env.conf().contains(TEMP_FOLDER_SETTING)) {
      return List.of(env.conf().get(TEMP_FOLDER_SETTING));
    }
    List<String> folders = new ArrayList<>(List.of(System.getProperty("java.io.tmpdir")));
    folders.addAll(SparkInternals.localFolders(env));
    return folders.stream().distinct().toList();
  }

  /** The copy is new and private, so that no other user or class loader can have touched it. */
  @SuppressWarnings("restricted")
  private static void loadCopy(URL library, Path parent) throws IOException {
    Path folder =
        Files.createTempDirectory(Files.createDirectories(parent), "ferrule-").toAbsolutePath();
    Path copy = folder.resolve(FILE_NAME);
    try (InputStream bytes = library.openStream()) {
      Files.copy(bytes, copy);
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
