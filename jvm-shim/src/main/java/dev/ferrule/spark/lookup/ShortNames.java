package dev.ferrule.spark.lookup;

import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.compat.Callers;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.SparkSession;
import org.slf4j.LoggerFactory;

/**
 * What the provider pool answers during one lookup.
 *
 * <p>To find any format, Spark asks every provider for its short name, in the order of the service
 * file and on one thread. The first of ours fetches the answers for all the others.
 */
public final class ShortNames {
  /** Marks the providers that answer from here. */
  public interface Pooled {}

  public static final String GENERAL_FORMAT = "ferrule";

  /** Spark does not take null, and would match an empty name with {@code format("")}. */
  private static final String SILENT = "\0ferrule";

  private static final String[] NONE = {};
  private static final ThreadLocal<String[]> ANSWERS = ThreadLocal.withInitial(() -> NONE);
  private static final AtomicBoolean WARNED = new AtomicBoolean();

  private ShortNames() {}

  /** Never throws, since that would break {@code format("csv")} too. */
  public static void refresh() {
    ANSWERS.set(NONE);
    try {
      // Where the bridge cannot load, lookups must stay cheap. `format("ferrule")` tries again.
      if (!Bridge.hasFailedToLoad()) {
        ANSWERS.set(answers(new NativeSession(SparkSession.active())));
      }
    } catch (Exception | LinkageError | ServiceConfigurationError e) {
      if (!WARNED.getAndSet(true)) {
        LoggerFactory.getLogger("dev.ferrule").warn("Cannot look up native data sources", e);
      }
    }
  }

  public static String of(int entry) {
    String[] answers = ANSWERS.get();
    return entry < answers.length && !answers[entry].isEmpty() ? answers[entry] : SILENT;
  }

  /** Any answer at all would keep Spark from a Java class or a Python source of that name. */
  private static String[] answers(NativeSession session) {
    String[] names = session.shortNames();
    if (names.length == 0 || Callers.isRegisteringPython()) {
      return NONE;
    }
    Map<String, String> rivals = session.rivals(names);
    if (!rivals.isEmpty()) {
      Arrays.setAll(
          names, i -> rivals.containsKey(names[i].toLowerCase(Locale.ROOT)) ? "" : names[i]);
    }
    return names;
  }
}
