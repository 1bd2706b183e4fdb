package dev.ferrule.spark.compat;

import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.V1Table;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.command.CreateDataSourceTableAsSelectCommand;
import org.apache.spark.sql.execution.datasources.InsertIntoDataSourceCommand;
import scala.Option;

/** What the running command knows of a write, and Spark's V1 interfaces do not pass on. */
final class V1Write {
  private V1Write() {}

  /** The partitioning and bucketing of the table. */
  static Transform[] partitioning(SparkSession session) {
    Option<CatalogTable> table = target(running(session, SQLExecution.EXECUTION_ID_KEY()));
    return table.isEmpty() ? new Transform[0] : new V1Table(table.get()).partitioning();
  }

  /** The options of a {@code saveAsTable} that creates its table. */
  static Map<String, String> options(SparkSession session) {
    return running(session, SQLExecution.EXECUTION_ROOT_ID_KEY())
            instanceof CreateTableAsSelect create
        ? V1Relation.toJava(create.writeOptions())
        : Map.of();
  }

  private static LogicalPlan running(SparkSession session, String idKey) {
    String id = session.sparkContext().getLocalProperty(idKey);
    QueryExecution query = id == null ? null : SQLExecution.getQueryExecution(Long.parseLong(id));
    return query == null ? null : query.analyzed();
  }

  private static Option<CatalogTable> target(LogicalPlan command) {
    if (command instanceof InsertIntoDataSourceCommand insert) {
      return insert.logicalRelation().catalogTable();
    } else if (command instanceof CreateDataSourceTableAsSelectCommand create) {
      return Option.apply(create.table());
    }
    return Option.empty();
  }
}
