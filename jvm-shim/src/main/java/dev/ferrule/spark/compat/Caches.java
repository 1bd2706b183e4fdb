package dev.ferrule.spark.compat;

import dev.ferrule.spark.bridge.TableIdentity;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CachedData;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.slf4j.LoggerFactory;
import scala.Function1;

/**
 * After a write, Spark refreshes only the cached plans that have the very options and schema of the
 * write. Any other would go on serving the old rows, also to new DataFrames.
 */
public final class Caches {
  /** A table or relation of a native source. */
  public interface Native {
    TableIdentity identity();
  }

  private Caches() {}

  /** Never throws, since the write has been committed. Spark drops an entry before it plans it. */
  public static void refreshReadersOf(byte[] written) {
    SparkSession session = SparkSession.active();
    Function1<LogicalPlan, Object> reads =
        node -> source(node) instanceof Native table && table.identity().maySeeWrite(written);
    Function1<CachedData, Object> isStale = cached -> cached.plan().exists(reads);
    try {
      Reflect.call(session.sharedState().cacheManager(), "recacheByCondition", session, isStale);
    } catch (Exception e) {
      LoggerFactory.getLogger("dev.ferrule").warn("Cannot cache a table again after a write", e);
    }
  }

  private static Object source(LogicalPlan node) {
    if (node instanceof DataSourceV2Relation relation) {
      return relation.table();
    }
    return node instanceof LogicalRelation relation ? relation.relation() : null;
  }
}
