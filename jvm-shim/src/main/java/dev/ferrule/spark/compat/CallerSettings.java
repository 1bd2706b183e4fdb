package dev.ferrule.spark.compat;

import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;

/**
 * Learns the settings of the session that is asking for a table.
 *
 * <p>Writers, and readers on Spark 3.5, look a format up without making their session the active
 * one. The only trace of it that a provider gets are the settings that Spark adds to the options:
 * those that match {@code ^spark\.datasource\.PREFIX\.(.+)}, under the text of the first group. The
 * prefix is not quoted, so it can select other keys and keep them whole. Rust takes them out again.
 */
public final class CallerSettings {
  /** A prefix that selects no settings. */
  public static final String NOTHING = "(?!)";

  private CallerSettings() {}

  /** Selects the default options of one source, or of all if the name is null. */
  public static String keyPrefix(String source) {
    // The analyzer does make its session the active one.
    if (QueryPlanningTracker.get().isDefined()) {
      return NOTHING;
    }
    String defaults = source == null ? "" : "(?iu:" + Pattern.quote(source) + ")\\.";
    String keys = "app\\.id|datasource\\." + defaults + ".+|sql\\.dataSource\\.native\\..+";
    return NOTHING + "|(?=(spark\\.(?:" + keys + "))$)spark";
  }
}
