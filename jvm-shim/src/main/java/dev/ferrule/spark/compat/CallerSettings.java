package dev.ferrule.spark.compat;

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
  private static final String KEYS =
      "spark\\.(?:app\\.id|datasource\\..+|sql\\.dataSource\\.native\\..+)";

  private static final String NOTHING = "(?!)";

  private CallerSettings() {}

  /** For {@code SessionConfigSupport}. The analyzer does make its session the active one. */
  public static String keyPrefix() {
    return QueryPlanningTracker.get().isDefined() ? NOTHING : NOTHING + "|(?=(" + KEYS + ")$)spark";
  }
}
