package dev.ferrule.spark;

import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.Utf8;
import org.slf4j.LoggerFactory;

/**
 * What the provider pool answers during one lookup.
 *
 * <p>To find any format, Spark asks every provider for its short name, in the order of the service
 * file and on one thread. The first of ours fetches the answers for all the others.
 */
final class ShortNames {
  /** Spark does not take null, and would match an empty name with {@code format("")}. */
  private static final String SILENT = "\0ferrule";

  private static final String[] NONE = {};
  private static final ThreadLocal<String[]> ANSWERS = ThreadLocal.withInitial(() -> NONE);

  private static volatile boolean bridgeFailed;

  private ShortNames() {}

  /** Never throws, since that would break {@code format("csv")} too. */
  static void refresh() {
    ANSWERS.set(NONE);
    try {
      if (bridgeIsLoaded()) {
        ANSWERS.set(Utf8.decode(NativeSession.active().shortNames()).split("\0"));
      }
    } catch (Exception | LinkageError e) {
      LoggerFactory.getLogger(ShortNames.class).debug("Cannot list native data sources", e);
    }
  }

  static String of(int entry) {
    String[] answers = ANSWERS.get();
    return entry < answers.length && !answers[entry].isEmpty() ? answers[entry] : SILENT;
  }

  /** Tries once only: lookups must stay cheap where the bridge cannot load. */
  private static boolean bridgeIsLoaded() {
    if (!bridgeFailed) {
      try {
        Bridge.get();
      } catch (RuntimeException | LinkageError e) {
        bridgeFailed = true;
        LoggerFactory.getLogger(ShortNames.class).warn("Native data sources are unavailable", e);
      }
    }
    return !bridgeFailed;
  }
}
