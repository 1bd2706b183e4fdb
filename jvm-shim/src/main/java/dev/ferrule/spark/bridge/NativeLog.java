package dev.ferrule.spark.bridge;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Spark's log, for Rust to call from any thread. Levels run from 1 (error) to 5 (trace). */
final class NativeLog {
  private static final Logger LOG = LoggerFactory.getLogger("dev.ferrule");
  private static final Level[] LEVELS = {
    Level.ERROR, Level.WARN, Level.INFO, Level.DEBUG, Level.TRACE
  };

  private NativeLog() {}

  static boolean isEnabled(int level) {
    return LOG.isEnabledForLevel(LEVELS[level - 1]);
  }

  static void log(int level, byte[] message) {
    LOG.atLevel(LEVELS[level - 1]).log(Utf8.decode(message));
  }
}
