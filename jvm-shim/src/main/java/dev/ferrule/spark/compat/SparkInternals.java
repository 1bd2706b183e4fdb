package dev.ferrule.spark.compat;

import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.ShutdownHookManager;
import scala.runtime.BoxedUnit;

/** What the shim needs of Spark beyond the public API that all supported versions share. */
public final class SparkInternals {
  private SparkInternals() {}

  public static String version() {
    return org.apache.spark.package$.MODULE$.SPARK_VERSION();
  }

  /** The time zone of the session whose query this thread is planning. */
  public static String sessionTimeZone() {
    return SQLConf.get().sessionLocalTimeZone();
  }

  /** Runs at exit, once Spark's context has stopped. */
  public static void afterShutdown(Runnable action) {
    ShutdownHookManager.addShutdownHook(
        ShutdownHookManager.TEMP_DIR_SHUTDOWN_PRIORITY(),
        () -> {
          action.run();
          return BoxedUnit.UNIT;
        });
  }

  /** Throws Spark's own error, which Java would see as a checked exception. */
  @SuppressWarnings("unchecked")
  public static <E extends Throwable> RuntimeException cannotInferSchema(String source) throws E {
    throw (E) QueryCompilationErrors.dataSchemaNotSpecifiedError(source);
  }

  /** The types of the child vectors through which Spark reads a calendar interval or a variant. */
  public static DataType[] storageTypes(DataType type) {
    return switch (type.typeName()) {
      case "interval" ->
          new DataType[] {DataTypes.IntegerType, DataTypes.IntegerType, DataTypes.LongType};
      case "variant" -> new DataType[] {DataTypes.BinaryType, DataTypes.BinaryType};
      default -> new DataType[0];
    };
  }
}
