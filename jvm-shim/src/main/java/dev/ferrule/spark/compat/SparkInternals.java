package dev.ferrule.spark.compat;

import java.io.File;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.ShutdownHookManager;
import org.apache.spark.util.Utils;
import scala.Tuple2;
import scala.runtime.BoxedUnit;

/** What the shim needs of Spark beyond the public API that all supported versions share. */
public final class SparkInternals {
  static final boolean IS_SPARK_4 = !version().startsWith("3.");

  private SparkInternals() {}

  public static String version() {
    return org.apache.spark.package$.MODULE$.SPARK_VERSION();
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

  /** The entries of the {@code SparkConf}, which no session can change. */
  public static Map<String, String> staticSettings(SparkEnv env) {
    return toMap(Arrays.asList(env.conf().getAll()));
  }

  /** Spark's local directories, as the cluster manager has resolved them. */
  public static List<String> localFolders(SparkEnv env) {
    return Arrays.stream(env.blockManager().diskBlockManager().localDirs())
        .map(File::getParent)
        .toList();
  }

  /** The loader in which Spark seeks data sources. */
  public static ClassLoader lookupClassLoader() {
    return Utils.getContextOrSparkClassLoader();
  }

  /** Throws Spark's own error. */
  public static RuntimeException cannotInferSchema(String source) {
    throw rethrow(QueryCompilationErrors.dataSchemaNotSpecifiedError(source));
  }

  /** Throws what Java would see as a checked exception, as Scala does. */
  @SuppressWarnings("unchecked")
  static <E extends Throwable> RuntimeException rethrow(Throwable error) throws E {
    throw (E) error;
  }

  static Map<String, String> toMap(List<Tuple2<String, String>> pairs) {
    Map<String, String> map = new HashMap<>();
    pairs.forEach(pair -> map.put(pair._1(), pair._2()));
    return map;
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
