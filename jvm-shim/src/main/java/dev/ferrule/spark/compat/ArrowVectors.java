package dev.ferrule.spark.compat;

import java.util.Locale;
import org.apache.spark.sql.internal.SQLConf;

/** When a scan gives {@code ArrowColumnVector}s. */
public enum ArrowVectors {
  UNDER_UDF,
  ALWAYS,
  NEVER;

  private static final String KEY = "spark.ferrule.arrowVectors";

  /** By the session whose query this thread is planning. */
  public static ArrowVectors wanted() {
    String value = SQLConf.get().getConfString(KEY, "auto");
    return switch (value.trim().toLowerCase(Locale.ROOT)) {
      case "auto" -> UNDER_UDF;
      case "true" -> ALWAYS;
      case "false" -> NEVER;
      default ->
          throw new IllegalArgumentException(
              KEY + " is '" + value + "'. Set it to auto, true or false.");
    };
  }
}
