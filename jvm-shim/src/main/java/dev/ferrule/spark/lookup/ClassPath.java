package dev.ferrule.spark.lookup;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.spark.sql.sources.DataSourceRegister;

/**
 * What a class loader has of packages and of Java data sources, remembered until it gains a jar.
 */
final class ClassPath {
  private static final String MANIFEST = "spark-native-datasource.json";
  private static final int REMEMBERED_CLASS_NAMES = 4096;

  /** No value refers to its loader. */
  private static final Map<ClassLoader, ClassPath> KNOWN =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final int jars;
  private final List<String> manifests;
  private final Map<String, Boolean> classNames = new ConcurrentHashMap<>();
  private volatile Set<String> shortNames;

  private ClassPath(ClassLoader loader, int jars) {
    this.jars = jars;
    try {
      manifests =
          Collections.list(loader.getResources(MANIFEST)).stream().map(URL::toString).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static ClassPath of(ClassLoader loader) {
    int jars = 0;
    for (ClassLoader each = loader; each != null; each = each.getParent()) {
      jars += each instanceof URLClassLoader urls ? urls.getURLs().length : 0;
    }
    ClassPath known = KNOWN.get(loader);
    if (known == null || known.jars != jars) {
      known = new ClassPath(loader, jars);
      KNOWN.put(loader, known);
    }
    return known;
  }

  /** The URL of each package manifest. */
  List<String> manifests() {
    return manifests;
  }

  /** Whether Spark would find a Java source by this name, were it not for the provider pool. */
  boolean hasJavaSource(ClassLoader loader, String name) {
    if (classNames.size() > REMEMBERED_CLASS_NAMES) {
      classNames.clear();
    }
    return classNames.computeIfAbsent(
        name,
        spelled -> {
          String lower = spelled.toLowerCase(Locale.ROOT);
          return shortNames(loader).contains(lower)
              || isClassName(loader, spelled)
              || (!lower.equals(spelled) && isClassName(loader, lower));
        });
  }

  private Set<String> shortNames(ClassLoader loader) {
    if (shortNames == null) {
      shortNames =
          ServiceLoader.load(DataSourceRegister.class, loader).stream()
              .map(
                  service ->
                      ShortNames.Pooled.class.isAssignableFrom(service.type())
                          ? ShortNames.GENERAL_FORMAT
                          : String.valueOf(service.get().shortName()).toLowerCase(Locale.ROOT))
              .collect(Collectors.toSet());
    }
    return shortNames;
  }

  private static boolean isClassName(ClassLoader loader, String name) {
    return canLoad(loader, name) || canLoad(loader, name + ".DefaultSource");
  }

  private static boolean canLoad(ClassLoader loader, String name) {
    try {
      loader.loadClass(name);
      return true;
    } catch (ClassNotFoundException | LinkageError e) {
      return false;
    }
  }
}
