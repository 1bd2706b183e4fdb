package dev.ferrule.spark.compat;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.TableProvider;
import scala.Option;

/** The Python data sources of Spark 4, which Spark seeks only after every provider. */
public final class PythonSources {
  private static final String PACKAGE = "org.apache.spark.sql.execution.datasources.";

  private PythonSources() {}

  /**
   * The lower-case names that are registered, and those that are installed if Spark has sought
   * them. That search starts Python, which a lookup of any format must not wait for.
   */
  public static Set<Object> knownNames(SparkSession session) {
    if (!SparkInternals.IS_SPARK_4) {
      return Set.of();
    }
    Object manager = manager(session);
    Set<Object> names =
        new HashSet<>(((Map<?, ?>) Reflect.call(manager, "runtimeDataSourceBuilders")).keySet());
    Object companion = Reflect.singleton(manager, PACKAGE + "DataSourceManager");
    Option<?> installed = (Option<?>) Reflect.call(companion, "dataSourceBuilders");
    if (installed.isDefined()) {
      Reflect.toList((scala.collection.Map<?, ?>) installed.get())
          .forEach(source -> names.add(source._1()));
    }
    return names;
  }

  /** Returns Spark's provider for a name that a Python source has, or null. May start Python. */
  public static TableProvider provider(SparkSession session, String name) {
    if (!SparkInternals.IS_SPARK_4
        || !(Boolean) Reflect.call(manager(session), "dataSourceExists", name)) {
      return null;
    }
    try {
      Object provider =
          Class.forName(PACKAGE + "v2.python.PythonDataSourceV2").getConstructor().newInstance();
      Reflect.call(provider, "setShortName", name);
      return (TableProvider) provider;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Object manager(SparkSession session) {
    return Reflect.call(session.sessionState(), "dataSourceManager");
  }
}
